//! What paths carry, and the queues that hold them between stages.

use bytemuck::Zeroable;
use tsuya_compile::Tables;
use tsuya_compile::material::{Handle, Kind};

use crate::lanes::*;
use crate::ray::Rays;
use crate::wave::WAVE;

/// Sorted queues are drained when they hold this many, while they are still in the nearest cache.
pub const SORTED: usize = 256;

/// A [`State::density`] for a path that has gone only in exact directions since the camera.
pub const DIRECT: f32 = 0.0;
/// One for an exact direction after a blurred one.
pub const SHARP: f32 = -1.0;

/// What a path carries beside its ray.
#[derive(Clone, Copy)]
pub struct State<S: Simd> {
    pub slots: Uint<S>,
    /// The share of the light along the ray that reaches the camera.
    pub throughput: Vector<S>,
    /// With which the ray's direction was chosen, or [`DIRECT`] or [`SHARP`].
    pub density: Float<S>,
    /// The normal by which lamps were chosen where it was scattered.
    pub receiver: Vector<S>,
    /// How far it came through veils before its origin.
    pub travelled: Float<S>,
    /// The handle of the absorbing body that it is in, or 0.
    pub medium: Uint<S>,
}

/// The parts of a [`State`] that a scene has any use for. Queues skip the rest, which read as zero.
#[derive(Clone, Copy)]
pub struct Needs {
    density: bool,
    receiver: bool,
    pub travelled: bool,
    pub medium: bool,
}

impl Needs {
    pub fn new(Tables { materials, lights, .. }: &Tables) -> Self {
        Self {
            density: materials.any(Handle::EMITS)
                || lights.environment.is_some()
                || lights.suns.iter().any(|sun| sun.versine > 0.0),
            receiver: !lights.lamps.forks.is_empty(),
            travelled: materials.any(Handle::VEILED),
            medium: materials.any(Handle::ABSORBS),
        }
    }

    /// Of paths that have left the scene.
    pub fn for_sky(self) -> Self {
        Self { receiver: false, travelled: false, medium: false, ..self }
    }
}

#[derive(Zeroable)]
pub struct States<const N: usize> {
    pub slots: Column<u32, N>,
    pub throughput: Column3<N>,
    density: Column<f32, N>,
    receiver: Column3<N>,
    pub travelled: Column<f32, N>,
    medium: Column<u32, N>,
}

impl<const N: usize> States<N> {
    /// Of camera rays, whose slots are set already.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, len: usize, needs: Needs) {
        for at in blocks(len) {
            self.throughput.store(at, Vector::one(simd));
            if needs.density || needs.travelled || needs.medium {
                self.density.store(at, float(simd, DIRECT));
                self.travelled.store(at, float(simd, 0.0));
                self.medium.store(at, uint(simd, 0));
            }
        }
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, at: usize, needs: Needs) -> State<S> {
        let zero = Vector::zero(simd);
        State {
            slots: self.slots.load(simd, at),
            throughput: self.throughput.load(simd, at),
            density: if needs.density { self.density.load(simd, at) } else { zero.x },
            receiver: if needs.receiver { self.receiver.load(simd, at) } else { zero },
            travelled: if needs.travelled { self.travelled.load(simd, at) } else { zero.x },
            medium: if needs.medium { self.medium.load(simd, at) } else { uint(simd, 0) },
        }
    }

    #[inline(always)]
    pub fn pack<S: Simd>(&mut self, at: usize, state: &State<S>, mask: Mask<S>, needs: Needs) {
        self.slots.pack(at, state.slots, mask);
        self.throughput.pack(at, state.throughput, mask);
        if needs.density {
            self.density.pack(at, state.density, mask);
        }
        if needs.receiver {
            self.receiver.pack(at, state.receiver, mask);
        }
        if needs.travelled {
            self.travelled.pack(at, state.travelled, mask);
        }
        if needs.medium {
            self.medium.pack(at, state.medium, mask);
        }
    }
}

#[derive(Zeroable)]
pub struct Paths<const N: usize = WAVE> {
    pub rays: Rays<N>,
    pub states: States<N>,
    /// The handles of the materials that the rays hit, once mixes are settled.
    pub materials: Column<u32, N>,
}

/// Paths that have left the scene.
#[derive(Zeroable)]
pub struct Misses {
    pub directions: Column3<SORTED>,
    pub states: States<SORTED>,
    pub len: usize,
}

#[derive(Zeroable)]
pub struct Sorted {
    /// By the kind of material that they hit.
    pub hits: [Paths<SORTED>; Kind::COUNT],
    pub misses: Misses,
}
