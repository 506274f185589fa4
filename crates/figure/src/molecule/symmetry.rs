//! Space groups. Their operations are in fractional coordinates.

use glam::{DAffine3, DMat3, DVec3};

/// A line for each setting: its number, its names, its Hall symbol and its generators. `make_groups.py` writes it.
const GROUPS: &str = include_str!("groups.txt");
/// A face-centred cubic group has the most.
pub const MAX_OPERATIONS: usize = 192;

/// From text like `-x+1/2, y, z+0.5`.
pub fn operation(text: &str) -> Option<DAffine3> {
    let text = text.to_ascii_lowercase().replace(|letter: char| letter.is_whitespace() || letter == '*', "");
    let number = |word: &str| match word.split_once('/') {
        Some((above, below)) => Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?),
        None if ["", "-"].contains(&word) => format!("{word}1").parse().ok(),
        None => word.parse().ok(),
    };
    let row = |row: &str| {
        let mut sums = [0.0_f64; 4];
        for term in row.replace('-', "+-").split('+').filter(|term| !term.is_empty()) {
            let axis = ['x', 'y', 'z'].iter().position(|&axis| term.ends_with(axis));
            sums[axis.unwrap_or(3)] += number(&term[..term.len() - usize::from(axis.is_some())])?;
        }
        sums.iter().all(|sum| sum.abs() <= 100.0).then_some(sums)
    };
    let rows: [[f64; 4]; 3] = text.split(',').map(row).collect::<Option<Vec<_>>>()?.try_into().ok()?;
    let [x, y, z, shift] = [0, 1, 2, 3].map(|column| DVec3::from(rows.map(|row| row[column])));
    Some(DAffine3::from_cols(x, y, z, shift)).filter(|own| (own.matrix3.determinant().abs() - 1.0).abs() < 1e-6)
}

fn closure(generators: &str) -> Vec<DAffine3> {
    let (generators, mut group) =
        (Vec::from_iter(generators.split(' ').filter_map(operation)), vec![DAffine3::IDENTITY]);
    let mut done = 0;
    while let Some(&known) = group.get(done) {
        for generator in &generators {
            let mut product = *generator * known;
            product.translation = ((product.translation * 24.0).round() / 24.0).fract_gl();
            if !group.iter().any(|own| own.abs_diff_eq(product, 1e-3)) {
                group.push(product);
            }
        }
        done += 1;
    }
    group
}

/// By its Hall symbol, or else by its Hermann-Mauguin symbol or its number. The `edges` of its cell tell rhombohedral axes
/// from hexagonal ones. With the operations comes whether a choice of origin had to be guessed.
pub fn group(name: &str, is_hall: bool, edges: DMat3) -> Option<(Vec<DAffine3>, bool)> {
    let lower = name.to_lowercase();
    let hall = Vec::from_iter(lower.split([' ', '_']).filter(|word| !word.is_empty())).join(" ");
    let bare = lower.replace([' ', '_', '(', ')'], "");
    let cosine = |other: DVec3| edges.x_axis.normalize().dot(other.normalize());
    let is_hexagonal = (cosine(edges.y_axis) + 0.5).abs() < 0.01 && cosine(edges.z_axis).abs() < 0.01;
    let rows = GROUPS.lines().filter_map(|line| <[&str; 4]>::try_from(Vec::from_iter(line.split('|'))).ok());
    let find = |suffix: &str| {
        rows.clone().find(|[number, names, own, _]| match () {
            () if is_hall => *own == hall,
            () if *number == bare => !names.contains(':') || (!suffix.is_empty() && names.contains(suffix)),
            () => names.split(' ').any(|own| own.strip_suffix(suffix) == Some(&bare)),
        })
    };
    // Most programs put the origin on a centre of inversion, which is the second choice.
    let suffixes = ["", if is_hexagonal { ":h" } else { ":r" }, ":2"];
    let (suffix, [.., generators]) = suffixes.into_iter().find_map(|suffix| Some((suffix, find(suffix)?)))?;
    Some((closure(generators), suffix == ":2"))
}
