//! Makes the photon map for a run of samples.

use glam::Vec3;
use tsuya_bvh::WAVE;
use tsuya_compile::light::Lamp;
use tsuya_compile::primitive::id;
use tsuya_kernel::photon::emission::Emitter;
use tsuya_kernel::photon::{Lattice, Photon, PhotonMap};

use super::volley::Shot;
use super::{Plan, importance, site, sort};
use crate::context::Context;
use crate::prepass::{Crew, Landing};

impl Plan {
    /// The map with this `number`. Cells shrink from one to the next, slowly enough that both noise and bias vanish.
    pub fn map(&self, crew: &Crew, context: &Context, number: u32) -> Option<PhotonMap> {
        let (lights, mut random) =
            (&context.tables().lights, fastrand::Rng::with_seed(context.job.settings.seed ^ u64::from(number) << 32));
        let shrinking = ((number + 1) as f32).powf(-1.0 / 6.0);
        let lattice = Lattice {
            unit: random.f32().exp2(),
            offset: Vec3::new(random.f32(), random.f32(), random.f32()),
            moments: if self.lattice.moments > 1.0 { (self.lattice.moments / shrinking).round() } else { 1.0 },
            ..self.lattice.scaled(shrinking)
        };
        let waves = self.volley(number).shoot(crew, context, &|Shot { source, starts, landings }| {
            let unique = if self.sources[source].radiance.is_infinite() { Photon::UNIQUE } else { 0 };
            let step = landings.len().div_ceil(2 * WAVE).max(1);
            let landings: Vec<Landing> = landings.into_iter().skip(number as usize % step).step_by(step).collect();
            let cells = importance::cells(crew.level, &lattice, &Vec::from_iter(landings.iter().map(site)));
            let photon = |(landing, (key, _)): (&Landing, (u32, f32))| Photon {
                flux: landing.flux * step as f32,
                key,
                direction: Photon::pack(landing.direction),
                normal: Photon::pack(landing.normal),
                segments: landing.segments | unique,
                emitter: starts[landing.slot].emitter.code(),
            };
            sort::Dealt::new(landings.iter().zip(cells).map(photon).collect())
        })?;
        let (photons, cells) = sort::into_cells(waves, &mut random);
        let (mut lamps, mut suns) = (vec![0; lights.lamps.rows.len() + 1], vec![0; lights.suns.len()]);
        for &(emitter, _) in self.sources.iter().flat_map(|source| &source.members) {
            match emitter {
                Emitter::Sun(number) => suns[number as usize] = 1,
                Emitter::Lamp(place) => lamps[place as usize] = 1,
                Emitter::Point(_) => {}
            }
        }
        lights
            .lamps
            .rows
            .iter()
            .zip(&mut lamps)
            .for_each(|(row, carried)| *carried |= u32::from(id::split(row.id).0 == Lamp::POINT));
        Some(PhotonMap { lattice, cells, photons, lamps, suns, has_blurred: self.blurred })
    }
}
