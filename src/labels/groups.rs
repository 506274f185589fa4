//! What counts as one thing in the `object` pass, and the category of each.

use std::collections::HashMap;

use glam::DAffine3;
use tsuya_scene::group::number;
use tsuya_scene::{Object, Shape};

use super::invalid;
use crate::{Error, ObjectId, Scene};

/// A group, or an object that is in none.
pub struct Thing<'a> {
    pub number: u32,
    pub name: &'a str,
    pub category: Option<u32>,
    pub parts: &'a [Object],
    /// Into the scene's coordinates, measured from the origin.
    pub pose: DAffine3,
}

impl Thing<'_> {
    pub fn is_bounded(&self) -> bool {
        self.parts.iter().all(|part| !matches!(part.shape, Shape::Plane { .. }))
    }
}

/// Numbers names from 1, as they first appear.
#[derive(Clone, Debug, Default)]
pub struct Categories(HashMap<String, u32>);

impl Categories {
    /// The things that a data set tells of, each with its category: those that have one, or where none has, all but
    /// planes, by their names.
    pub fn annotated<'a>(&mut self, scene: &'a Scene) -> Vec<(u32, Thing<'a>)> {
        let things = scene.things();
        let are_given = things.iter().any(|thing| thing.category.is_some());
        let mut category = |thing: &Thing| {
            let next = self.0.len() as u32 + 1;
            let by_name = || *self.0.entry(thing.name.to_owned()).or_insert(next);
            if are_given { thing.category } else { thing.is_bounded().then(by_name) }
        };
        things.into_iter().filter_map(|thing| Some((category(&thing)?, thing))).collect()
    }
}

/// # Labels
///
/// The `object` pass numbers things from 1 in the order in which they were added. A loaded model is one thing, and so is
/// each entry or instance of a scene file, each group, and each other object.
impl Scene {
    pub(super) fn things(&self) -> Vec<Thing<'_>> {
        let (inner, numbering) = (&self.inner, self.inner.numbering());
        let thing = |parts| {
            let parts: &[Object] = parts;
            let (first, group) = (&parts[0], inner.find_group(parts[0].id).ok().map(|index| &inner.groups[index]));
            Thing {
                number: number(&numbering, first.id),
                name: group.map_or_else(|| inner.name(first), |group| &group.name),
                category: group.and_then(|group| group.category),
                parts,
                pose: inner.placement(first) * group.map_or(DAffine3::IDENTITY, |group| group.to_part),
            }
        };
        inner
            .objects
            .chunk_by(|one, next| number(&numbering, one.id) == number(&numbering, next.id))
            .map(thing)
            .collect()
    }

    /// The name of each number in the `object` pass. A thing with no name goes by its file, or by the kind of its shape.
    pub fn object_names(&self) -> impl Iterator<Item = (u32, &str)> {
        self.things().into_iter().map(|thing| (thing.number, thing.name))
    }

    /// The number in the `object` pass of the thing that an object is part of. Removing others doesn't change it.
    pub fn object_number(&self, object: ObjectId) -> Result<u32, Error> {
        self.parts(object).map(|_| number(&self.inner.numbering(), object.0))
    }

    /// Makes one thing of the objects from `first` to `last`, and returns its number. Later things move up to follow it.
    /// Its pose is that of `first`, as [`Scene::set_pose`] sets it. It fails if it would split another group.
    pub fn group(&mut self, first: ObjectId, last: ObjectId, name: &str) -> Result<u32, Error> {
        self.parts(first).and(self.parts(last))?;
        let (ids, inner) = ([first.0, last.0], &mut self.inner);
        let [start, end] = [inner.find_group(ids[0]), inner.find_group(ids[1]).map(|index| index + 1)]
            .map(|(Ok(index) | Err(index))| index);
        let sticks_out = |own: [u32; 2]| own[0] < ids[0] || own[1] > ids[1];
        if first > last || inner.groups[start..end].iter().any(|group| sticks_out(group.ids)) {
            return Err(invalid("a group runs from one object to a later one, and splits no other group"));
        }
        let anchor = DAffine3::from_translation(inner.anchor);
        inner.groups.drain(start..end);
        inner.group(ids, name.into(), None, anchor * self.edits.pose(ids[0]).as_daffine3() * anchor.inverse());
        self.object_number(first)
    }

    /// Sets the category of the thing that an object is part of, which is BOP's `obj_id` and COCO's `category_id`. Once
    /// any thing has one, [`Bop`](crate::Bop) and [`Coco`](crate::Coco) leave out those that have none.
    pub fn set_category(&mut self, object: ObjectId, category: Option<u32>) -> Result<(), Error> {
        let (first, inner) = (self.parts(object)?.start, &mut self.inner);
        if let Ok(index) = inner.find_group(object.0) {
            inner.groups[index].category = category;
        } else {
            let first = &inner.objects[first];
            inner.group([object.0; 2], inner.name(first).into(), category, inner.placement(first));
        }
        Ok(())
    }
}
