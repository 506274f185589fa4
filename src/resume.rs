//! Going on from a checkpoint.

use std::ops::ControlFlow;
use std::path::Path;

use tsuya_film::Layer;
use tsuya_film::checkpoint::{Header, Likeness, spot_check};

use crate::film::{refusal, remark};
use crate::{Camera, Error, Film, Renderer};

impl Renderer {
    /// The film in a checkpoint, if that is of this scene, camera and settings. Its sample count, level of noise,
    /// exposure and curves become this renderer's, but denoising, tone mapping and adaptive sampling must stay on or off.
    pub fn resume(&self, camera: &Camera, checkpoint: impl AsRef<Path>) -> Result<Film, Error> {
        self.take_up(self.start(camera)?, checkpoint.as_ref())
    }

    fn take_up(&self, mut fresh: Film, path: &Path) -> Result<Film, Error> {
        let Film { mut inner, mut header, .. } = Film::load(path)?;
        let foreign = |difference: String| refusal(path, format!("is from another render: {difference}"));
        header.share_anchor(&fresh.header);
        let is_reframed = fresh.header.keep_framing(&header);
        if header.subject.both_leave_to_look(&fresh.header.subject, "shadow_fade") {
            fresh.header.development.shadow_fade = header.development.shadow_fade;
        }
        // A transparent film has the backdrop's layer for unlit materials' sake, and can do without.
        if header.development.transparent && inner.layout().layers.iter().all(|&layer| layer == Layer::Imbalance) {
            let mut layout = fresh.inner.layout().clone();
            layout.layers.retain(|&layer| layer != Layer::Backdrop);
            if fresh.header.development.backdrop.is_some() && layout.layers == inner.layout().layers {
                fresh.inner = tsuya_film::Film::new(layout).map_err(|error| refusal(path, error.to_string()))?;
                fresh.header.development.spares_backdrop = false;
            }
        }
        let (own @ [shard, count], wanted) = (inner.layout().shard, fresh.inner.layout().shard);
        if let Some(difference) = header.difference(inner.layout(), (&fresh.header, fresh.inner.layout())) {
            return Err(foreign(difference));
        } else if own != wanted {
            return Err(foreign(format!("it holds shard {shard}/{count}, not {}/{}", wanted[0], wanted[1])));
        } else if header.subject.likeness(&fresh.header.subject) == Likeness::Unknown
            && self.shows_another_scene(&mut inner, &header, &mut fresh)?
        {
            return Err(foreign(header.subject.refusal(&fresh.header.subject)));
        }
        let mut film = Film { inner, ..fresh };
        let framing =
            is_reframed.then(|| "the default look frames the model otherwise now; it keeps its camera".into());
        let surplus = (film.samples() > film.header.samples)
            .then(|| format!("it has {} samples already, and keeps them", film.samples()));
        let tables = &self.backends.tables;
        let lacks_caustics = header.subject.scene.is_none()
            && tsuya_cpu::may_send_photons(tables, &self.settings.inner)
            && (!tables.lights.points.is_empty() || tables.lights.suns.iter().any(|sun| sun.versine == 0.0));
        let caustics = (lacks_caustics && film.samples() < film.header.samples)
            .then(|| "its samples lack any caustics of points and suns, which only the new ones have: start again to get them whole".into());
        let remarks = header
            .remarks(&film.header, film.inner.counts().any(|own| own.samples < film.header.samples))
            .chain(framing)
            .chain(surplus)
            .chain(caustics);
        film.warnings.extend(remarks.map(|text| remark(path, text)));
        Ok(film)
    }

    /// Renders some of the tiles of `stored` again, into `probe`.
    fn shows_another_scene(
        &self,
        stored: &mut tsuya_film::Film,
        header: &Header,
        probe: &mut Film,
    ) -> Result<bool, Error> {
        let (goal, view) = (spot_check::prepare(&mut probe.inner, stored), probe.view());
        let is_relit = header.subject.studio.zip(probe.header.subject.studio).is_some_and(|(old, new)| old != new);
        // Its noise must be like that of the stored samples, which were traced with neither.
        let settings = &tsuya_scene::Settings {
            guiding: false,
            caustics: false,
            is_as_in_format_1: true,
            ..self.settings.inner.clone()
        };
        loop {
            let backend = self.backends.current(&self.settings);
            let render = || backend.picture(settings, view)(&mut probe.inner, &goal, &|_| ControlFlow::Continue(()));
            match self.backends.pool.install(render) {
                Ok(_) => return Ok(spot_check::differs(&mut probe.inner, stored, is_relit)),
                Err(fault) => self.backends.give_up_gpu(fault, &self.settings)?,
            }
        }
    }
}
