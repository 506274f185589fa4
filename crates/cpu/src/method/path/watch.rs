//! What the shading stage tells an observer.

use tsuya_compile::light::Lamp;
use tsuya_compile::material::Kind;
use tsuya_compile::primitive::id;

use super::Bounce;
use crate::lanes::*;
use crate::light::{Arrival, Receiver, lamp};
use crate::material::Scattered;
use crate::observer::record::{Event, Gift, Source};
use crate::observer::{Observer, is_set};
use crate::random::Random;

impl Bounce<'_> {
    /// `source` counts as in [`crate::light::sources`].
    #[inline(never)]
    pub(super) fn watch_light<S: Simd>(
        &self,
        observer: &Observer,
        (source, receiver, random): (usize, &Receiver<S>, &Random<S>),
        (slots, arrival): (Uint<S>, &Arrival<S>),
        light: Vector<S>,
        arrives: Mask<S>,
    ) {
        let (tables, lights) = (&self.job.world.tables, &self.job.world.tables.lights);
        for watched in observer.watched(slots, receiver.mask & light.is_nonzero()) {
            let source = match source.checked_sub(lights.suns.len()) {
                None => Source::Sun(source),
                Some(point) if point < lights.few_points().len() => Source::Point(point),
                Some(next) if next > lights.few_points().len() || lights.lamps.rows.is_empty() => Source::Background,
                Some(_) => {
                    let row = lights.lamps.rows
                        [lamp::choose(slots.token(), &lights.lamps, receiver, random).0[watched.lane] as usize];
                    match id::split(row.id) {
                        (Lamp::POINT, point) => Source::Point(point as usize),
                        _ => Source::Object(tables.primitives.object(row.id, row.instance)),
                    }
                }
            };
            let aim = Some((arrival.direction.lane(watched.lane), arrival.reach[watched.lane]));
            let gift = Gift {
                source,
                offered: light.lane(watched.lane),
                arrived: glam::Vec3::ZERO,
                aim,
                blocker: None,
                terms: None,
            };
            observer.log().offer(watched, gift, self.gathered.next_places(light, receiver.mask & arrives));
        }
    }
}

/// The masks are of the paths that go through the surface, that can't, and that live on.
#[inline(never)]
pub(super) fn scatter<S: Simd>(
    observer: &Observer,
    (slots, mask): (Uint<S>, Mask<S>),
    scattered: &Scattered<S>,
    weight: Vector<S>,
    masks: [Mask<S>; 3],
) {
    for watched in observer.watched(slots, mask) {
        let (mut log, lane) = (observer.log(), watched.lane);
        let [through, trapped, alive] = masks.map(|mask| is_set(mask, lane));
        let event = match (scattered.density[lane] == 0.0, through) {
            (true, true) => Event::Refracts,
            (true, false) if trapped => Event::TotallyReflects,
            (true, false) => Event::Reflects,
            (false, true) => Event::Transmits,
            _ if log.step(watched).hit.as_ref().is_some_and(|hit| hit.kind == Kind::Diffuse) => Event::Diffuse,
            _ => Event::Scatters,
        };
        log.scatter(watched, event, [scattered.weight.lane(lane), weight.lane(lane)], alive);
    }
}
