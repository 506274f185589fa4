//! Playing a model's animation.

use tsuya_formats::model::Moment;
use tsuya_scene::check;

use crate::provenance::Origin;
use crate::{Camera, Error, Scene};

/// Each of a thousand frames may have one of its own.
const MAX_WARNINGS: usize = 100;

impl Scene {
    /// Poses a loaded model at this many seconds of its animation, without reading its files again.
    ///
    /// The look's camera, floor and light hold still, while the file's own cameras and lights move with it. Meshes that
    /// keep their form, materials and textures are not copied. A scene with no animation stays as it is, and so does
    /// any scene after an error. Animations within a scene file don't play.
    ///
    /// ```no_run
    /// use tsuya::{Look, Renderer, Scene};
    ///
    /// let times = (0..50).map(|frame| frame as f32 / 25.0);
    /// let look = Look::default().with_animation("Run").with_framed_times(times.clone());
    /// let mut scene = Scene::load_with("fox.glb", &look)?;
    /// for (frame, time) in times.enumerate() {
    ///     scene.set_time(time)?;
    ///     let image = Renderer::new(&scene, scene.settings())?.render(scene.camera())?;
    ///     image.save(format!("fox-{frame:02}.png"))?;
    /// }
    /// # Ok::<(), tsuya::Error>(())
    /// ```
    pub fn set_time(&mut self, seconds: f32) -> Result<(), Error> {
        check::number("time", seconds).map_err(Error::invalid)?;
        let has_moved = self.pose(Moment::Time(seconds))?;
        match &mut self.origin.look {
            Some(look) if look.given.is_none() => look.set_time(seconds),
            _ if has_moved => self.origin = Origin::default(),
            _ => {}
        }
        Ok(())
    }

    /// Moves a loaded molecule to another of its frames, from 1, and reads only that one. The camera and the range of colours
    /// stay; [`Series::frames`](crate::Series::frames) chooses them to suit many. A scene with no frames stays as it is.
    pub fn set_frame(&mut self, frame: u32) -> Result<(), Error> {
        match (self.pose(Moment::Frame(frame))?, &mut self.origin.look) {
            (true, Some(look)) if look.given.is_none() => look.set_frame(frame),
            (true, _) => self.origin = Origin::default(),
            (false, _) => {}
        }
        Ok(())
    }

    /// Returns whether it has moments of that kind.
    fn pose(&mut self, moment: Moment) -> Result<bool, Error> {
        let (Some(animated), last) = (&mut self.animated, self.inner.next_id() - 1) else { return Ok(false) };
        let posed = self.edits.beneath_poses(&mut self.inner, |scene| animated.pose(moment, scene));
        let Some(posed) = posed.map_err(Error::input)? else { return Ok(false) };
        // Nodes that were hidden until now belong to the model.
        let now = self.inner.next_id() - 1;
        self.inner
            .groups
            .last_mut()
            .filter(|group| group.ids[1] == last)
            .into_iter()
            .for_each(|group| group.ids[1] = now);
        self.camera = posed.camera.map_or_else(|| self.camera.clone(), Camera);
        let unseen: Vec<String> = posed.warnings.into_iter().filter(|own| !self.warnings.contains(own)).collect();
        self.warnings.extend(unseen.into_iter().take(MAX_WARNINGS.saturating_sub(self.warnings.len())));
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use crate::{Lighting, Look, Scene};

    /// Three triangles: one still, one that slides with a light, and one that morphs.
    const GLTF: &str = r#"{
        "asset": { "version": "2.0" },
        "nodes": [
            { "mesh": 0 }, { "mesh": 0, "extensions": { "KHR_lights_punctual": { "light": 0 } } }, { "mesh": 0 }
        ],
        "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "point" }] } },
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "targets": [{ "POSITION": 0 }], "material": 0 }] }],
        "materials": [{}],
        "animations": [{
            "samplers": [{ "input": 1, "output": 0 }, { "input": 1, "output": 1 }],
            "channels": [
                { "sampler": 0, "target": { "node": 1, "path": "translation" } },
                { "sampler": 1, "target": { "node": 2, "path": "weights" } }
            ]
        }],
        "accessors": [
            { "bufferView": 0, "type": "VEC3", "componentType": 5121, "count": 3 },
            { "bufferView": 0, "byteOffset": 9, "type": "SCALAR", "componentType": 5121, "count": 3 }
        ],
        "bufferViews": [{ "byteLength": 12 }],
        "buffers": [{ "uri": "data:,%00%00%00%01%00%00%00%01%01%00%01%02" }]
    }"#;

    fn load(text: &str) -> Scene {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.gltf"), text).unwrap();
        Scene::load_with(folder.path().join("a.gltf"), &Look::default().with_lighting(Lighting::File)).unwrap()
    }

    #[test]
    fn only_what_moves_is_made_anew() {
        let mut scene = load(GLTF);
        for time in [0.5, 1.0] {
            let before = scene.inner.clone();
            scene.set_time(time).unwrap();
            let pairs = || before.objects.iter().zip(&scene.inner.objects);
            assert!(pairs().all(|(old, new)| Arc::ptr_eq(&old.material, &new.material)));
            assert!(pairs().map(|(old, new)| old.shape.address() == new.shape.address()).eq([true, true, false]));
            assert!(pairs().map(|(old, new)| old.transform == new.transform).eq([true, false, true]));
            assert!(
                matches!(scene.inner.lights[..], [tsuya_scene::Light::Point { position, .. }] if position.x == time)
            );
        }
    }

    #[test]
    fn an_animation_plays_beneath_a_pose() {
        let pose = |x| [[0.0, 2.0, 0.0, x], [2.0, 0.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];
        let (mut scene, mut wanted) = (load(GLTF), load(GLTF));
        let slider = scene.objects().nth(1).unwrap();
        scene.set_pose(slider, pose(1.0)).and(scene.set_time(0.5)).and(scene.set_pose(slider, pose(2.0))).unwrap();
        scene.set_time(1.0).unwrap();
        wanted.set_time(1.0).and(wanted.set_pose(slider, pose(2.0))).unwrap();
        assert_eq!(scene.inner.objects[1].transform, wanted.inner.objects[1].transform);
    }

    #[test]
    fn a_light_moves_on_after_the_others_have_changed() {
        let (mut scene, mut unchanged) = (load(GLTF), load(GLTF));
        let ambient = crate::Light::ambient([1.0; 3]).0;
        scene.inner.lights.insert(0, ambient.clone());
        scene.set_time(1.0).and(unchanged.set_time(1.0)).unwrap();
        assert_eq!(scene.inner.lights, [ambient, unchanged.inner.lights[0].clone()]);
    }

    #[test]
    fn a_still_model_keeps_nothing_of_its_file() {
        assert!(load(&GLTF.replace("animations", "extras")).animated.is_none());
    }
}
