//! Numbers that can't be used. Each costs only the thing that it belongs to, and one warning counts them all.

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{DVec3, Vec2, Vec3, Vec4};
use tsuya_scene::Mesh;
use tsuya_scene::check::MAX_MAGNITUDE;

#[derive(Clone, Copy)]
pub enum Flaw {
    Point,
    Facet,
    Color,
    Normal,
    Uv,
}

/// For each kind: its name, and what becomes of it.
const FATES: [[&str; 2]; 5] = [
    ["point", "left out, with any faces and lines there"],
    ["facet", "left out"],
    ["colour", "replaced"],
    ["normal", "left out"],
    ["texture coordinate", "taken as 0"],
];

#[derive(Default)]
pub struct Flaws([AtomicUsize; FATES.len()]);

/// Whether it is how a C library or Fortran prints a number that is not finite, like `-nan(ind)` or `1.#QNAN`.
#[cold]
pub fn spells_nan(word: &str) -> bool {
    let word = word.trim_start_matches(['+', '-']).to_ascii_lowercase();
    ["nan", "qnan", "snan", "1.#", "***"].iter().any(|start| word.starts_with(start))
}

impl Flaws {
    #[cold]
    pub fn note(&self, flaw: Flaw) {
        self.0[flaw as usize].fetch_add(1, Ordering::Relaxed);
    }

    /// `value` if it is in range, and else `stand_in`.
    #[inline]
    pub fn or(&self, flaw: Flaw, value: Vec4, stand_in: Vec4) -> Vec4 {
        if value.abs().cmple(Vec4::splat(MAX_MAGNITUDE)).all() {
            return value;
        }
        self.note(flaw);
        stand_in
    }

    /// NaN throughout unless it can be used.
    #[inline]
    pub fn point(&self, point: DVec3) -> DVec3 {
        if is_in_range(point) {
            return point;
        }
        self.note(Flaw::Point);
        DVec3::NAN
    }

    /// Zero unless it can be used, which shades flat.
    #[inline]
    pub fn normal(&self, normal: Vec3) -> Vec3 {
        self.or(Flaw::Normal, normal.extend(0.0), Vec4::ZERO).truncate()
    }

    #[inline]
    pub fn uv(&self, uv: Vec2) -> Vec2 {
        self.or(Flaw::Uv, uv.extend(0.0).extend(0.0), Vec4::ZERO).truncate().truncate()
    }

    /// Gives the colours that are not finite the mean of the others, which shows least.
    pub fn fill_colors(&self, colors: &mut [Vec4]) {
        if colors.iter().all(|color| color.is_finite()) {
            return;
        }
        let sound = || colors.iter().filter(|color| color.is_finite()).map(|color| color.as_dvec4());
        let mean = (sound().sum::<glam::DVec4>() / sound().count() as f64).as_vec4();
        for color in colors.iter_mut().filter(|color| !color.is_finite()) {
            *color = if mean.is_finite() { mean } else { Vec3::splat(0.8).extend(1.0) };
            self.note(Flaw::Color);
        }
    }

    pub fn remark(&self) -> Option<String> {
        let counts = self.0.iter().map(|count| count.load(Ordering::Relaxed));
        let clause = |(count, [name, fate]): (usize, [&str; 2])| match count {
            0 => None,
            1 => Some(format!("1 {name} is {fate}")),
            _ => Some(format!("{count} {name}s are {fate}")),
        };
        let clauses: Vec<String> = counts.zip(FATES).filter_map(clause).collect();
        (!clauses.is_empty())
            .then(|| format!("some numbers are NaN, infinite, missing or out of range: {}", clauses.join("; ")))
    }
}

#[inline]
pub fn is_in_range(point: DVec3) -> bool {
    point.as_vec3().abs().cmple(Vec3::splat(MAX_MAGNITUDE)).all()
}

/// Leaves out the triangles that have a corner at NaN. The vertices keep their indices, which must be in range.
pub fn drop_lost_points(Mesh { positions, triangles, face_colors, .. }: &mut Mesh) {
    if positions.iter().all(|position| position.is_finite()) {
        return;
    }
    let is_whole = |triangle: &[u32; 3]| triangle.iter().all(|&corner| positions[corner as usize].is_finite());
    let mut kept = triangles.iter().map(is_whole);
    face_colors.retain(|_| kept.next().unwrap_or(false));
    triangles.retain(is_whole);
    let stand_in = positions.iter().copied().find(|position| position.is_finite()).unwrap_or_default();
    positions.iter_mut().filter(|position| !position.is_finite()).for_each(|position| *position = stand_in);
}
