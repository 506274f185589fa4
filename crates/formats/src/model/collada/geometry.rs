//! Collada's meshes: arrays, and lists of indices into them.

use std::rc::Rc;

use glam::{DAffine3, DVec2, DVec3};
use roxmltree::{Node, NodeId};
use rustc_hash::FxHashMap;

use super::super::nodes::Piece;
use super::super::polygons::{Corner, Points, Polygons};
use super::Collada;
use super::xml::{child, children, descendant, whole};
use crate::Error;

/// Rows of numbers.
pub struct Source {
    pub values: Vec<f64>,
    stride: usize,
}

impl Source {
    fn row<const N: usize>(&self, index: usize) -> Option<[f64; N]> {
        self.values.get(index.checked_mul(self.stride)?..)?.first_chunk().copied()
    }
}

/// An attribute, and which of a corner's indices is for it.
struct Stream<'a> {
    semantic: &'a str,
    set: Option<&'a str>,
    offset: usize,
    source: Rc<Source>,
}

impl<'a> Collada<'a> {
    pub(super) fn source(&self, source: Node<'a, 'a>) -> Result<Source, Error> {
        let accessor = descendant(source, &["technique_common", "accessor"]);
        let array = accessor.and_then(|own| self.xml.source(own).ok()).or(child(source, "float_array"));
        let array = array.ok_or_else(|| self.xml.error(source, "this has no array of numbers"))?;
        self.reading.expand(array.range().len()).map_err(|limit| self.reading.error(limit))?;
        let (mut values, own) = (self.xml.numbers(array)?, |key| whole(accessor?, key));
        values.drain(..own("offset").unwrap_or(0).min(values.len()));
        Ok(Source { values, stride: own("stride").unwrap_or(if accessor.is_some() { 1 } else { 3 }).max(1) })
    }

    /// Each polygon is the places of its corners among all those of a list.
    fn polygons(&self, list: Node<'a, 'a>, runs: &[usize]) -> Result<Vec<Vec<usize>>, Error> {
        let (kind, total) = (list.tag_name().name(), runs.iter().sum::<usize>());
        let sizes = match kind {
            "triangles" => vec![3; total / 3],
            "polylist" => child(list, "vcount").map_or(Ok(Vec::new()), |own| self.xml.indices(own))?,
            _ => runs.to_vec(),
        };
        let (mut polygons, mut start) = (Vec::new(), 0_usize);
        for size in sizes {
            let end = start.checked_add(size).filter(|&end| end <= total);
            let end =
                end.ok_or_else(|| self.xml.error(list, "this has fewer indices than its polygons have corners"))?;
            match kind {
                "tristrips" => {
                    polygons.extend((start + 2..end).map(|at| {
                        if (at - start) % 2 == 0 { vec![at - 2, at - 1, at] } else { vec![at - 1, at - 2, at] }
                    }))
                }
                "trifans" => polygons.extend((start + 2..end).map(|at| vec![start, at - 1, at])),
                _ => polygons.push((start..end).collect()),
            }
            start = end;
        }
        Ok(polygons)
    }

    /// Each has its name for a material. Where it is skinned, `moves` has a transform for each point.
    pub(super) fn pieces(
        &self,
        instance: Node<'a, 'a>,
        geometry: Node<'a, 'a>,
        moves: &[DAffine3],
    ) -> Result<Vec<(Option<&'a str>, Piece)>, Error> {
        let base = child(geometry, "morph").map_or(Ok(geometry), |morph| self.xml.source(morph))?;
        let weights = child(geometry, "morph")
            .into_iter()
            .flat_map(|own| children(own, "source"))
            .filter_map(|own| child(own, "float_array"));
        if weights.filter_map(|own| self.xml.numbers(own).ok()).flatten().any(|weight| weight != 0.0) {
            self.reading.warn("its morph targets are left out");
        }
        let Some(mesh) = child(base, "mesh") else {
            self.reading.warn("its splines, and other geometry that is no mesh, are left out");
            return Ok(Vec::new());
        };
        self.reading.expand(4 * mesh.range().len()).map_err(|limit| self.reading.error(limit))?;
        let (mut sources, mut pieces) = (FxHashMap::<NodeId, Rc<Source>>::default(), Vec::new());
        let mut stream = |input: Node<'a, 'a>, offset: usize| {
            let node = self.xml.source(input)?;
            let source = sources.get(&node.id()).cloned().map_or_else(|| self.source(node).map(Rc::new), Ok)?;
            sources.insert(node.id(), source.clone());
            Ok::<_, Error>(Stream {
                semantic: input.attribute("semantic").unwrap_or_default(),
                set: input.attribute("set"),
                offset,
                source,
            })
        };
        let shared =
            Vec::from_iter(child(mesh, "vertices").into_iter().flat_map(|own| children(own, "input")).take(16));
        let position = shared.iter().find(|own| own.attribute("semantic") == Some("POSITION"));
        let positions = stream(*position.ok_or_else(|| self.xml.error(mesh, "this mesh has no positions"))?, 0)?.source;
        let moved = |at: usize| moves.get(at).copied().unwrap_or_default();
        let points =
            Points::new((0..).map_while(|at| Some(moved(at).transform_point3(positions.row(at)?.into()))), &self.flaws);
        for list in mesh.children() {
            match list.tag_name().name() {
                "triangles" | "polylist" | "polygons" | "tristrips" | "trifans" => {}
                "lines" | "linestrips" => {
                    self.reading.note("its lines are left out");
                    continue;
                }
                _ => continue,
            }
            let (mut streams, mut width, mut first) = (Vec::new(), 1, 0);
            for input in children(list, "input").take(64) {
                let offset = whole(input, "offset").unwrap_or(0);
                width = width.max(offset + 1);
                let is_vertex = input.attribute("semantic") == Some("VERTEX");
                first = if is_vertex { offset } else { first };
                for &own in if is_vertex { &shared[..] } else { std::slice::from_ref(&input) } {
                    if own.attribute("semantic").is_some_and(|own| ["NORMAL", "TEXCOORD", "COLOR"].contains(&own)) {
                        streams.push(stream(own, offset)?);
                    }
                }
            }
            child(list, "ph").iter().for_each(|_| self.reading.warn("the holes in its polygons are drawn filled"));
            let (mut indices, mut runs) = (Vec::new(), Vec::new());
            for run in children(list, "p").chain(children(list, "ph").filter_map(|own| child(own, "p"))) {
                let own = self.xml.indices(run)?;
                runs.push(own.len() / width);
                indices.extend(&own[..own.len() / width * width]);
            }
            let (symbol, mut polygons) = (list.attribute("material"), Polygons::new(&points, &self.flaws));
            let material = self.bound(instance, symbol);
            let [normals, uvs, colors] =
                ["NORMAL", "TEXCOORD", "COLOR"].map(|name| streams.iter().find(|own| own.semantic == name));
            let set = self.uv_set(instance, symbol);
            let uvs = streams.iter().find(|own| own.semantic == "TEXCOORD" && set.is_some() && own.set == set).or(uvs);
            // Programs write a set of black ones that nobody painted.
            let colors = colors.filter(|own| (0..).map_while(|at| own.source.row(at)).any(|row| row != [0.0; 3]));
            let corner = |&at: &usize| {
                let own: &[usize] = &indices[at * width..];
                let three = |stream: Option<&Stream>| Some(DVec3::from(stream?.source.row(own[stream?.offset])?));
                Corner {
                    point: own[first],
                    normal: three(normals)
                        .map(|normal| moved(own[first]).transform_vector3(normal).normalize_or_zero().as_vec3()),
                    uvs: [
                        uvs.and_then(|stream| Some(DVec2::from(stream.source.row(own[stream.offset])?).as_vec2())),
                        None,
                    ],
                    color: three(colors.filter(|_| material.color.texture.is_none()))
                        .map(|color| color.as_vec3().extend(1.0)),
                }
            };
            for polygon in self.polygons(list, &runs)? {
                polygons.add(polygon.iter().map(corner)).map_err(|problem| self.xml.error(list, problem))?;
            }
            pieces.extend(polygons.finish(self.reading.options.smooth, material).map(|shape| (symbol, shape.into())));
        }
        Ok(pieces)
    }
}
