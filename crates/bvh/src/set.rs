//! The primitives of one kind, arranged for rays to find, and kept so as they change.
//!
//! A fresh set has one subtree over all that stands in the world. An edit prunes the old rows from it and gives the new
//! ones a subtree of their own, under a small top level. If most rows change and their number stays, as when a mesh
//! deforms, the one subtree is refitted. No hit depends on how the rows are divided.

use std::collections::BTreeMap;
use std::ops::Range;

use tsuya_compile::bvh::{Bvh, LEAF_SIZE, Layout};
use tsuya_compile::primitive::{Primitives, Prototype, RowChanges, Table, id};
use tsuya_scene::parallel;

use crate::prune::Pruning;
use crate::top_level::TopLevel;
use crate::wide::{self, MAX_PLACES, Subtree, WideBvh};
use tsuya_kernel::shape::Shape;

/// Fewer rows than this are too few for a subtree of their own, and cheap to build again.
const FEW_ROWS: usize = 256;
/// A new subtree is merged with those that crowd it once they are this many. So a row is built again only a logarithmic
/// number of times, and only so many subtrees lie over each other.
const MAX_RIVALS: usize = 3;
/// A refitted subtree is built again once its cost differs by this factor from what it was when new.
const MAX_DECAY: f32 = 1.1;

pub struct Set<P> {
    /// Those that every ray is tested against, with their ids.
    pub loose: Vec<(P, u32)>,
    pub bvh: WideBvh<P>,
    /// Over the other primitives that stand in the world.
    pub world: Option<Subtree>,
    pub instances: Option<TopLevel>,
    /// What `world` is made of.
    pub pieces: Vec<Subtree>,
    /// By their first rows.
    prototypes: BTreeMap<usize, Subtree>,
    /// The nodes from here on join the pieces.
    first_joint: usize,
    /// Of the last subtree that was built over the whole world.
    fresh_cost: f32,
}

impl<P: Shape> Set<P> {
    pub fn new(primitives: &Primitives, table: &Table<P>) -> Self {
        let (loose, world, instances, pieces, prototypes, first_joint, fresh_cost) = Default::default();
        let mut set =
            Self { loose, bvh: WideBvh::new(), world, instances, pieces, prototypes, first_joint, fresh_cost };
        set.build_world(table);
        set.finish(primitives, table);
        set
    }

    /// `table` has had these `changes` since the set last saw it.
    pub fn update(&mut self, primitives: &Primitives, table: &Table<P>, changes: &RowChanges) {
        self.bvh.nodes.truncate(self.first_joint);
        let added: usize = changes.added.iter().map(Range::len).sum();
        let starts_over = !changes.is_empty() && (2 * added > table.placed() || table.placed() < FEW_ROWS);
        let refitted = starts_over.then(|| self.refit_world(table)).flatten();
        if starts_over {
            self.pieces.clear();
        }
        self.prune(table, changes);
        if let Some((piece, loose)) = &refitted {
            (self.pieces, self.loose) = (vec![*piece], loose.clone());
        }
        self.collect_garbage(table.rows.len());
        if !starts_over {
            self.add_rows(table, &changes.added);
        } else if refitted.is_none() {
            self.build_world(table);
        }
        self.finish(primitives, table);
    }

    fn build_world(&mut self, table: &Table<P>) {
        let Layout { loose, bvh } = Layout::new::<LEAF_SIZE>(table.placed(), |row| table.get(row).bounds());
        self.loose = loose.into_iter().map(|row| (table.get(row as usize), id::new(P::KIND, row))).collect();
        self.pieces.extend(bvh.map(|bvh| self.bvh.add(&bvh, table)));
        self.fresh_cost = self.pieces.iter().map(|&piece| self.bvh.cost(piece)).sum();
    }

    /// The only piece and the loose primitives, with whatever rows have their indices now. `None` spoils the piece.
    fn refit_world(&mut self, table: &Table<P>) -> Option<(Subtree, Vec<(P, u32)>)> {
        let [piece] = self.pieces[..] else { return None };
        if piece.rows < FEW_ROWS || piece.rows + self.loose.len() != table.placed() {
            return None;
        }
        let piece = self.bvh.refit(piece, table)?;
        // The cost falls if a few rows fly far off and swell the root, though the subtree is then worse.
        let is_good = (1.0 / MAX_DECAY..=MAX_DECAY).contains(&(self.bvh.cost(piece) / self.fresh_cost));
        is_good.then(|| (piece, self.loose.iter().map(|&(_, id)| (table.get(id::split(id).1 as usize), id)).collect()))
    }

    fn prune(&mut self, table: &Table<P>, changes: &RowChanges) {
        let renumber = |id: u32| Some(id::new(P::KIND, changes.renumber(id::split(id).1 as usize)? as u32));
        self.loose = self.loose.iter().filter_map(|&(primitive, id)| Some((primitive, renumber(id)?))).collect();
        let pruning = Pruning { table, changes, within: (!changes.is_shifted).then_some(changes.vacated) };
        self.pieces = self.pieces.iter().filter_map(|&piece| self.bvh.prune(piece, &pruning)).collect();
        let follow = |(&old_start, &subtree): (&usize, &Subtree)| match changes.renumber(old_start)? {
            start if start == old_start => Some((start, subtree)),
            start => Some((start, self.bvh.prune(subtree, &Pruning { within: None, ..pruning })?)),
        };
        self.prototypes = self.prototypes.iter().filter_map(follow).collect();
    }

    /// Leaves room for `coming` more rows.
    fn collect_garbage(&mut self, coming: usize) {
        let live: usize = self.pieces.iter().chain(self.prototypes.values()).map(|subtree| subtree.rows).sum();
        if self.bvh.places() > 2 * live || (self.bvh.places() > live && self.bvh.places() + coming > MAX_PLACES) {
            self.bvh.compact(self.pieces.iter_mut().chain(self.prototypes.values_mut()), 2 * live);
        }
    }

    fn add_rows(&mut self, table: &Table<P>, added: &[Range<usize>]) {
        let (large, small): (Vec<_>, Vec<_>) = added.iter().cloned().partition(|rows| rows.len() >= FEW_ROWS);
        let (small, unbounded): (Vec<_>, Vec<_>) =
            small.into_iter().flatten().partition(|&row| table.get(row).bounds().is_some());
        self.loose.extend(unbounded.into_iter().map(|row| (table.get(row), id::new(P::KIND, row as u32))));
        let mut bvhs = over_ranges(table, large);
        bvhs.extend((!small.is_empty()).then(|| over_list(table, &small)));
        for bvh in bvhs {
            let piece = self.bvh.add(&bvh, table);
            self.add_piece(table, piece);
        }
    }

    fn add_piece(&mut self, table: &Table<P>, piece: Subtree) {
        let rank = |subtree: &Subtree| (subtree.rows / FEW_ROWS).checked_ilog2();
        let is_rival = |other: &Subtree| {
            let (together, apart) =
                (piece.bounds.union(other.bounds).area(), piece.bounds.area() + other.bounds.area());
            rank(other) <= rank(&piece) && (rank(&piece).is_none() || together <= 0.75 * apart)
        };
        if self.pieces.iter().filter(|other| is_rival(other)).count() < MAX_RIVALS {
            return self.pieces.push(piece);
        }
        let mut rows = Vec::new();
        for subtree in self.pieces.extract_if(.., |other| is_rival(other)).chain([piece]) {
            self.bvh.list_rows(subtree.root, &mut rows);
        }
        rows.sort_unstable();
        self.collect_garbage(table.rows.len());
        let merged = self.bvh.add(&over_list(table, &rows), table);
        self.add_piece(table, merged);
    }

    /// Builds the new prototypes, and both top levels.
    fn finish(&mut self, primitives: &Primitives, table: &Table<P>) {
        let is_new = |own: &&Prototype| own.kind == P::KIND && !self.prototypes.contains_key(&own.rows.start);
        let new: Vec<Range<usize>> = primitives.prototypes.iter().filter(is_new).map(|own| own.rows.clone()).collect();
        let bvhs = over_ranges(table, new.clone());
        self.prototypes.extend(new.iter().zip(bvhs).map(|(rows, bvh)| (rows.start, self.bvh.add(&bvh, table))));
        let subtree = |own: &Prototype| (own.kind == P::KIND).then(|| self.prototypes[&own.rows.start]);
        let subtrees = primitives.prototypes.iter().map(subtree).collect();
        self.instances = TopLevel::new(&primitives.instances, subtrees, self.instances.take());
        self.first_joint = self.bvh.nodes.len();
        self.world = match self.pieces[..] {
            [] => None,
            [only] => Some(only),
            ref pieces => Some(wide::join(pieces, &mut self.bvh.nodes)),
        };
    }
}

fn over_ranges<P: Shape>(table: &Table<P>, ranges: Vec<Range<usize>>) -> Vec<Bvh> {
    parallel::map(ranges, |rows| Bvh::new::<LEAF_SIZE>(rows, |row| table.get(row).bounds()))
}

/// `rows` ascend.
fn over_list<P: Shape>(table: &Table<P>, rows: &[usize]) -> Bvh {
    let mut bvh = Bvh::new::<LEAF_SIZE>(0..rows.len(), |index| table.get(rows[index]).bounds());
    bvh.order.iter_mut().for_each(|index| *index = rows[*index as usize] as u32);
    bvh
}
