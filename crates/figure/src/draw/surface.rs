//! A solvent-excluded surface, or the patch of it that some atoms make.

use std::ops::{Add, Div};
use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec4};
use rustc_hash::FxHashSet;
use tsuya_scene::{Mesh, Shape};

use super::probe::{Depths, PROBE};
use super::{Held, Painter, Part, Plan, members};
use crate::isosurface::{Level, Samples, keep_pieces};
use crate::kd_tree::KdTree;

/// In ångströms: the steps of the grid for a small molecule, for a protein, and at the most.
const SPACINGS: [f32; 3] = [0.25, 0.55, 2.5];
/// The points of the grid that it is refined up to, and that it is coarsened down to.
const FEW_POINTS: f32 = 1.0e6;
const MAX_POINTS: f32 = 60.0e6;
const MAX_ATOMS: usize = 2_000_000;
/// In ångströms: atoms further than this from a patch have no say in it.
const CONTEXT: f32 = 8.0;
/// In cubic ångströms.
const SMALL_CAVITY: f32 = 45.0;

pub(super) fn shapes(
    plan: &Plan,
    part: &Part,
    mask: &[bool],
    painter: &Painter,
    held: &Held,
) -> Result<Vec<Shape>, String> {
    // The rest of a chain shapes the surface of a part of it.
    let (molecule, center) = (&plan.molecule, |at: usize| plan.center(at, held));
    let chain = |at: usize| {
        Some(molecule.residue_of(&molecule.atoms[at])).filter(|own| own.is_polymer()).and_then(|own| own.chain_index)
    };
    let (chains, tree) =
        (FxHashSet::from_iter(members(mask).filter_map(chain)), KdTree::new(members(mask).map(|at| (center(at), 0))));
    let is_context =
        |at: usize| chain(at).is_some_and(|own| chains.contains(&own)) && tree.has_within(center(at), CONTEXT);
    let atoms = Vec::from_iter((0..mask.len()).filter(|&at| mask[at] || is_context(at)));
    let balls = Vec::from_iter(atoms.iter().map(|&at| plan.ball(at, held) * Vec3::ONE.extend(part.scale)));
    let grown = |ball: &Vec4| (ball.truncate() - ball.w - PROBE - 0.1, ball.truncate() + ball.w + PROBE + 0.1);
    let Some((min, max)) = balls.iter().map(grown).reduce(|(min, max), (low, high)| (min.min(low), max.max(high)))
    else {
        return Ok(Vec::new());
    };
    let for_points = |count: f32| ((max - min).element_product() / count).cbrt();
    let spacing = for_points(FEW_POINTS).clamp(SPACINGS[0], SPACINGS[1]).max(for_points(MAX_POINTS));
    let size = ((max - min) / spacing).ceil() + 1.0;
    if spacing > SPACINGS[2] || size.element_product() > 2.0 * MAX_POINTS || atoms.len() > MAX_ATOMS {
        return Err(format!(
            "it is too large for a surface, which holds {MAX_ATOMS} atoms in a box of 950 Å: draw it space-filling"
        ));
    }
    let depths = Depths::new(&balls, min, size.as_uvec3(), spacing);
    let (samples, placement) = (
        Samples { size: depths.size, values: &depths.values },
        Affine3A::from_translation(min) * Affine3A::from_scale(Vec3::splat(spacing)),
    );
    let mut mesh = Level { samples, level: 0.0, sign: 1.0 }.mesh(placement, usize::MAX).unwrap_or_default();
    // A cavity that a water or two would fill is no part of its shape.
    keep_pieces(&mut mesh, |volume| !(-SMALL_CAVITY..0.0).contains(&volume));
    // Where two places of the probe overlap there is a crease, which the grid makes ragged. These two steps smooth that
    // and shrink nothing (Taubin 1995, "A signal processing approach to fair surface design").
    for weight in [1.0, -1.0].repeat(2) {
        let means = blurred(&mesh.triangles, &mesh.positions);
        mesh.positions.iter_mut().zip(means).for_each(|(own, mean)| *own = own.lerp(mean, weight));
    }
    let owner = |point: Vec3| {
        let place = ((point - depths.origin) / depths.spacing).round().as_uvec3().min(depths.size - 1);
        atoms[depths.owners[samples.index(place)] as usize]
    };
    // Alpha holds whether it is picked, until it is cut.
    mesh.colors = mesh
        .positions
        .iter()
        .map(|&point| owner(point))
        .map(|at| painter.color(at).extend(f32::from(mask[at])))
        .collect();
    let is_patch = atoms.iter().any(|&at| !mask[at]);
    (0..if is_patch { 6 } else { 1 }).for_each(|_| mesh.colors = blurred(&mesh.triangles, &mesh.colors));
    if is_patch {
        cut(&mut mesh);
    }
    mesh.colors.iter_mut().for_each(|color| *color = color.min(Vec4::ONE).with_w(1.0));
    Ok(vec![Shape::Mesh(Arc::new(mesh))])
}

/// For each vertex, the mean of the values at its triangles' corners.
fn blurred<T: Copy + Default + Add<Output = T> + Div<f32, Output = T>>(triangles: &[[u32; 3]], values: &[T]) -> Vec<T> {
    let mut sums = vec![(T::default(), 0.0_f32); values.len()];
    for corners @ [a, b, c] in triangles.iter().map(|triangle| triangle.map(|vertex| vertex as usize)) {
        let sum = values[a] + values[b] + values[c];
        corners.into_iter().for_each(|vertex| sums[vertex] = (sums[vertex].0 + sum, sums[vertex].1 + 3.0));
    }
    sums.into_iter().zip(values).map(|((sum, count), &own)| if count > 0.0 { sum / count } else { own }).collect()
}

/// Keeps what has an alpha above a half, with a clean edge.
fn cut(mesh: &mut Mesh) {
    for triangle in std::mem::take(&mut mesh.triangles) {
        let mut kept = Vec::new();
        for [from, to] in [[0, 1], [1, 2], [2, 0]].map(|side| side.map(|at| triangle[at] as usize)) {
            let [one, other] = [from, to].map(|vertex| mesh.colors[vertex].w - 0.5);
            kept.extend((one > 0.0).then_some(from as u32));
            if (one > 0.0) != (other > 0.0) {
                let (from, to, along) =
                    if one > 0.0 { (from, to, one / (one - other)) } else { (to, from, other / (other - one)) };
                kept.push(mesh.positions.len() as u32);
                mesh.positions.push(mesh.positions[from].lerp(mesh.positions[to], along));
                mesh.normals.push(mesh.normals[from].lerp(mesh.normals[to], along));
                mesh.colors.push(mesh.colors[from].lerp(mesh.colors[to], along));
            }
        }
        mesh.triangles.extend((2..kept.len()).map(|at| [kept[0], kept[at - 1], kept[at]]));
    }
}
