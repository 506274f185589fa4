//! Builds the top of a BVH again from below, by joining the two subtrees with the smallest box around them (Walter et
//! al. 2008, "Fast agglomerative clustering for rendering"). That fits things of very different sizes better than planes.

use super::Node;

/// How many subtrees are joined. The time goes with its square.
const SUBTREES: usize = 128;

/// One tree with the leaves of all `parts`. Only its leaves have their `first` right.
pub(super) fn regroup(mut parts: Vec<Node>) -> Node {
    while parts.len() < SUBTREES {
        let inner = (0..parts.len()).filter(|&part| parts[part].children.is_some());
        let Some(largest) = inner.max_by(|&a, &b| parts[a].bounds.area().total_cmp(&parts[b].bounds.area())) else {
            break;
        };
        let children = parts.swap_remove(largest).children.expect("it is no leaf");
        parts.extend(*children);
    }
    // A chain of nearest neighbours ends at two that are nearest to each other.
    let mut chain: Vec<Node> = Vec::new();
    loop {
        let Some(last) = chain.pop().or_else(|| parts.pop()) else { unreachable!("there is a part") };
        let joined = |other: &Node| last.bounds.union(other.bounds).area();
        let nearest = parts.iter().map(joined).enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
        let before = chain.pop_if(|before| nearest.is_none_or(|(_, area)| joined(before).total_cmp(&area).is_le()));
        match (before, nearest) {
            (Some(before), _) => parts.push(Node::parent(before, last)),
            (None, Some((nearest, _))) => chain.extend([last, parts.swap_remove(nearest)]),
            (None, None) => return last,
        }
    }
}
