//! What a look does to a scene file.

use std::path::Path;
use std::sync::Arc;

use tsuya_formats::Request;

use crate::provenance::Origin;
use crate::{Error, ErrorKind, FileKind, Look, Method, Projection, Quality, Scene, printable};

impl Scene {
    /// Changes what the look asks for, if it was read from the scene file `name`. A model is left as it is.
    pub(crate) fn restyled(mut self, name: &Path, Look(request): &Look) -> Result<Self, Error> {
        if self.file_kind != Some(FileKind::Scene) {
            return Ok(self);
        }
        let (look, about) = (&request.look, |remark: String| printable(format!("{}: {remark}", name.display())));
        let environment = look.environment.as_deref().map(tsuya_formats::load_picture).transpose();
        let environment = environment.map_err(Error::input)?.map(|picture| Arc::new(picture.image));
        let has_floor = self.inner.background.floor.is_some();
        let has_changed = look
            .restyle((&mut self.inner, &mut self.camera.0, &mut self.settings.inner), environment)
            .map_err(|problem| Error::new(ErrorKind::Invalid, about(problem)))?;
        if has_changed {
            self.origin = Origin::default();
        }
        self.files.extend(look.environment.clone());
        let idle = self.idle_flags(request, has_floor).join(", ");
        let remark = format!("these flags change nothing in this scene file, so set its keys instead: {idle}");
        self.warnings.extend((!idle.is_empty()).then(|| about(remark)));
        Ok(self)
    }

    fn idle_flags(&self, Request { model, look, camera, .. }: &Request, has_floor: bool) -> Vec<String> {
        let is_traced = self.settings.method() == Method::Path;
        let flags = [
            ("--quality", look.quality != Quality::default()),
            ("--zoom", look.zoom.is_some() && self.camera.projection() == Projection::Equirectangular),
            ("--camera", camera.is_some()),
            ("--up", look.up.is_some() && look.angles.is_none()),
            ("--no-floor", look.no_floor && !has_floor),
            ("--occlusion", look.occlusion && is_traced),
            ("--outlines", look.outlines && is_traced),
            ("--no-shadows", look.no_shadows && is_traced),
            ("--normalize", model.normalize),
            ("--radius", model.radius.is_some()),
            ("--smooth", model.smooth == Some(true)),
            ("--flat", model.smooth == Some(false)),
            ("--time", model.time.is_some()),
            ("--shutter", model.shutter.is_some()),
            ("--animation", model.animation.is_some()),
            ("--variant", model.variant.is_some()),
            ("--frame", model.frame.is_some()),
            ("--style", model.style.is_some()),
            ("--trajectory", model.trajectory.is_some()),
            ("--water", model.water),
            ("--atom-types", model.atom_types.is_some()),
        ];
        let mut flags = Vec::from_iter(flags.into_iter().filter(|own| own.1).map(|own| own.0.to_owned()));
        flags.extend(model.figure.entries().map(|(key, _)| key.flag()));
        flags.dedup();
        flags
    }
}
