//! Objects that count as one in labels, such as the nodes of a model.

use std::sync::Arc;

use glam::DAffine3;

use crate::{Object, Scene};

/// An object that is in none counts as a group of its own.
#[derive(Clone, Debug)]
pub struct Group {
    /// The first and the last of its ids.
    pub ids: [u32; 2],
    pub name: Arc<str>,
    pub category: Option<u32>,
    /// From its own coordinates to those of its first part, so that its pose follows whatever moves that.
    pub to_part: DAffine3,
}

/// For each group of several ids: the first, the last, and its number in the `object` pass.
pub type Numbering = Vec<[u32; 3]>;

/// The number in the `object` pass for one in the `id` pass.
pub fn number(numbering: &[[u32; 3]], id: u32) -> u32 {
    let before = numbering[..numbering.partition_point(|&[first, ..]| first <= id)].last();
    before.map_or(id, |&[_, last, number]| number.saturating_add(id.saturating_sub(last)))
}

impl Scene {
    pub fn numbering(&self) -> Numbering {
        let mut numbering = Vec::new();
        for [first, last] in self.groups.iter().map(|group| group.ids).filter(|[first, last]| first < last) {
            numbering.push([first, last, number(&numbering, first)]);
        }
        numbering
    }

    /// The index of the group that holds `id`, or else where that would go.
    pub fn find_group(&self, id: u32) -> Result<usize, usize> {
        let index = self.groups.partition_point(|group| group.ids[1] < id);
        if self.groups.get(index).is_some_and(|group| group.ids[0] <= id) { Ok(index) } else { Err(index) }
    }

    /// The parts of the objects from one id to another.
    pub fn parts(&self, [first, last]: [u32; 2]) -> &[Object] {
        let ends = [first - 1, last].map(|id| self.objects.partition_point(|part| part.id <= id));
        &self.objects[ends[0]..ends[1]]
    }

    /// A part's transform into coordinates that are measured from the origin.
    pub fn placement(&self, part: &Object) -> DAffine3 {
        DAffine3::from_translation(self.anchor) * part.transform.as_daffine3()
    }

    /// Groups `ids`, which are in no group yet, unless they have no parts. `pose` is measured from the origin.
    pub fn group(&mut self, ids: [u32; 2], name: Arc<str>, category: Option<u32>, pose: DAffine3) {
        if let (Some(first), Err(index)) = (self.parts(ids).first(), self.find_group(ids[0])) {
            let to_part = self.placement(first).inverse() * pose;
            self.groups.insert(index, Group { ids, name, category, to_part });
        }
    }

    /// `None` once all its parts are gone.
    pub fn pose(&self, group: &Group) -> Option<DAffine3> {
        Some(self.placement(self.parts(group.ids).first()?) * group.to_part)
    }

    /// Makes a `change` to the parts of `id` that leaves its group's pose as it is.
    pub fn keeping_pose(&mut self, id: u32, change: impl FnOnce(&mut Self)) {
        let before = self.find_group(id).ok().and_then(|index| Some((index, self.pose(&self.groups[index])?)));
        change(self);
        if let Some((index, pose)) = before
            && let Some(first) = self.parts(self.groups[index].ids).first()
        {
            self.groups[index].to_part = self.placement(first).inverse() * pose;
        }
    }
}
