//! The nodes' own transforms and morph weights at one moment.

use glam::{DMat4, DQuat, DVec3, DVec4};

use super::super::reading::choose;
use super::{Gltf, Outcome, get, json};

#[derive(Clone)]
pub struct Pose {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
    pub weights: Option<Vec<f32>>,
}

impl Pose {
    pub fn matrix(&self) -> DMat4 {
        let rotation = DVec4::from(self.rotation).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
        DMat4::from_scale_rotation_translation(self.scale, rotation, self.translation)
    }
}

impl Gltf<'_> {
    /// At rest, unless a time, a shutter or an animation is asked for.
    pub fn poses(&self) -> Outcome<Vec<Pose>> {
        let (options, animations) = (self.reading.options, &self.root.animations);
        let rest = |node: &json::Node| Pose {
            translation: node.translation.into(),
            rotation: DQuat::from_array(node.rotation),
            scale: node.scale.into(),
            weights: node.weights.clone(),
        };
        let mut poses: Vec<Pose> = self.root.nodes.iter().map(rest).collect();
        let chosen = match (&options.animation, options.time.or(options.shutter)) {
            (Some(name), _) => {
                vec![&animations[choose(name, animations.iter().map(|animation| &*animation.name), "animation")?]]
            }
            (None, Some(_)) => self.compatible_animations(),
            (None, None) => Vec::new(),
        };
        for animation in chosen {
            for json::Channel { sampler, target } in &animation.channels {
                let Some(pose) = target.node.and_then(|node| poses.get_mut(node)) else { continue };
                let value = self.sample(
                    get(&animation.samplers, *sampler, "animation sampler")?,
                    options.time.unwrap_or(0.0),
                    target.path == "rotation",
                )?;
                match (target.path.as_str(), &value[..]) {
                    ("translation", &[x, y, z]) => pose.translation = DVec3::new(x, y, z),
                    ("rotation", &[x, y, z, w]) => pose.rotation = DQuat::from_xyzw(x, y, z, w),
                    ("scale", &[x, y, z]) => pose.scale = DVec3::new(x, y, z),
                    ("weights", _) => pose.weights = Some(value.iter().map(|&weight| weight as f32).collect()),
                    (path, _) => self.reading.warn(format!("an animation of `{path}` is left out")),
                }
            }
        }
        Ok(poses)
    }

    /// Programs write one animation for each action of a figure, or one for each thing that moves. So this takes the
    /// first, and with it those that move only other nodes.
    fn compatible_animations(&self) -> Vec<&json::Animation> {
        let mut moved = std::collections::HashSet::new();
        let fits = |animation: &&json::Animation| {
            let nodes = || {
                animation
                    .channels
                    .iter()
                    .filter_map(|channel| Some((channel.target.node?, channel.target.path.clone())))
            };
            let free = nodes().all(|node| !moved.contains(&node));
            moved.extend(nodes());
            if !free {
                self.reading.warn(
                    "of the animations that move the same nodes, the first is used; choose another with --animation",
                );
            }
            free
        };
        self.root.animations.iter().filter(fits).collect()
    }

    /// Before the first key and after the last, a curve holds still.
    fn sample(&self, curve: &json::Curve, time: f32, is_rotation: bool) -> Outcome<Vec<f64>> {
        let (times, values) = (self.floats(curve.input, 0)?.values, self.floats(curve.output, 0)?.values);
        // A spline has a tangent before and after each value.
        let slots = if curve.interpolation == "CUBICSPLINE" { 3 } else { 1 };
        if times.is_empty() || !values.len().is_multiple_of(slots * times.len()) {
            return Err("an animation has not as many values as times".to_owned());
        }
        let width = values.len() / (slots * times.len());
        let at = |key: usize, slot: usize| {
            values[(key * slots + slot) * width..][..width].iter().map(|&value| f64::from(value)).collect::<Vec<_>>()
        };
        let next = times.partition_point(|&key| key <= time);
        if next == 0 || next == times.len() || curve.interpolation == "STEP" {
            return Ok(at(next.saturating_sub(1), slots / 2));
        }
        let span = f64::from(times[next] - times[next - 1]);
        let (t, from, to) = (f64::from(time - times[next - 1]) / span, at(next - 1, slots / 2), at(next, slots / 2));
        Ok(if slots == 3 {
            let (leaving, arriving, blend) = (at(next - 1, 2), at(next, 0), t * t * (3.0 - 2.0 * t));
            let bend = |place: usize| span * t * (t - 1.0) * ((t - 1.0) * leaving[place] + t * arriving[place]);
            (0..width).map(|place| from[place] + (to[place] - from[place]) * blend + bend(place)).collect()
        } else if is_rotation && width == 4 {
            DQuat::from_slice(&from).normalize().slerp(DQuat::from_slice(&to).normalize(), t).to_array().into()
        } else {
            from.iter().zip(to).map(|(from, to)| from + (to - from) * t).collect()
        })
    }
}
