//! The chemical elements: their symbols, sizes and colours.

const SYMBOLS: &str = "X H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr Rb Sr Y \
    Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au \
    Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og";

/// In picometres, by atomic number (Cordero et al. 2008, "Covalent radii revisited").
#[rustfmt::skip]
const COVALENT_RADII: [u16; 97] = [
    76, 31, 28, 128, 96, 84, 76, 71, 66, 57, 58, 166, 141, 121, 111, 107, 105, 102, 106, 203, 176, 170, 160, 153, 139,
    139, 132, 126, 124, 132, 122, 122, 120, 119, 120, 120, 116, 220, 195, 190, 175, 164, 154, 147, 146, 142, 139, 145,
    144, 142, 139, 139, 138, 139, 140, 244, 215, 207, 204, 203, 201, 199, 198, 198, 196, 194, 192, 192, 189, 190, 187,
    187, 175, 170, 162, 151, 144, 141, 136, 136, 132, 145, 146, 148, 140, 150, 150, 260, 221, 215, 206, 200, 196, 190,
    187, 180, 169,
];

/// By atomic number, 0 being unknown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Element(pub u8);

/// By the two letters of a symbol, each from 1, or 0 where there is none.
static BY_LETTERS: std::sync::LazyLock<[u8; 1024]> = std::sync::LazyLock::new(|| {
    let mut table = [0; 1024];
    for (number, symbol) in (0..).zip(SYMBOLS.split_whitespace()).chain([(1, "D"), (1, "T")]) {
        table[key(symbol.as_bytes())] = number;
    }
    table
});

fn key(letters: &[u8]) -> usize {
    letters.iter().fold(0, |key, letter| key << 5 | usize::from(letter & 31))
}

impl Element {
    pub const HYDROGEN: Self = Self(1);
    pub const CARBON: Self = Self(6);
    pub const OXYGEN: Self = Self(8);
    const FIRST_TYPE: u8 = 128;

    /// In any letter case.
    pub fn from_symbol(symbol: &str) -> Option<Self> {
        let is_symbol = symbol.len() <= 2 && symbol.bytes().all(|letter| letter.is_ascii_alphabetic());
        is_symbol.then(|| Self(BY_LETTERS[key(symbol.as_bytes())])).filter(|element| element.0 != 0)
    }

    /// Stands for a numbered type of atom, whose element is not known.
    pub fn of_type(number: u32) -> Self {
        Self(Self::FIRST_TYPE + (number.wrapping_sub(1) % 120) as u8)
    }

    /// From 0, if it stands for a numbered type.
    pub fn type_index(self) -> Option<usize> {
        self.0.checked_sub(Self::FIRST_TYPE).map(usize::from)
    }

    pub fn symbol(self) -> &'static str {
        SYMBOLS.split_whitespace().nth(self.0.into()).unwrap_or("X")
    }

    pub fn covalent_radius(self) -> f32 {
        f32::from(COVALENT_RADII.get(usize::from(self.0)).copied().unwrap_or(160)) / 100.0
    }

    /// Bondi 1964, "van der Waals volumes and radii", and 2 Å for those that it lacks.
    pub fn outer_radius(self) -> f32 {
        #[rustfmt::skip]
        const RADII: [(u8, f32); 38] = [
            (1, 1.2), (2, 1.4), (3, 1.82), (6, 1.7), (7, 1.55), (8, 1.52), (9, 1.47), (10, 1.54), (11, 2.27), (12, 1.73),
            (14, 2.1), (15, 1.8), (16, 1.8), (17, 1.75), (18, 1.88), (19, 2.75), (28, 1.63), (29, 1.4), (30, 1.39),
            (31, 1.87), (33, 1.85), (34, 1.9), (35, 1.85), (36, 2.02), (46, 1.63), (47, 1.72), (48, 1.58), (49, 1.93),
            (50, 2.17), (52, 2.06), (53, 1.98), (54, 2.16), (78, 1.72), (79, 1.66), (80, 1.55), (81, 1.96), (82, 2.02),
            (92, 1.86),
        ];
        RADII.iter().find(|(number, _)| *number == self.0).map_or(2.0, |&(_, radius)| radius)
    }

    pub fn is_metal(self) -> bool {
        matches!(self.0, 3 | 4 | 11..=13 | 19..=31 | 37..=50 | 55..=84 | 87..=118)
    }

    /// The hues of Corey, Pauling and Koltun, softened, in sRGB.
    pub fn color(self) -> u32 {
        match self.0 {
            0 => 0xf06eaa,
            1 => 0xdcdcdc,
            6 => 0x6b6f76,
            7 => 0x3f6ce0,
            8 => 0xe23d35,
            16 => 0xf0cf3c,
            15 => 0xf58f2a,
            5 => 0xf2b0a5,
            9 => 0x9ede6a,
            17 => 0x43c455,
            35 => 0xa8382e,
            53 | 85 => 0x8a3bb0,
            14 | 32 => 0xd9bd96,
            34 | 52 => 0xe8a631,
            26 => 0xb5793a,
            29 => 0xc9834a,
            30 => 0x8288b8,
            79 => 0xf0c23e,
            2 | 10 | 18 | 36 | 54 | 86 => 0x7fd6e3,
            3 | 11 | 19 | 37 | 55 | 87 => 0x9e63e0,
            4 | 12 | 20 | 38 | 56 | 88 => 0x5fb84f,
            23..=25 | 27 | 28 | 41..=46 => 0x4fa3a5,
            57..=71 | 89..=103 => 0x58c9b0,
            13 | 31 | 49 => 0x9fb6d6,
            22 | 40 | 72 => 0x78a9dc,
            _ => 0xb4b8c2,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_line_up_with_the_periodic_table() {
        for (symbol, number, radius) in
            [("c", 6, 0.76), ("FE", 26, 1.32), ("I", 53, 1.39), ("Au", 79, 1.36), ("Cm", 96, 1.69), ("Og", 118, 1.6)]
        {
            let element = Element::from_symbol(symbol).unwrap();
            assert_eq!((element.0, element.covalent_radius()), (number, radius));
        }
    }
}
