//! Collada's skins.

use glam::{DAffine3, DMat4};
use roxmltree::Node;
use rustc_hash::{FxHashMap, FxHashSet};

use super::super::nodes::Piece;
use super::super::text::Words;
use super::xml::{child, children, whole};
use super::{Collada, matrix};
use crate::Error;

impl<'a> Collada<'a> {
    /// The world transforms of the nodes by their names. Those under the `instance`'s own skeletons count first.
    fn joints(&self, instance: Node<'a, 'a>) -> FxHashMap<&'a str, DAffine3> {
        let roots = FxHashSet::from_iter(
            children(instance, "skeleton").filter_map(|own| Some(self.xml.find(own.text()?)?.id())),
        );
        let own = self.placed.iter().filter(|(node, _)| node.ancestors().any(|own| roots.contains(&own.id())));
        let names = |&(node, world): &(Node<'a, 'a>, DAffine3)| {
            ["name", "id", "sid"].into_iter().filter_map(move |key| Some((node.attribute(key)?, world)))
        };
        self.placed.iter().chain(own).flat_map(names).collect()
    }

    /// In the world.
    pub(super) fn skinned(
        &self,
        instance: Node<'a, 'a>,
        skin: Node<'a, 'a>,
    ) -> Result<Vec<(Option<&'a str>, Piece)>, Error> {
        self.reading
            .expand(256 * self.placed.len() + 8 * skin.range().len())
            .map_err(|limit| self.reading.error(limit))?;
        let part =
            |node, tag: &str| child(node, tag).ok_or_else(|| self.xml.error(node, format!("this has no `{tag}`")));
        let input = |node, semantic: &str| {
            let own = children(node, "input").find(|own| own.attribute("semantic") == Some(semantic));
            let own = own.ok_or_else(|| self.xml.error(node, format!("this has no input `{semantic}`")))?;
            Ok::<_, Error>((self.xml.source(own)?, whole(own, "offset").unwrap_or(0)))
        };
        let shape = child(skin, "bind_shape_matrix").map(|own| self.xml.numbers(own)).transpose()?;
        let (shape, worlds) = (shape.and_then(|own| matrix(&own)).unwrap_or_default(), self.joints(instance));
        let (joints, weighted) = (part(skin, "joints")?, part(skin, "vertex_weights")?);
        let names = input(joints, "JOINT")?.0.children().find(|own| own.tag_name().name().ends_with("_array"));
        let binds = self.source(input(joints, "INV_BIND_MATRIX")?.0)?.values;
        let names = Words(names.and_then(|own| own.text()).unwrap_or_default());
        let joints = Vec::from_iter(
            names.zip(binds.chunks(16)).map(|(name, bind)| Some(DMat4::from(*worlds.get(name)? * matrix(bind)?))),
        );
        let ((_, joint), (weights, weight)) = (input(weighted, "JOINT")?, input(weighted, "WEIGHT")?);
        let (weights, indices) = (self.source(weights)?.values, self.xml.indices(part(weighted, "v")?)?);
        let mut influences = indices.chunks_exact(joint.max(weight) + 1);
        let blend = |count: usize| {
            let own = influences
                .by_ref()
                .take(count)
                .filter_map(|own| Some(((*joints.get(own[joint])?)?, *weights.get(own[weight])?)));
            let sum = own.fold(DMat4::ZERO, |sum, (joint, weight)| sum + joint * weight);
            DAffine3::from_mat4(if sum.w_axis.w > 0.0 { sum / sum.w_axis.w } else { DMat4::IDENTITY }) * shape
        };
        let moves = Vec::from_iter(self.xml.indices(part(weighted, "vcount")?)?.into_iter().map(blend));
        self.pieces(instance, self.xml.source(skin)?, &moves)
    }
}
