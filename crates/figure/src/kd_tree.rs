//! Finds the points that are near another.

use std::ops::ControlFlow;

use glam::{Vec3, Vec3A};

const LEAF: usize = 12;

/// Each node halves its points along their longest axis. The children of node n are 2n + 1 and 2n + 2.
pub struct KdTree {
    points: Vec<(Vec3, u32)>,
    boxes: Vec<[Vec3A; 2]>,
}

impl KdTree {
    /// Each point comes with its number.
    pub fn new(points: impl Iterator<Item = (Vec3, u32)>) -> Self {
        let mut points = Vec::from_iter(points);
        let mut boxes = vec![[Vec3A::MAX, Vec3A::MIN]; 2 * points.len().div_ceil(LEAF).next_power_of_two()];
        split(&mut points, 0, &mut boxes);
        Self { points, boxes }
    }

    pub fn has_within(&self, center: Vec3, reach: f32) -> bool {
        self.visit(&self.points, 0, center.into(), reach * reach, &mut |_| ControlFlow::Break(())).is_break()
    }

    /// Replaces what is in `found` with the numbers of those within `reach`. If there are more than `most`, it gets none, and
    /// this returns false.
    pub fn collect(&self, center: Vec3, reach: f32, most: usize, found: &mut Vec<u32>) -> bool {
        found.clear();
        let end = self.visit(&self.points, 0, center.into(), reach * reach, &mut |number| {
            found.push(number);
            if found.len() > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        if end.is_break() {
            found.clear();
        }
        end.is_continue()
    }

    fn visit(
        &self,
        points: &[(Vec3, u32)],
        node: usize,
        center: Vec3A,
        square: f32,
        visit: &mut impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let [min, max] = self.boxes[node];
        if (min - center).max(center - max).max(Vec3A::ZERO).length_squared() > square {
            return ControlFlow::Continue(());
        } else if points.len() <= LEAF {
            let mut near = points.iter().filter(|(point, _)| center.distance_squared((*point).into()) <= square);
            return near.try_for_each(|&(_, number)| visit(number));
        }
        let (low, high) = points.split_at(points.len() / 2);
        self.visit(low, 2 * node + 1, center, square, visit)?;
        self.visit(high, 2 * node + 2, center, square, visit)
    }
}

fn split(points: &mut [(Vec3, u32)], node: usize, boxes: &mut [[Vec3A; 2]]) {
    let grow = |[min, max]: [Vec3A; 2], &(point, _): &(Vec3, u32)| [min.min(point.into()), max.max(point.into())];
    let corners @ [min, max] = points.iter().fold(boxes[node], grow);
    boxes[node] = corners;
    if points.len() > LEAF {
        let (axis, middle) = ((max - min).max_position(), points.len() / 2);
        points.select_nth_unstable_by(middle, |one, other| one.0[axis].total_cmp(&other.0[axis]));
        let (low, high) = points.split_at_mut(middle);
        split(low, 2 * node + 1, boxes);
        split(high, 2 * node + 2, boxes);
    }
}
