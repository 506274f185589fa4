//! A look on a scene that has its own: only what the user asked for is changed.

use std::sync::Arc;

use glam::Vec3;
use tsuya_scene::color::from_hexadecimal;
use tsuya_scene::{Camera, Color, Environment, Image, Method, Named, Projection, Scene, Settings, Sky, Studio};

use crate::framing::turn;
use crate::{Axis, BACKDROP, Lighting, Look, uncolor};

impl Axis {
    /// The one that is nearest to a direction.
    pub fn nearest(direction: Vec3) -> Self {
        let height = |axis: &Self| (axis.upright() * direction).y;
        Self::ALL.iter().copied().max_by(|one, other| height(one).total_cmp(&height(other))).unwrap_or(Self::Y)
    }
}

/// Moves a camera around the point that it looks at, to so many degrees to the right of the front and above it.
pub fn aimed(camera: &Camera, angles: [f32; 2], up: Axis) -> Camera {
    let (level, turn) = (up.upright().transpose(), turn(angles));
    let up = level * if turn.y_axis.y > 1e-3 { Vec3::Y } else { turn.y_axis } + 0.0;
    Camera { from: camera.at + level * turn.z_axis * camera.from.distance(camera.at), up, ..camera.clone() }
}

impl Look {
    /// A failure is a clause. `environment` is the image that the look names. Tells whether the scene itself changed.
    pub fn restyle(
        &self,
        (scene, camera, settings): (&mut Scene, &mut Camera, &mut Settings),
        environment: Option<Arc<Image>>,
    ) -> Result<bool, String> {
        // The size is not the look's business here.
        Self { size: None, ..self.clone() }.validate().map_err(|invalid| invalid.to_string())?;
        self.move_camera(camera);
        camera.validate().map_err(|invalid| invalid.within("the camera").to_string())?;
        if self.method == Method::Phong {
            settings.method = Method::Phong;
        }
        settings.outlines |= self.outlines;
        settings.wireframe |= self.wireframe;
        settings.shadows &= !self.no_shadows;
        if self.occlusion && settings.occlusion.is_none() {
            let size = scene.bounds().map_or(f32::MAX, |[min, max]| min.distance(max));
            // A scene's ground may be far larger than what is in view.
            settings.occlusion = Some(0.15 * size.min(camera.from.distance(camera.at)).max(1e-9));
        }
        scene.clip = self
            .clip
            .map(|cut| cut.within(scene, self.up.unwrap_or(Axis::nearest(camera.up)).upright()))
            .or(scene.clip);
        Ok(self.relight(scene, camera, environment) | self.repaint(scene) | self.clip.is_some())
    }

    fn move_camera(&self, camera: &mut Camera) {
        if let Some(angles) = self.angles {
            *camera = aimed(camera, angles, self.up.unwrap_or(Axis::nearest(camera.up)));
        }
        if let Some(distance) = self.distance {
            let old = camera.from.distance(camera.at);
            camera.from = camera.at + (camera.from - camera.at) * (distance / old);
            camera.focus = camera.focus.map(|focus| (focus + distance - old).max(0.01 * distance));
        }
        if let Some(fov) = self.fov {
            (camera.fov, camera.height) = (fov, None);
            if camera.projection != Projection::Fisheye {
                camera.projection = Projection::Perspective;
            }
        }
        if self.orthographic {
            (camera.projection, camera.distortion) = (Projection::Orthographic, Vec::new());
            camera.fov = if camera.fov < 180.0 { camera.fov } else { 90.0 };
        }
        match (self.zoom, &mut camera.height) {
            (None, _) => {}
            (Some(zoom), Some(height)) => *height /= zoom,
            (Some(zoom), None) if camera.projection == Projection::Fisheye => camera.fov /= zoom,
            (Some(zoom), None) => camera.fov = 2.0 * ((camera.fov / 2.0).to_radians().tan() / zoom).atan().to_degrees(),
        }
    }

    fn relight(&self, scene: &mut Scene, camera: &Camera, environment: Option<Arc<Image>>) -> bool {
        let (background, is_studio) =
            (&mut scene.background, self.lighting == Lighting::Studio || self.studio.is_some());
        let has_changed = is_studio || environment.is_some() || self.backdrop.is_some() || self.transparent;
        if is_studio {
            // The studio is tilted as the camera's up is, unless it stands on a floor.
            let tilt = Studio::tilt(camera.up, camera.axes()[0].as_vec3()).filter(|_| background.floor.is_none());
            let level = tilt.unwrap_or_default().transpose();
            let (back, style) = (level * (camera.from - camera.at), self.studio.unwrap_or_default());
            background.sky = Sky::Studio { style, intensity: Color::ONE, rotation: back.x.atan2(back.z).to_degrees() };
            background.backdrop.get_or_insert(from_hexadecimal(BACKDROP));
            scene.lights.clear();
        }
        if let Some(image) = environment {
            background.sky = Sky::Image(Environment::new(image));
        }
        if self.transparent || self.backdrop.is_some() {
            (background.transparent, background.backdrop) = (self.transparent, self.backdrop);
        }
        has_changed
            | background.floor.take_if(|_| self.no_floor).is_some()
            | background.depth_cue.take_if(|_| self.no_depth_cue).is_some()
    }

    /// Lamps stay, or the scene might be left in the dark.
    fn repaint(&self, scene: &mut Scene) -> bool {
        let Some(finish) = self.finish() else { return false };
        let size = scene.bounds().map_or(1.0, |[min, max]| min.distance(max));
        let material = Arc::new(finish.material(self.color, size));
        let mut painted: Vec<_> = scene.objects.iter_mut().filter(|own| own.material.emission.is_zero()).collect();
        painted.iter_mut().for_each(|object| object.material = material.clone());
        if self.uncolors() {
            uncolor(painted.into_iter().map(|object| &mut object.shape));
        }
        true
    }
}
