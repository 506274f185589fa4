//! From the kernel's events, in lanes, to the steps of the watched paths.

use glam::Vec3;
use tsuya_compile::Tables;
use tsuya_compile::light::Lamp;
use tsuya_compile::material::{Handle, Kind};
use tsuya_compile::primitive::id;
use tsuya_kernel::bsdf::phong::Reflection;
use tsuya_kernel::inputs::Inputs;
use tsuya_kernel::integrator::{Emitter, Event};
use tsuya_kernel::photon::emission;
use tsuya_lanes::simd::*;
use tsuya_lanes::*;

use super::record::{self, End, Gift, Hit, Source, Step, Terms};
use super::{Log, Observer, Watched};

impl Observer {
    /// `waiting` is the length of the shadow queue.
    pub fn note<S: Simd>(&self, tables: &Tables, (slots, mask): (Uint<S>, Mask<S>), event: Event<S>, waiting: usize) {
        for watched in self.watched(&slots, mask.to_bitmask()) {
            self.log().note(tables, watched, &event, waiting);
        }
    }
}

impl Log {
    fn note<S: Simd>(&mut self, tables: &Tables, watched: Watched, event: &Event<S>, waiting: usize) {
        let lane = watched.lane;
        match *event {
            Event::Hit(inputs, normal) => {
                let (direction, hit) = (-inputs.surface.view.lane(lane), hit(tables, inputs, normal.lane(lane), lane));
                self.begin(watched, direction, Some(hit));
            }
            Event::Miss(direction) => self.begin(watched, direction.lane(lane), None),
            Event::InMedium(direction, point, entries) => {
                let (object, point) = (tables.materials.bodies.object(entries[lane]), point.lane(lane));
                let hit = Hit { object, kind: Kind::Medium, point, normal: Vec3::ZERO, front: true, look: None };
                self.begin(watched, direction.lane(lane), Some(hit));
            }
            Event::Glow(light) => self.glows.push((watched.sample, Source::Medium, light.lane(lane))),
            Event::Splats(light) => self.glows.push((watched.sample, Source::Splats, light.lane(lane))),
            Event::Light(emitter, light) if light.lane(lane).element_sum() != 0.0 => {
                let gift = Gift::new(self.source(tables, watched, emitter), light.lane(lane));
                self.step(watched).gifts.push(gift);
            }
            Event::Light(..) => {}
            Event::Caustic(codes, light) => {
                let source = match emission::Emitter::from_code(codes[lane]) {
                    emission::Emitter::Sun(number) => Source::Sun(number as usize),
                    emission::Emitter::Point(number) => Source::Point(number as usize),
                    emission::Emitter::Lamp(place) => lamp(tables, place),
                };
                self.step(watched).gifts.push(Gift { is_caustic: true, ..Gift::new(source, light.lane(lane)) });
            }
            Event::Look(phong) => {
                let look = (phong.diffuse.lane(lane), phong.specular.lane(lane), phong.shininess[lane]);
                self.step(watched).hit.iter_mut().for_each(|hit| hit.look = Some(look));
            }
            Event::LightSample { emitter, sample, light, tested, terms: reflection } => {
                let (offered, intensity) = (light.lane(lane), sample.intensity.lane(lane));
                let gift = Gift {
                    source: self.source(tables, watched, emitter),
                    offered,
                    arrived: if tested.is_some() { Vec3::ZERO } else { offered },
                    aim: Some((sample.direction.lane(lane), sample.reach[lane])),
                    blocker: None,
                    is_caustic: false,
                    terms: reflection.map(|(parts, share)| terms(parts, share.lane(lane), intensity, lane)),
                };
                self.offer(
                    watched,
                    gift,
                    waiting,
                    tested.map_or(0, |tested| (tested & light.is_nonzero()).to_bitmask()),
                );
            }
            Event::Passes { weight, throughput } => {
                self.scatter(watched, record::Event::Passes, [weight.lane(lane), throughput.lane(lane)], true);
            }
            Event::Scatters { sample, throughput, through, trapped, alive } => {
                let kind = self.step(watched).hit.as_ref().map(|hit| hit.kind);
                let event = match (sample.pdf[lane] == 0.0, through.lane(lane)) {
                    _ if kind == Some(Kind::Medium) => record::Event::InMedium,
                    (true, true) => record::Event::Refracts,
                    (true, false) if trapped.lane(lane) => record::Event::TotallyReflects,
                    (true, false) => record::Event::Reflects,
                    (false, true) => record::Event::Transmits,
                    _ if kind == Some(Kind::Diffuse) => record::Event::Diffuse,
                    _ => record::Event::Scatters,
                };
                self.scatter(watched, event, [sample.weight.lane(lane), throughput.lane(lane)], alive.lane(lane));
            }
        }
    }

    fn begin(&mut self, watched: Watched, direction: Vec3, hit: Option<Hit>) {
        let glows = self.glows.extract_if(.., |glow| glow.0 == watched.sample).filter(|glow| glow.2 != Vec3::ZERO);
        let gifts = glows.map(|(_, source, light)| Gift::new(source, light)).collect();
        self.paths[watched.sample].steps.push(Step { direction, hit, gifts, ..Step::default() });
    }

    /// The latest.
    fn step(&mut self, watched: Watched) -> &mut Step {
        self.paths[watched.sample].steps.last_mut().expect("a hit or a miss comes first")
    }

    fn source<S: Simd>(&mut self, tables: &Tables, watched: Watched, emitter: Emitter<S>) -> Source {
        match emitter {
            Emitter::Background => Source::Background,
            Emitter::Ambient => Source::Ambient,
            Emitter::Surface => Source::Object(self.step(watched).hit.as_ref().map_or(0, |hit| hit.object)),
            Emitter::Sun(numbers) => Source::Sun(numbers[watched.lane] as usize),
            Emitter::Point(numbers) => Source::Point(numbers[watched.lane] as usize),
            Emitter::Lamp(places) => lamp(tables, places[watched.lane]),
        }
    }

    /// A gift that is about to be queued, with the lanes of `queued`, behind `waiting` others.
    fn offer(&mut self, watched: Watched, mut gift: Gift, waiting: usize, queued: u32) {
        let steps = &self.paths[watched.sample].steps;
        if queued >> watched.lane & 1 == 1 {
            let place = waiting + set_bits(queued).take_while(|&lane| lane < watched.lane).count();
            self.waiting.push((place, [watched.sample, steps.len() - 1, steps[steps.len() - 1].gifts.len()]));
        } else if gift.offered != Vec3::ZERO && gift.arrived == Vec3::ZERO {
            gift.blocker = Some((0, 0.0));
        }
        self.step(watched).gifts.push(gift);
    }

    fn scatter(&mut self, watched: Watched, event: record::Event, [factor, weight]: [Vec3; 2], is_alive: bool) {
        let (step, lost_roulette) = (self.step(watched), factor != Vec3::ZERO && weight == Vec3::ZERO);
        step.event = Some((event, factor, weight));
        step.end = (!is_alive).then_some(if lost_roulette { End::Roulette } else { End::Absorbed });
    }
}

fn lamp(tables: &Tables, place: u32) -> Source {
    let row = tables.lights.lamps.rows[place as usize];
    match id::split(row.id) {
        (Lamp::POINT, point) => Source::Point(point as usize),
        _ => Source::Object(tables.primitives.object(row.id, row.instance)),
    }
}

fn hit<S: Simd>(tables: &Tables, Inputs { surface, handles, .. }: &Inputs<S>, normal: Vec3, lane: usize) -> Hit {
    Hit {
        object: tables.primitives.object(surface.id[lane], surface.instance[lane]),
        kind: Kind::ALL[(handles[lane] >> Handle::KIND_SHIFT) as usize],
        point: surface.contact.point.lane(lane),
        normal,
        front: surface.contact.front.lane(lane),
        look: None,
    }
}

fn terms<S: Simd>(parts: &Reflection<S>, share: Vec3, intensity: Vec3, lane: usize) -> Terms {
    Terms {
        intensity,
        cosine: parts.cosine[lane],
        mirrored: parts.mirrored.lane(lane),
        alignment: parts.alignment[lane],
        diffuse: share * intensity * parts.diffuse.lane(lane),
        specular: share * intensity * parts.specular.lane(lane),
    }
}
