//! Brings a table to a new list of runs. It ends up as if it had been made afresh, but only new runs are baked, and
//! only those that start elsewhere are moved.

use bytemuck::Zeroable;
use glam::Vec4;
use rustc_hash::FxHashMap;
use tsuya_scene::Shape;

use super::bake::Bake;
use super::run::{Move, Recipe, Run, Source, slide, trim, write};
use super::{RowChanges, Table, triangle};
use crate::Bounds;

/// `sources` has the objects first, and then the prototypes.
pub(super) fn update<P: Bake>(table: &mut Table<P>, sources: &[Source]) -> RowChanges {
    let matches = matches(&table.runs, sources);
    let mut changes = losses(table, &matches);
    let (old_runs, mut runs) = (std::mem::take(&mut table.runs), Vec::<Run>::with_capacity(sources.len()));
    // A new run's size is known only once it is baked, so it waits apart until the others have made room.
    let (mut staged, mut staged_starts, mut end) = (Table::<P>::default(), Vec::new(), [0; 2]);
    for (source, matched) in sources.iter().zip(&matches) {
        let run = if let Some(old) = matched.map(|index| &old_runs[index]) {
            changes.keep(old.rows.clone(), end[0]);
            changes.is_shifted |= !old.is_prototype() && old.rows.start != end[0];
            old.moved_to(end)
        } else {
            staged_starts.push((runs.len(), [staged.rows.len(), P::vertex_count(&staged)]));
            let run = bake(&mut staged, source, end);
            changes.added.extend((!run.is_prototype()).then(|| run.rows.clone()));
            run
        };
        end = run.end();
        runs.push(run);
    }
    if staged_starts.len() == runs.len() {
        *table = staged;
    } else {
        let kept = matches.iter().zip(&runs).filter_map(|(matched, run)| Some([&old_runs[(*matched)?], run]));
        let moves: Vec<Move> = kept.filter(|[old, new]| old.start() != new.start()).collect();
        slide(&mut table.rows, &moves, |run| (run.rows.clone(), true), P::Row::zeroed());
        slide(&mut table.tints, &moves, |run| (run.rows.clone(), run.is_tinted), Vec4::ONE);
        P::slide_vertices(table, &moves);
        staged_starts.into_iter().for_each(|(index, start)| copy(table, &runs[index], &staged, start));
    }
    trim(&mut table.rows, end[0]);
    trim(&mut table.tints, runs.iter().rfind(|run| run.is_tinted).map_or(0, |run| run.rows.end));
    table.runs = runs;
    P::trim_vertices(table);
    claim(table, sources);
    changes
}

/// For each source, an old run that was made from the same. They keep their order, so that they can slide to
/// their places, and the ids in a BVH's leaf go on ascending.
fn matches(old: &[Run], sources: &[Source]) -> Vec<Option<usize>> {
    let is_same = |(run, source): &(&Run, &Source)| run.recipe == source.recipe();
    let head = old.iter().zip(sources).take_while(is_same).count();
    let tail = old[head..].iter().rev().zip(sources[head..].iter().rev()).take_while(is_same).count();
    let mut unused = FxHashMap::<&Recipe, Vec<usize>>::default();
    (head..old.len() - tail).rev().for_each(|index| unused.entry(&old[index].recipe).or_default().push(index));
    let mut middle: Vec<_> =
        sources[head..sources.len() - tail].iter().map(|source| unused.get_mut(&source.recipe())?.pop()).collect();
    keep_ascending(&mut middle);
    (0..head).map(Some).chain(middle).chain((old.len() - tail..old.len()).map(Some)).collect()
}

/// Leaves only a longest increasing subsequence.
fn keep_ascending(values: &mut [Option<usize>]) {
    // The least last value of a subsequence of each length, and the length of the longest that ends at each value.
    let mut least_ends = Vec::new();
    let length = |&value: &usize| {
        let shorter = least_ends.partition_point(|&end| end < value);
        least_ends.splice(shorter..least_ends.len().min(shorter + 1), [value]);
        shorter + 1
    };
    let mut lengths: Vec<usize> = values.iter().flatten().map(length).collect();
    let mut wanted = least_ends.len();
    for value in values.iter_mut().rev().filter(|value| value.is_some()) {
        if lengths.pop() == Some(wanted) { wanted -= 1 } else { *value = None }
    }
}

fn losses<P: Bake>(table: &Table<P>, matches: &[Option<usize>]) -> RowChanges {
    let (mut is_kept, mut changes) = (vec![false; table.runs.len()], RowChanges::default());
    matches.iter().flatten().for_each(|&index| is_kept[index] = true);
    for (run, _) in table.runs.iter().zip(is_kept).filter(|(run, is_kept)| !is_kept && !run.is_prototype()) {
        changes.vacated =
            run.rows.clone().filter_map(|row| table.get(row).bounds()).fold(changes.vacated, Bounds::union);
        changes.has_losses = true;
    }
    changes
}

/// Appends a source's rows to `staged`. The run says where they will lie, from `row` and `vertex` on.
fn bake<P: Bake>(staged: &mut Table<P>, source: &Source, [row, vertex]: [usize; 2]) -> Run {
    let (rows_before, vertices_before) = (staged.rows.len(), P::vertex_count(staged));
    P::bake(staged, source.shape, source.transform);
    let (is_tinted, attributes) = match source.shape {
        Shape::Mesh(mesh) => (!mesh.face_colors.is_empty(), triangle::attributes(mesh)),
        shape => (shape.has_colors(), 0),
    };
    Run {
        recipe: source.recipe(),
        _reservation: source.shape.reservation(),
        rows: row..row + staged.rows.len() - rows_before,
        vertices: vertex..vertex + P::vertex_count(staged) - vertices_before,
        is_tinted,
        attributes,
        material: None,
    }
}

/// Fills the place of `run` in `table`, from `row` and `vertex` on in `source`.
fn copy<P: Bake>(table: &mut Table<P>, run: &Run, source: &Table<P>, [row, vertex]: [usize; 2]) {
    write(&mut table.rows, run.rows.clone(), Some(&source.rows[row..]), P::Row::zeroed());
    write(&mut table.tints, run.rows.clone(), run.is_tinted.then(|| &source.tints[row..]), Vec4::ONE);
    P::copy_vertices(table, run, source, vertex);
}

/// Gives the rows that stand in the world their materials and ids.
fn claim<P: Bake>(Table { runs, materials, objects, .. }: &mut Table<P>, sources: &[Source]) {
    objects.clear();
    for (run, (material, id)) in runs.iter_mut().zip(sources.iter().map_while(|source| source.owner)) {
        if run.material.replace(material) != Some(material) {
            let filled = materials.len().min(run.rows.end);
            materials[run.rows.start..filled].fill(material);
            materials.resize(materials.len().max(run.rows.end), material);
        }
        objects.extend((!run.rows.is_empty()).then_some([run.rows.end as u32, id]));
    }
    trim(materials, objects.last().map_or(0, |&[end, _]| end as usize));
}
