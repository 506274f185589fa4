//! The default look for a scene that is built in code.

use std::sync::Arc;

use glam::Mat3;
use tsuya_formats::Request;
use tsuya_look::{Stage, Subject, UNPAINTED};

use crate::provenance::{self, Origin, Staging};
use crate::{Camera, Error, ErrorKind, Look, Material, Scene, Settings};

impl Scene {
    /// Shows the objects as a model's file would be shown: it replaces the camera, the background and the settings.
    ///
    /// The scene's lights count as the model's own, so they are scaled to suit the studio, or dropped under
    /// [`Lighting::Studio`](crate::Lighting::Studio). Objects and lights are turned if the look names another axis as
    /// up. What a look says about reading a file, such as a time or a molecule's style, has no effect. Objects that are
    /// added later are not framed. After an error the scene is as it was.
    ///
    /// ```
    /// use tsuya::{Camera, Look, Material, Mesh, Renderer, Scene, Shape};
    ///
    /// let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    /// let mesh = Mesh::new(corners, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]);
    /// let mut scene = Scene::new(Camera::look_at([0.0, 0.0, 1.0], [0.0; 3]));
    /// scene.add(Shape::mesh(mesh), Material::unpainted());
    /// scene.apply_look(&Look::default().with_size(64, 64).with_view(30.0, 20.0))?;
    ///
    /// let image = Renderer::new(&scene, scene.settings())?.render(scene.camera())?;
    /// assert_eq!(image.size(), [64, 64]);
    /// # Ok::<(), tsuya::Error>(())
    /// ```
    pub fn apply_look(&mut self, look: &Look) -> Result<(), Error> {
        let limits = crate::Limits(look.0.model.limits);
        let (look, unusable) = (&look.0.look, |problem| Error::new(ErrorKind::Invalid, problem));
        let mut scene = tsuya_scene::Scene { background: Default::default(), ..self.inner.clone() };
        scene.validate().map_err(Error::invalid)?;
        let subject = Subject { scene: &scene, camera: None, upright: Mat3::IDENTITY, has_no_up: false };
        let stage =
            Stage::new(&subject, look).map_err(|problem| unusable(format!("the scene can't be shown: {problem}")))?;
        let environment = look.environment.as_deref().map(tsuya_formats::load_picture).transpose();
        let environment = environment.map_err(Error::input)?;

        let request = Request { look: look.clone(), ..Request::default() };
        let mut staging = Staging::new(&request, &stage.camera, &stage.settings);
        staging.given = Some(provenance::digest(&scene));
        stage.apply(&mut scene, environment.map(|picture| Arc::new(picture.image)));
        self.edits.restage(self.inner.lights.len(), scene.lights.len());
        *self.edit() = scene;
        self.origin = Origin { files: look.environment.iter().cloned().collect(), look: Some(staging) };
        (self.camera, self.settings) =
            (Camera(stage.camera.clone()), Settings::of(stage.settings.clone()).with_limits(limits));
        self.upright = stage.upright * self.upright;
        self.files.extend(look.environment.clone());
        self.warnings.extend(stage.warnings.iter().map(|remark| format!("the scene: {remark}")));
        self.animated.iter_mut().for_each(|animated| animated.restage(stage.clone()));
        Ok(())
    }
}

impl Material {
    /// What the default look gives to a model that has no material of its own: a satin slate blue. The colours of a
    /// mesh or of particles take the place of the blue. [`Scene::apply_look`] has an example.
    pub fn unpainted() -> Self {
        Self(UNPAINTED.clone(), Default::default())
    }
}
