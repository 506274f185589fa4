//! The BVH whose leaves are instances.

use tsuya_compile::Bounds;
use tsuya_compile::bvh::Bvh;
use tsuya_compile::primitive::{Instance, Instances};

use crate::wide::{self, LEAF, Node, Subtree, leaf_place};

/// A refitted BVH is built again once it costs rays this many times what it did when it was new.
const MAX_DECAY: f32 = 1.25;

/// Over the instances whose prototypes are of one kind. The first node is the root.
pub struct TopLevel {
    pub bounds: Bounds,
    pub nodes: Vec<Node>,
    /// For each prototype of this kind.
    prototypes: Vec<Option<Subtree>>,
    /// Leaf by leaf, which of the instances of this kind it holds.
    order: Vec<u32>,
    /// Leaf by leaf, the instance's number and its prototype's root.
    leaves: Vec<[u32; 2]>,
    first_cost: f32,
}

impl TopLevel {
    /// Refits `old` if that has as many leaves. `None` if no instance has one of these `prototypes`.
    pub fn new(instances: &Instances, prototypes: Vec<Option<Subtree>>, old: Option<Self>) -> Option<Self> {
        let member = |(number, instance): (u32, &Instance)| {
            let Subtree { root, bounds, .. } = prototypes[instance.prototype as usize]?;
            Some(([number, root], instances.bounds(number as usize, bounds)))
        };
        let members: Vec<([u32; 2], Bounds)> = (0..).zip(instances.iter()).skip(1).filter_map(member).collect();
        if members.is_empty() {
            return None;
        }
        let refit = |Self { mut nodes, order, first_cost, .. }| {
            refit(&mut nodes, |place| members[order[place] as usize].1.padded());
            (cost(&nodes) <= MAX_DECAY * first_cost).then_some((first_cost, nodes, order))
        };
        let build = || {
            let (bvh, mut nodes) = (Bvh::new::<1>(0..members.len(), |member| Some(members[member].1)), Vec::new());
            wide::widen(&bvh.root, 0, &mut nodes);
            (cost(&nodes), nodes, bvh.order)
        };
        let (first_cost, nodes, order) =
            old.filter(|old| old.order.len() == members.len()).and_then(refit).unwrap_or_else(build);
        let leaves = order.iter().map(|&member| members[member as usize].0).collect();
        Some(Self { bounds: nodes[0].bounds(), nodes, prototypes, order, leaves, first_cost })
    }

    /// The instance's number, and its prototype's root.
    #[inline(always)]
    pub fn leaf(&self, child: u32) -> [u32; 2] {
        self.leaves[leaf_place(child)]
    }

    #[inline(always)]
    pub fn prototype_of(&self, instance: &Instance) -> &Subtree {
        self.prototypes[instance.prototype as usize].as_ref().expect("the instance is in a leaf")
    }
}

/// Children come after their parents, so going backward refits them first.
fn refit(nodes: &mut [Node], leaf_bounds: impl Fn(usize) -> Bounds) {
    for index in (0..nodes.len()).rev() {
        for (lane, (child, _)) in nodes[index].clone().members().enumerate() {
            let bounds =
                if child & LEAF == 0 { nodes[child as usize].bounds() } else { leaf_bounds(leaf_place(child)) };
            nodes[index].set(lane, (child, bounds));
        }
    }
}

/// The area of the nodes over that of the leaves: how many nodes a ray visits for each instance that it enters. Unlike
/// the root's area, the leaves' doesn't grow as an instance strays.
fn cost(nodes: &[Node]) -> f32 {
    let leaves = nodes.iter().flat_map(Node::members).filter(|(child, _)| child & LEAF != 0);
    let of_leaves: f64 = leaves.map(|(_, bounds)| f64::from(bounds.area())).sum();
    (nodes.iter().map(|node| f64::from(node.bounds().area())).sum::<f64>() / of_leaves) as f32
}
