//! The lights that may send photons, in groups that share what is learned of where to send them.

use std::f32::consts::PI;

use glam::Vec3;
use rustc_hash::FxHashSet;
use tsuya_compile::body::BodyRow;
use tsuya_compile::light::Lamp;
use tsuya_compile::primitive::id;
use tsuya_kernel::Job;
use tsuya_kernel::medium::Beacon;
use tsuya_kernel::photon::emission::Emitter;

use super::patches::Patches;

/// A lamp is small if its radiance is this many times the picture's mean. Paths from the camera find any other well.
const SMALL: f32 = 20.0;
/// Of lamps, and again of points. Neighbours are grouped beyond that.
const MAX_GROUPS: usize = 32;
const MAX_BEACONS: usize = 4;

pub struct Source {
    /// All of one kind, each with the share of the power up to and with it.
    pub members: Vec<(Emitter, f64)>,
    /// About where a lamp or point is, or the way to a sun.
    pub position: Vec3,
    /// How far from there any of it is.
    radius: f32,
    /// Infinite for a light with no size.
    pub radiance: f32,
    power: f32,
    pub patches: Patches,
    /// Its share of all photons.
    pub chance: f32,
}

struct Member {
    emitter: Emitter,
    position: Vec3,
    radius: f32,
    power: f32,
    radiance: f32,
    /// The object and the instance of a lamp.
    owner: [u32; 2],
}

impl Source {
    fn new(members: &[Member]) -> Self {
        let (total, mut sum) = (members.iter().map(|member| f64::from(member.power)).sum::<f64>(), 0.0);
        let share = |member: &Member| {
            sum += f64::from(member.power);
            (member.emitter, sum / total)
        };
        let strongest = members.iter().max_by(|a, b| a.power.total_cmp(&b.power)).expect("a group has members");
        let offset = |member: &Member| (member.position - strongest.position) * (member.power / total as f32);
        let position = strongest.position + members.iter().map(offset).sum::<Vec3>();
        Self {
            members: members.iter().map(share).collect(),
            position,
            radius: members.iter().map(|member| member.position.distance(position) + member.radius).fold(0.0, f32::max),
            radiance: strongest.radiance,
            power: total as f32,
            patches: Patches::even(),
            chance: 0.0,
        }
    }

    /// About what it gives a `point`, toward which its photons have this `flux` per unit of the square.
    pub fn irradiance(&self, point: Vec3, flux: f32) -> f32 {
        match self.members[0].0 {
            Emitter::Sun(_) => PI * self.power,
            _ => flux / (4.0 * PI * point.distance_squared(self.position)),
        }
    }

    /// With the chance of choosing it.
    pub fn choose(&self, draw: f64) -> (Emitter, f32) {
        let index = self.members.partition_point(|member| member.1 <= draw).min(self.members.len() - 1);
        let before = index.checked_sub(1).map_or(0.0, |before| self.members[before].1);
        (self.members[index].0, (self.members[index].1 - before) as f32)
    }
}

/// For a picture with this `mean` light.
pub fn find(job: &Job, mean: f32) -> Vec<Source> {
    let (tables, lights) = (job.world.tables, &job.world.tables.lights);
    // A photon and the path that gathers it are of slightly different moments, which only a light with no size is worth.
    let least = if tables.primitives.instances.any_moves() { f32::MAX } else { SMALL * mean };
    let is_small = |member: &Member| member.radiance > least && member.power > 0.0;
    let sun = |(number, sun): (u32, &tsuya_compile::light::Sun)| {
        let power = sun.intensity.element_sum() / 3.0;
        Member {
            emitter: Emitter::Sun(number),
            position: sun.toward,
            radius: 0.0,
            owner: [0; 2],
            power,
            radiance: power / (sun.versine * (2.0 - sun.versine)),
        }
    };
    let point = |number: u32| {
        let own = &lights.points[number as usize];
        Member {
            emitter: Emitter::Point(number),
            position: own.position,
            radius: 1e-5 * own.position.length() + 1e-9,
            owner: [number, 0],
            power: own.intensity.element_sum() * PI / 3.0,
            radiance: f32::INFINITY,
        }
    };
    let (mut points, mut lamps): (Vec<Member>, Vec<Member>) =
        ((0..lights.few_points().len() as u32).map(point).collect(), Vec::new());
    for (place, row) in lights.lamps.rows.iter().enumerate() {
        if let (Lamp::POINT, number) = id::split(row.id) {
            points.push(point(number));
        } else if let radiance = tables.materials.details[row.material.index()].brightness
            && radiance > least
        {
            let (ball, power) = (lights.lamps.balls[place], lights.lamps.powers[place]);
            let (emitter, owner) =
                (Emitter::Lamp(place as u32), [tables.primitives.object(row.id, row.instance), row.instance]);
            lamps.push(Member { emitter, position: ball.truncate(), radius: ball.w, power, radiance, owner });
        }
    }
    points.retain(is_small);
    let suns = (0..).zip(&lights.suns).map(sun).filter(is_small).map(|sun| Source::new(&[sun]));
    suns.chain(groups(points)).chain(groups(lamps)).collect()
}

/// By object if there are few enough. Otherwise by the order that they come in, which is the light tree's.
fn groups(mut members: Vec<Member>) -> Vec<Source> {
    let owners: FxHashSet<[u32; 2]> = members.iter().map(|member| member.owner).collect();
    if owners.len() > MAX_GROUPS {
        return members.chunks(members.len().div_ceil(MAX_GROUPS)).map(Source::new).collect();
    }
    members.sort_by_key(|member| member.owner);
    members.chunk_by(|a, b| a.owner == b.owner).map(Source::new).collect()
}

/// The strongest small lights, in a scene with a medium for them to make glow.
pub fn beacons(job: &Job, mean: f32) -> Vec<Beacon> {
    let tables = job.world.tables;
    if !(tables.materials.bodies.any(BodyRow::SCATTERS) && mean > 0.0) {
        return Vec::new();
    }
    let mut sources = find(job, mean);
    sources.sort_by(|a, b| b.power.total_cmp(&a.power));
    sources.retain(|source| !matches!(source.members[0].0, Emitter::Sun(_)));
    let beacon = |&Source { position, radius, power, .. }: &Source| Beacon {
        position,
        radius,
        strength: power / (4.0 * PI * mean),
    };
    sources.iter().map(beacon).take(MAX_BEACONS).collect()
}
