//! Fills a crystal's cell, or a block of cells.

use glam::{DAffine3, DVec3, IVec3};
use rustc_hash::FxHashMap;

use super::bonds::CROWDED;
use super::{Atom, Bond, Element, Graph, Molecule, Role};

/// In ångströms: images of a site that are nearer than this are one atom on a special position.
const SAME_SITE: f64 = 0.4;
/// As a share of an edge: what is this near to a face lies on it.
const ON_FACE: f64 = 1e-3;
const MAX_ATOMS: usize = 20_000_000;
/// Along one edge, how many cells a bond may reach across.
const MAX_REACH: f64 = 4.0;

/// A bond from one atom to the image of another that lies so many cells away.
#[derive(Clone, Copy)]
struct Link {
    atoms: [u32; 2],
    shift: IVec3,
}

pub fn cells(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> + Clone {
    (low.z..=high.z)
        .flat_map(move |z| (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec3::new(x, y, z))))
}

/// The whole cells to take away for a point to lie within the first.
fn home(fraction: DVec3) -> DVec3 {
    (fraction + ON_FACE).floor()
}

fn too_many() -> String {
    format!("its filled cells would have more than the limit of {MAX_ATOMS} atoms")
}

impl Molecule {
    /// Each atom becomes its images within the `cell`. Returns their fractional coordinates.
    fn apply_symmetry(&mut self, cell: DAffine3) -> Result<Vec<DVec3>, String> {
        let (to_fractions, mut fractions, mut sources) = (cell.inverse(), Vec::<DVec3>::new(), Vec::new());
        let identity = self.symmetry.is_empty().then_some(DAffine3::IDENTITY);
        for (source, atom) in (0..).zip(&self.atoms) {
            let (site, first) = (to_fractions.transform_point3(atom.position), fractions.len());
            for image in self.symmetry.iter().chain(&identity).map(|operation| operation.transform_point3(site)) {
                let is_same =
                    |known: &DVec3| (cell.matrix3 * (image - known - (image - known).round())).length() < SAME_SITE;
                if !fractions[first..].iter().any(is_same) {
                    fractions.push(image - home(image));
                    sources.push(source);
                }
            }
            if fractions.len() > MAX_ATOMS {
                return Err(too_many());
            }
        }
        self.atoms = sources.iter().map(|&source| self.atoms[source as usize]).collect();
        self.columns.pick(&sources);
        Ok(fractions)
    }

    /// Each once. With them comes whether some atoms were too crowded to have any.
    fn links(&self, cell: DAffine3, fractions: &[DVec3]) -> (Vec<Link>, bool) {
        let rows = cell.matrix3.inverse().transpose();
        let margin = DVec3::from([0, 1, 2].map(|axis| rows.col(axis).length())) * f64::from(self.longest_bond());
        if margin.max_element() > MAX_REACH
            || (1.0 + 2.0 * margin).element_product() * fractions.len() as f64 > 4.0 * MAX_ATOMS as f64
        {
            return (Vec::new(), true);
        }
        let mut images = Vec::from_iter((0..fractions.len() as u32).map(|atom| (atom, IVec3::ZERO)));
        for (atom, fraction) in (0..).zip(fractions) {
            let near = cells((-margin - fraction).ceil().as_ivec3(), (1.0 + margin - fraction).floor().as_ivec3());
            images.extend(near.filter(|&shift| shift != IVec3::ZERO).map(|shift| (atom, shift)));
        }
        let site = |&(atom, shift): &(u32, IVec3)| {
            ((cell.matrix3 * (fractions[atom as usize] + shift.as_dvec3())).as_vec3(), atom)
        };
        let (pairs, is_crowded) = self.bonded_sites(&Vec::from_iter(images.iter().map(site)), fractions.len());
        let links = pairs
            .into_iter()
            .map(|[one, other]| Link { atoms: [one, images[other as usize].0], shift: images[other as usize].1 });
        let is_first = |link: &Link| (link.atoms[0], [0; 3]) < (link.atoms[1], link.shift.to_array());
        (self.without_chance_contacts(links.filter(is_first).collect()), is_crowded)
    }

    /// In a salt, cations lie within each other's covalent radii but are not bonded: neither two metals, nor a metal and the
    /// centre of an anion like a carbonate.
    fn without_chance_contacts(&self, mut links: Vec<Link>) -> Vec<Link> {
        let element = |atom: u32| self.atoms[atom as usize].element;
        let (mut has_anion, mut has_oxygen) = (vec![false; self.atoms.len()], vec![false; self.atoms.len()]);
        for [one, other] in links.iter().flat_map(|link| [link.atoms, [link.atoms[1], link.atoms[0]]]) {
            has_anion[one as usize] |= !element(other).is_metal();
            has_oxygen[one as usize] |= element(other) == Element::OXYGEN;
        }
        let is_chance = |one: u32, other: u32| {
            let both = |has: &[bool]| has[one as usize] && has[other as usize];
            let is_cation = if element(other).is_metal() { both(&has_anion) } else { both(&has_oxygen) };
            element(one).is_metal() && element(other) != Element::OXYGEN && is_cation
        };
        links.retain(|&Link { atoms: [one, other], .. }| !is_chance(one, other) && !is_chance(other, one));
        links
    }

    /// Becomes the atoms of so many cells. If it `has_bonds` with that many atoms, molecules are made whole, and the bonds of
    /// a network lead out through the faces. Returns a warning.
    pub(crate) fn fill(
        &mut self,
        counts: IVec3,
        has_bonds: impl FnOnce(usize) -> bool,
    ) -> Result<Option<String>, String> {
        let Some(cell) = self.cell else { return Ok(None) };
        let fractions = self.apply_symmetry(cell)?;
        let total = fractions.len() as f64 * counts.as_dvec3().element_product();
        if total > MAX_ATOMS as f64 {
            return Err(too_many());
        }
        let (links, is_crowded) =
            if has_bonds(total as usize) { self.links(cell, &fractions) } else { Default::default() };
        let graph = Graph::new(fractions.len(), links.iter().map(|link| link.atoms));
        let mut images = Vec::new();
        for (atom, (shift, center)) in (0..).zip(places(&fractions, &links, &graph)) {
            let on_face = IVec3::from(center.cmplt(DVec3::splat(ON_FACE)));
            for copy in cells(IVec3::ZERO, counts - 1 + on_face) {
                images.push((atom, shift + copy, if copy.cmplt(counts).all() { Role::Own } else { Role::Repeat }));
            }
        }
        let (mut bonds, drawn) = (Vec::new(), if links.is_empty() { 0 } else { images.len() });
        let mut numbers =
            FxHashMap::from_iter(images[..drawn].iter().map(|&(atom, shift, _)| (atom, shift)).zip(0_u32..));
        for one in 0..drawn {
            let (atom, shift, _) = images[one];
            for Link { atoms, shift: step } in graph.bonds(atom as usize).map(|[_, link]| links[link]) {
                let ways = [(atoms[0], atoms[1], step), (atoms[1], atoms[0], -step)];
                for (_, other, step) in ways.into_iter().filter(|own| own.0 == atom) {
                    let number = *numbers.entry((other, shift + step)).or_insert_with(|| {
                        images.push((other, shift + step, Role::Ghost));
                        images.len() as u32 - 1
                    });
                    bonds.push(Bond::new(one as u32, number, 1));
                }
            }
        }
        let image = |&(atom, shift, role): &(u32, IVec3, Role)| {
            let position = cell.transform_point3(fractions[atom as usize] + shift.as_dvec3());
            Atom { position, role, bonded: true, ..self.atoms[atom as usize] }
        };
        (self.atoms, self.bonds) = (images.iter().map(image).collect(), bonds);
        self.columns.pick(&Vec::from_iter(images.iter().map(|image| image.0)));
        self.sort_bonds();
        Ok(is_crowded.then(|| CROWDED.to_owned()))
    }
}

/// For each atom: the cell to draw it in so that its molecule is whole, and where the middle of that molecule then is. An
/// atom of an endless network stays, and counts by itself.
fn places(fractions: &[DVec3], links: &[Link], graph: &Graph) -> Vec<(IVec3, DVec3)> {
    let mut shifts = vec![None; fractions.len()];
    let mut places = Vec::from_iter(fractions.iter().map(|&own| (IVec3::ZERO, own)));
    for start in 0..fractions.len() {
        if shifts[start].is_some() {
            continue;
        }
        shifts[start] = Some(IVec3::ZERO);
        let (mut members, mut done, mut is_endless) = (vec![(start, IVec3::ZERO)], 0, false);
        while let Some(&(atom, shift)) = members.get(done) {
            for [other, link] in graph.bonds(atom) {
                let wanted = shift + links[link].shift * if links[link].atoms[0] as usize == atom { 1 } else { -1 };
                members.extend(shifts[other].is_none().then_some((other, wanted)));
                is_endless |= *shifts[other].get_or_insert(wanted) != wanted;
            }
            done += 1;
        }
        if !is_endless {
            let center = members.iter().map(|&(atom, shift)| fractions[atom] + shift.as_dvec3()).sum::<DVec3>()
                / members.len() as f64;
            members
                .into_iter()
                .for_each(|(atom, shift)| places[atom] = (shift - home(center).as_ivec3(), center - home(center)));
        }
    }
    places
}
