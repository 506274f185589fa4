//! Objects to rows: a transform is baked into the rows where they can express it, and is an instance otherwise.

use glam::{Affine3A, Mat3A, Vec3};
use rustc_hash::FxHashMap;
use tsuya_scene::{Object, Shape};

use super::run::Source;
use super::update::update;
use super::{Changes, Instance, Instances, Primitives, Prototype, bake};
use crate::for_each_kind;
use crate::material::{Detail, Handle, Materials};
use crate::motion::Track;

impl Primitives {
    /// `handles` has the material of each object.
    pub(crate) fn update<'a>(&mut self, objects: &[&'a Object], handles: &[Handle], materials: &Materials) -> Changes {
        let mut users = FxHashMap::<usize, usize>::default();
        for address in objects.iter().filter_map(|object| object.shape.address()) {
            *users.entry(address).or_default() += 1;
        }
        let (mut sources, mut instanced) = (<[Vec<Source>; 4]>::default(), Vec::new());
        self.baked = Default::default();
        for ((&object, &material), index) in objects.iter().zip(handles).zip(0..) {
            let Object { shape, transform, id, .. } = object;
            if shape.address().is_some_and(|address| users[&address] > 1) || !can_bake(object, material, materials) {
                instanced.push((object, material, index));
            } else {
                sources[bake::kind(shape) as usize].push(Source { shape, transform, owner: Some((material, *id)) });
                self.baked[bake::kind(shape) as usize].push(index);
            }
        }
        let mut known = FxHashMap::default();
        let prototype_run = |&(Object { shape, .. }, ..): &(&'a Object, Handle, u32)| {
            let sources = &mut sources[bake::kind(shape) as usize];
            let next = sources.len();
            let run = shape.address().map_or(next, |address| *known.entry(address).or_insert(next));
            sources.extend((run == next).then_some(Source { shape, transform: &Affine3A::IDENTITY, owner: None }));
            run
        };
        let runs: Vec<usize> = instanced.iter().map(prototype_run).collect();
        let [spheres, cylinders, flats, triangles] = &sources;
        let changes = Changes {
            spheres: update(&mut self.spheres, spheres),
            cylinders: update(&mut self.cylinders, cylinders),
            flats: update(&mut self.flats, flats),
            triangles: update(&mut self.triangles, triangles),
        };
        self.set_instances(&instanced, &runs);
        changes
    }

    /// `runs` has each object's prototype, as an index among the runs of its kind.
    fn set_instances(&mut self, objects: &[(&Object, Handle, u32)], runs: &[usize]) {
        let tables = [&self.spheres.runs, &self.cylinders.runs, &self.flats.runs, &self.triangles.runs];
        let (mut prototypes, mut instances, mut numbers) = (Vec::new(), Vec::new(), FxHashMap::default());
        let (mut tracks, mut keys) = (Vec::new(), Vec::new());
        self.instanced.clear();
        for (&(object, material, index), &run) in objects.iter().zip(runs) {
            let kind = bake::kind(&object.shape);
            let rows = tables[kind as usize][run].rows.clone();
            if rows.is_empty() {
                continue;
            }
            let prototype = *numbers.entry((kind, run)).or_insert_with(|| {
                prototypes.push(Prototype { kind, rows });
                prototypes.len() as u32 - 1
            });
            if instances.is_empty() {
                instances.push(Instance::new(&Affine3A::IDENTITY, material, 0, 0));
            }
            if let Some(motion) = &object.motion {
                tracks.resize(instances.len(), Track::STILL);
                tracks.push(Track::new(object.poses(), motion.window, &mut keys));
            }
            instances.push(Instance::new(&object.transform, material, prototype, object.id));
            self.instanced.push(index);
        }
        tracks.resize(if keys.is_empty() { 0 } else { instances.len() }, Track::STILL);
        (self.prototypes, self.instances) = (prototypes, Instances { rows: instances, tracks, keys });
    }

    /// Writes what the rows that emit were made from and where they lie, and returns their materials.
    pub(crate) fn describe_emitters(&self, bytes: &mut Vec<u8>) -> Vec<Handle> {
        let (emits, mut materials) = (|material: Handle| material.has(Handle::EMITS), Vec::new());
        for (number, instance) in self.instances.iter().enumerate().filter(|(_, instance)| emits(instance.material)) {
            bytes.extend(number.to_le_bytes().iter().chain(bytemuck::bytes_of(instance)));
            bytes.extend(self.prototypes[instance.prototype as usize].rows.start.to_le_bytes());
            bytes.push(self.prototypes[instance.prototype as usize].kind as u8);
            materials.push(instance.material);
        }
        let any_instance_emits = !materials.is_empty();
        if any_instance_emits {
            let Instances { tracks, keys, .. } = &self.instances;
            bytes.extend(bytemuck::cast_slice::<_, u8>(tracks).iter().chain(bytemuck::cast_slice(keys)));
        }
        for_each_kind!(|table = self| {
            for run in table.runs.iter().filter(|run| run.material.map_or(any_instance_emits, emits)) {
                bytes.extend(run.rows.start.to_le_bytes().iter().chain(bytemuck::bytes_of(&run.recipe)));
                materials.extend(run.material);
            }
        });
        materials
    }
}

/// A row of a round shape can't be stretched, and doesn't say how a texture on it is turned. No row moves, or
/// knows its object's coordinates.
fn can_bake(object: &Object, material: Handle, materials: &Materials) -> bool {
    let is_local = material.has(Handle::MAPPED) && materials.details[material.index()].switches & Detail::LOCAL != 0;
    if object.motion.is_some() || (is_local && object.transform != Affine3A::IDENTITY) {
        return false;
    }
    if !matches!(object.shape, Shape::Sphere { .. } | Shape::Cylinder { .. } | Shape::Particles(_) | Shape::Rods(_)) {
        return true;
    }
    let linear = object.transform.matrix3;
    let turn = linear / linear.x_axis.length();
    let left_over = if material.has(Handle::MAPPED) { turn } else { turn.transpose() * turn };
    left_over.abs_diff_eq(Mat3A::from_diagonal(Vec3::ONE), 2e-6)
}
