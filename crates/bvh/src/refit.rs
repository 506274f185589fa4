//! Gives a BVH's leaves the rows as they are now, and its nodes the boxes around those (Wald et al. 2007, "Ray tracing
//! deformable scenes using dynamic bounding volume hierarchies").

use tsuya_compile::Bounds;
use tsuya_compile::primitive::Table;
use tsuya_kernel::shape::Shape;

use crate::wide::{LEAF, Subtree, WideBvh, row_of};

impl<P: Shape> WideBvh<P> {
    /// `table` must have every row that the subtree names. `None` if one is unbounded, and the subtree is then spoilt.
    pub fn refit(&mut self, subtree: Subtree, table: &Table<P>) -> Option<Subtree> {
        Some(Subtree { bounds: self.refit_child(subtree.root, table)?, ..subtree })
    }

    fn refit_child(&mut self, child: u32, table: &Table<P>) -> Option<Bounds> {
        let mut bounds = Bounds::EMPTY;
        if child & LEAF == 0 {
            for (lane, (member, _)) in self.nodes[child as usize].clone().members().enumerate() {
                let own = self.refit_child(member, table)?;
                self.nodes[child as usize].set(lane, (member, own));
                bounds = bounds.union(own);
            }
            return Some(bounds);
        }
        let columns = &mut self.columns[Self::words_of(child)];
        for place in 0..columns.len() / Self::COLUMNS {
            let primitive = table.get(row_of(columns[place]));
            Self::write(primitive, columns, place);
            bounds = bounds.union(primitive.bounds()?.padded());
        }
        Some(bounds)
    }

    /// How many boxes a ray through the subtree enters, by the surface area heuristic.
    pub fn cost(&self, subtree: Subtree) -> f32 {
        self.area_below(subtree.root) / subtree.bounds.area()
    }

    fn area_below(&self, child: u32) -> f32 {
        if child & LEAF != 0 {
            return 0.0;
        }
        self.nodes[child as usize].members().map(|(member, bounds)| bounds.area() + self.area_below(member)).sum()
    }
}
