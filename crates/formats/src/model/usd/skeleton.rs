//! UsdSkel: blend shapes, and skins on joints.

use glam::{DAffine3, DMat4, DVec3};
use rustc_hash::FxHashMap;

use super::layer::Value;
use super::stage::{Prim, Stage};
use super::transform::{self, matrix, rotation};

/// What moves one mesh at one time.
pub struct Skeleton<'a> {
    stage: &'a Stage,
    mesh: &'a Prim,
    prim: &'a Prim,
    animation: Option<&'a Prim>,
    time: f64,
}

fn places(names: &Value) -> FxHashMap<&str, usize> {
    names.words().iter().map(String::as_str).zip(0..).collect()
}

impl<'a> Skeleton<'a> {
    pub fn of(stage: &'a Stage, mesh: &'a Prim, time: f64) -> Option<Self> {
        let prim = stage.inherited(mesh, "skel:skeleton")?;
        Some(Self { stage, mesh, prim, animation: stage.inherited(prim, "skel:animationSource"), time })
    }

    fn animated(&self, name: &str) -> Value {
        self.animation.map(|own| own.value(name, self.time)).unwrap_or_default()
    }

    /// Adds its blend shapes to some `points`.
    pub fn morph(&self, points: &mut [DVec3]) {
        let (names, weights) = (self.animated("blendShapes"), self.animated("blendShapeWeights"));
        let (places, own) = (places(&names), self.mesh.value("skel:blendShapes", self.time));
        for (name, target) in own.words().iter().zip(self.mesh.targets("skel:blendShapeTargets")) {
            let weight = places.get(&**name).and_then(|&at| weights.numbers().get(at)).filter(|own| **own != 0.0);
            let Some((weight, shape)) = weight.zip(self.stage.find(&target)) else { continue };
            let indices = shape.value("pointIndices", self.time);
            for (at, &offset) in shape.value("offsets", self.time).rows().iter().enumerate() {
                let point = points.get_mut(indices.numbers().get(at).map_or(at, |&index| index as usize));
                point.into_iter().for_each(|point| *point += DVec3::from(offset) * weight);
            }
        }
    }

    /// From where each joint was bound to where it is in the world, in the mesh's order of them.
    fn joints(&self) -> Vec<DMat4> {
        let [names, binds, rests] =
            ["joints", "bindTransforms", "restTransforms"].map(|name| self.prim.value(name, self.time));
        let [moved, translations, rotations, scales] =
            ["joints", "translations", "rotations", "scales"].map(|name| self.animated(name));
        let (order, moved, root) = (places(&names), places(&moved), transform::world(self.stage, self.prim, self.time));
        let mut worlds = Vec::<DAffine3>::new();
        for (at, name) in names.words().iter().enumerate() {
            let posed = moved.get(&**name).and_then(|&at| {
                let scale = scales.rows().get(at).map_or(DVec3::ONE, |&own| own.into());
                Some(DAffine3::from_scale_rotation_translation(
                    scale,
                    rotation(rotations.rows().get(at)?),
                    (*translations.rows().get(at)?).into(),
                ))
            });
            let parent =
                name.rmatch_indices('/').take(64).find_map(|(end, _)| worlds.get(*order.get(&name[..end])?)).copied();
            worlds.push(parent.unwrap_or(root) * posed.or(rests.rows().get(at).map(matrix)).unwrap_or_default());
        }
        let own = self
            .stage
            .lineage(self.mesh)
            .map(|own| own.value("skel:joints", self.time))
            .find(|own| !own.words().is_empty())
            .unwrap_or(names.clone());
        let joint = |name: &String| {
            order.get(&**name).and_then(|&at| Some(worlds[at] * matrix(binds.rows().get(at)?).inverse()))
        };
        own.words().iter().map(|name| joint(name).unwrap_or(root).into()).collect()
    }

    /// The transform into the world of each of so many points. `None` if the mesh has no weights.
    pub fn skin(&self, count: usize) -> Option<Vec<DAffine3>> {
        const INDICES: &str = "primvars:skel:jointIndices";
        let inherited =
            |name: &str| self.stage.lineage(self.mesh).find_map(|own| Some((own.resolve(name, self.time)?.0, own)));
        let ((indices, owner), (weights, _), joints) =
            (inherited(INDICES)?, inherited("primvars:skel:jointWeights")?, self.joints());
        let bind = inherited("primvars:skel:geomBindTransform")
            .and_then(|own| own.0.rows().first().map(matrix))
            .unwrap_or_default();
        let width = (owner.about(INDICES, "elementSize").number().unwrap_or(1.0) as usize).max(1);
        let blend = |(indices, weights): (&[f64], &[f64])| {
            let terms =
                indices.iter().zip(weights).filter_map(|(&joint, &weight)| Some(*joints.get(joint as usize)? * weight));
            let sum = terms.fold(DMat4::ZERO, |sum, term| sum + term);
            if sum.w_axis.w > 0.0 { DAffine3::from_mat4(sum / sum.w_axis.w) * bind } else { bind }
        };
        let mut moves =
            Vec::from_iter(indices.numbers().chunks(width).zip(weights.numbers().chunks(width)).take(count).map(blend));
        // A rigid mesh has one set for all its points.
        moves.resize(count, *moves.last()?);
        Some(moves)
    }
}
