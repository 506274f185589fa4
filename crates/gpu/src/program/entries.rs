//! The recorded stages. Each takes one path from its queue, through the kernel's steps, into the next queue.

use tsuya_compile::View;
use tsuya_compile::material::{Detail, Kind};
use tsuya_compile::primitive::id;
use tsuya_film::{Layout, Pass};
use tsuya_kernel::Job;
use tsuya_kernel::camera::{self, Placement};
use tsuya_kernel::integrator::path::{self, Needs, PathState};
use tsuya_kernel::integrator::{Sink, Sum, backdrop, crossing, outlines, passes, phong};
use tsuya_kernel::ray::{FAR, Ray, Traced};
use tsuya_kernel::surface::{self, Surface};
use tsuya_lanes::record::{Group, Recorder, Wgsl};
use tsuya_lanes::*;
use tsuya_scene::Method;

use super::rays::{follow, look, traced_of};
use super::thread::{HIT, Thread, field_of};
use super::{Stage, Threads};

pub struct Entries<'a> {
    pub recorder: Recorder,
    pub job: &'a Job<'a>,
    pub text: &'a mut String,
}

/// The first surface with alpha enough, and how far the ray came before its last origin.
fn look_for_passes(job: &Job, ray: Ray<Recorder>) -> (Traced<Recorder>, Float<Recorder>) {
    let mut travelled = float(ray.left.lanes(), 0.0);
    let traced = look(job, ray, &mut travelled, |crossing, travelled| {
        let onward = crossing::skip_faint(job, crossing)?;
        *travelled += only(crossing.traced.hit.distance, onward.mask);
        Some(onward)
    });
    (traced, travelled)
}

impl Entries<'_> {
    fn thread(&self, slot: Uint<Recorder>) -> Thread {
        Thread {
            slot,
            needs: Needs::new(self.job.world.tables),
            defers_shadows: self.job.settings.method == Method::Path,
        }
    }

    /// `slot` is WGSL for a thread's slot, or for ID_NONE if it has none.
    fn entry(
        &mut self,
        (name, threads): (&str, Threads),
        slot: &str,
        body: impl FnOnce(Recorder, &Job, &mut Thread),
    ) -> Stage {
        let signature =
            format!("@compute @workgroup_size(GROUP_SIZE)\nfn {name}(@builtin(global_invocation_id) thread: vec3u)");
        let (recorder, job) = (self.recorder, self.job);
        let text = recorder.function(&signature, || {
            let mut thread = self.thread(recorder.read(slot.to_owned(), &[]));
            recorder.statement(thread.slot.eq(id::NONE), "return", &[]);
            body(recorder, job, &mut thread);
            recorder.statement(thread.always() & thread.defers_shadows, "queue_shadows($0)", &[thread.slot.node()]);
        });
        *self.text += &text;
        (name.to_owned(), threads)
    }

    fn for_samples(&mut self, name: &str, body: impl FnOnce(Recorder, &Job, &mut Thread)) -> Stage {
        self.entry((name, Threads::Paths), "sample_slot(thread.x)", body)
    }

    /// For `pool.wgsl`.
    pub fn pooled_offset(&mut self) {
        let text = self.recorder.function("fn pooled_offset(slot: u32) -> vec4u", || {
            let slot = self.recorder.expression("slot", &[]);
            let (x, y) = camera::pooled_offset(self.job, self.thread(slot).place(slot));
            self.recorder.give_back(Group::new([x, y, x, y].map(Float::to_bits)));
        });
        *self.text += &text;
    }

    /// The passes that come from one pinhole ray through each pixel's centre.
    pub fn centers(&mut self, layout: &Layout) -> Stage {
        self.entry(("centers", Threads::Pixels), "center_slot(thread.x)", |recorder, job, thread| {
            let ray = camera::ray(job, &job.view.pinhole(), thread.place(thread.slot), Placement::CenterFirst);
            let (traced, travelled) = look_for_passes(job, ray);
            let set = |pass: Pass, values: &[Float<Recorder>]| {
                for (plane, value) in layout.plane_of_pass(pass).into_iter().flat_map(|first| first..).zip(values) {
                    let text = format!("set_pass(thread.x, {plane}u, $0)");
                    recorder.statement(thread.always(), text, &[value.to_bits().node()]);
                }
            };
            let ([distance, z], id) = (passes::depths(job, &traced, travelled), passes::id(job, &traced));
            for (pass, value) in [(Pass::Distance, distance), (Pass::Z, z), (Pass::Id, id), (Pass::Object, id)] {
                set(pass, &[value]);
            }
            set(Pass::Position, &passes::position(&traced));
            if layout.passes.contains(&Pass::SurfaceNormal) || layout.passes.contains(&Pass::CameraNormal) {
                let [in_world, in_camera] = passes::normals(recorder, job, &traced);
                set(Pass::SurfaceNormal, &in_world);
                set(Pass::CameraNormal, &in_camera);
            }
            if layout.passes.contains(&Pass::Uv) {
                let (u, v) = surface::uv(recorder, &job.world.tables.primitives, &traced);
                set(Pass::Uv, &[u, v]);
            }
        })
    }

    /// The passes that are means over the same samples as the colour.
    pub fn means(&mut self) -> Stage {
        self.for_samples("means", |recorder, job, thread| {
            let ray = camera::ray(job, &job.view, thread.place(thread.slot), passes::placement(job));
            let (normal, albedo) = passes::filtered(recorder, job.world.tables, &look_for_passes(job, ray).0);
            for (sum, value) in [(Sum::Normal, normal), (Sum::Albedo, albedo)] {
                thread.store(field_of(sum), Group::of_floats(value, float(recorder, 0.0)), thread.always());
            }
        })
    }

    /// Leaves 1 in place of the hit of each sample that lies in a line.
    pub fn outlines(&mut self) -> Stage {
        self.for_samples("outlines", |recorder, job, thread| {
            let ray = |principal| {
                camera::ray(job, &View { principal, ..job.view }, thread.place(thread.slot), Placement::CenterFirst)
            };
            let (rays, zero) = (outlines::principal_points(job).map(ray), float(recorder, 0.0));
            // A loop, so that the shader has one copy of the tracing.
            let mut state = (uint(recorder, 0), zero, (zero, zero, zero, zero));
            recorder.repeat(&mut state, thread.always(), |(side, first, others), _| {
                let ray = (0..).zip(rays).fold(rays[0], |chosen, (number, ray)| side.eq(number).select(ray, chosen));
                let (traced, travelled) = look_for_passes(job, ray);
                let depth = only(camera::distance(&job.view, &traced, travelled), traced.hit.found());
                (*side, *first, *others) = (*side + 1, others.0, (others.1, others.2, others.3, depth));
                side.lt(rays.len() as u32)
            });
            let (_, center, (left, right, up, down)) = state;
            let inked = outlines::is_inked(job, [center, left, right, up, down]);
            thread.store(HIT, Group::new([inked.select(uint(recorder, 1), uint(recorder, 0)); 4]), thread.always());
        })
    }

    pub fn cast_rays(&mut self) -> Stage {
        self.for_samples("cast_rays", |recorder, job, thread| {
            thread.clear_sums(job.keeps_backdrop());
            recorder.statement(thread.load(HIT).words()[0].ne(0) & job.settings.outlines, "return", &[]);
            let ray = camera::ray(job, &job.view, thread.place(thread.slot), Placement::CenterFirst);
            look(job, ray, &mut Vector::one(recorder), |crossing, throughput| {
                phong::cast(job, thread, crossing, (thread.slot, throughput), &mut Surface::blank(recorder))
            });
        })
    }

    pub fn generate(&mut self) -> Stage {
        self.for_samples("generate", |recorder, job, thread| {
            thread.clear_sums(job.keeps_backdrop());
            let ray = camera::ray(job, &job.view, thread.place(thread.slot), path::placement(job));
            let (tables, mut state) = (job.world.tables, PathState::at_camera(job.world.tables, thread.slot));
            if let Some(outside) = job.outside {
                let way = path::approach(tables, outside, &ray);
                let (mut carried, never) = ((state.bodies, way.1), Mask::splat(recorder, false));
                follow(job, way, never, &mut carried, |crossing, carried| {
                    path::locate((tables, tsuya_compile::material::Detail::ENCLOSES), crossing, carried)
                });
                state.bodies = carried.0;
            }
            thread.queue(&ray, &state, 0, thread.always());
        })
    }

    /// Takes a path to the hit where it stays, and into the queue for that kind of material.
    pub fn intersect(&mut self) -> Stage {
        self.entry(("intersect", Threads::Paths), "queued_slot(path_queue(0u), thread.x)", |recorder, job, thread| {
            let (ray, mut carried) = (thread.load_ray(), (thread.load_state(), uint(recorder, 0)));
            let from_camera = carried.0.depth().eq(1);
            let step = |crossing: &_, carried: &mut _| path::cross(job, thread, crossing, carried);
            let traced = follow(job, (ray, float(recorder, FAR)), from_camera, &mut carried, step);
            let ((state, handles), tables) = (carried, job.world.tables);
            let found = !path::has_left(tables, &traced.hit, handles);

            let (shown, escapes) = (!found & from_camera, !found & !from_camera);
            if shown.any() {
                backdrop::show(
                    recorder,
                    job,
                    thread,
                    (thread.slot, state.throughput),
                    (&traced.ray, state.travelled),
                    shown,
                );
            }
            if escapes.any() {
                path::escape(job, thread, &state, traced.ray.direction, escapes);
            }
            let (kind, wanted) = path::route(job, &state, handles);
            let mask = found & wanted;
            thread.store_ray(
                &traced.ray,
                mask & (path::crosses(tables) || tables.materials.any_switch(Detail::HIDES_BACK)),
            );
            thread.store_state(state, mask & path::crosses(tables));
            thread.store(
                HIT,
                Group::new([traced.hit.distance.to_bits(), traced.hit.id, traced.instance, handles]),
                mask,
            );
            recorder.statement(mask, "push($0, $1)", &[kind.node(), thread.slot.node()]);
        })
    }

    pub fn shade(&mut self, kind: Kind) -> Stage {
        let (name, slot) = (format!("shade_{kind:?}"), format!("queued_slot({}u, thread.x)", kind as u32));
        self.entry((&name, Threads::Paths), &slot, |recorder, job, thread| {
            let (hit, state) = (thread.load(HIT), thread.load_state());
            let hits = (&traced_of(thread.load_ray(), hit), hit.words()[3], thread.always());
            path::shade((job, kind), thread, hits, &state, &mut Surface::blank(recorder));
        })
    }
}
