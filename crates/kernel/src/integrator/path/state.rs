//! What a path carries beside its ray. Both devices lay out their queues from this one declaration.

use tsuya_compile::Tables;
use tsuya_compile::body::BodyRow;
use tsuya_compile::material::{Detail, Handle};
use tsuya_lanes::*;

use crate::body::Stack;

/// A [`PathState::pdf`] for a path that has met only delta lobes since the camera.
pub(super) const DIRECT: f32 = 0.0;
/// One for a delta lobe after some other.
pub(super) const DELTA: f32 = -1.0;

/// Set in the status of a path that has given the denoiser its guides.
const GUIDED: u32 = 1 << 31;
/// Two bits for what it has to do with photons.
pub(super) const CAUSTIC: u32 = 1 << 30 | 1 << 17;
/// Its bits that count the steps of a walk beneath a skin. One that fills them is lost.
const WALK: u32 = 0xfff << 18;
const STEP: u32 = 1 << WALK.trailing_zeros();
/// Russian roulette spares a path's first segments: ending them adds more noise than it saves time.
const SPARED_SEGMENTS: u32 = 3;

/// Each field has its number of words, and whether a scene needs it, or how many of those. The rest read as zero.
macro_rules! path_state {
    (|$tables:pat_param| $($(#[$doc:meta])* $field:ident: $type:ident[$words:literal] if $is_needed:expr;)+) => {
        #[derive(Clone, Copy, Pack)]
        pub struct PathState<L: Lanes> {
            $($(#[$doc])* pub $field: $type<L>,)+
        }

        /// How many words of each field of a [`PathState`] a queue keeps.
        #[derive(Clone, Copy)]
        pub struct Needs {
            $(pub $field: u8,)+
        }

        /// Of all fields together.
        pub const STATE_WORDS: usize = 0 $(+ $words)+;

        impl Needs {
            pub fn new($tables: &Tables) -> Self {
                Self { $($field: Need::words($is_needed, $words),)+ }
            }

            pub fn words(self) -> u32 {
                0 $(+ u32::from(self.$field))+
            }
        }

        impl<L: Lanes> PathState<L> {
            #[inline(always)]
            pub fn zero(lanes: L) -> Self {
                Self { $($field: Zero::zero(lanes),)+ }
            }

            /// Shows `visit` each word that is needed, with its number below [`STATE_WORDS`], to read or to replace.
            #[inline(always)]
            pub fn for_needed(&mut self, needs: Needs, mut visit: impl FnMut(usize, &mut Uint<L>)) {
                let mut next = 0;
                $(
                    let mut number = next;
                    next += $words;
                    if needs.$field > 0 {
                        let visit = &mut inlined::<L, _>(#[inline(always)] |word| {
                            // Only long fields are kept in part, which spares the others a test.
                            if $words <= 3 || number + $words < next + usize::from(needs.$field) {
                                visit(number, word);
                            }
                            number += 1;
                        });
                        // A loop over the field itself would hold the whole state in memory, in scenes without it too.
                        let mut field = self.$field;
                        field.for_words(visit);
                        self.$field = field;
                        assert!(number == next, "the field has as many words as it declares");
                    }
                )+
            }
        }
    };
}

path_state! {
    |tables @ Tables { materials, lights, .. }|
    /// The device's number for its sample.
    slots: Uint[1] if true;
    /// Its [`depth`](PathState::depth), its walk, and some flags.
    status: Uint[1] if true;
    /// The share of the light along the ray that reaches the camera.
    throughput: Vector[3] if true;
    /// With which the ray's direction was chosen, for MIS. For a delta lobe it is 0 or less.
    pdf: Float[1] if materials.any(Handle::EMITS)
        || lights.environment.is_some()
        || lights.suns.iter().any(|sun| sun.versine > 0.0);
    /// The normal by which lamps were chosen where it was scattered.
    receiver: Vector[3] if !lights.lamps.forks.is_empty();
    /// How far it came through transparent surfaces before its origin. Once it scatters in a medium, how far on that is.
    travelled: Float[1] if materials.any(Handle::TRANSPARENT) || materials.bodies.any(BodyRow::SCATTERS);
    bodies: Stack[6] if materials.bodies.nesting;
    /// In micrometres, or 0 until dispersion has bent it.
    wavelength: Float[1] if materials.any_switch(Detail::DISPERSES);
    /// Of the last skin that it went in by, packed.
    albedo: Uint[1] if materials.bodies.any(BodyRow::SUBSURFACE);
    /// How much of the backdrop it [sees](super::relay) in place of the sky. It is below 0 once a mirror has reflected it.
    clarity: Float[1] if tables.relays_backdrop();
    /// The light that its pixel is expected to have, or 0 until it first scatters. Only guided paths keep it.
    level: Float[1] if false;
}

impl Needs {
    /// Of paths that have left the scene.
    pub fn for_sky(self) -> Self {
        Self { receiver: 0, travelled: 0, bodies: 0, wavelength: 0, albedo: 0, level: 0, ..self }
    }
}

impl<L: Lanes> PathState<L> {
    #[inline(always)]
    pub fn at_camera(tables: &Tables, slots: Uint<L>) -> Self {
        let lanes = slots.lanes();
        Self {
            slots,
            status: uint(lanes, 1),
            throughput: Vector::one(lanes),
            pdf: float(lanes, DIRECT),
            clarity: float(lanes, 1.0),
            bodies: Stack::of(Uint::uniform(lanes, tables.materials.bodies.camera)),
            ..Self::zero(lanes)
        }
    }

    /// The number of its segment, from 1, the camera's.
    #[inline(always)]
    pub fn depth(&self) -> Uint<L> {
        self.status & !(GUIDED | CAUSTIC | WALK)
    }

    /// Another number for each step of a walk.
    #[inline(always)]
    pub(super) fn walk(&self) -> Uint<L> {
        self.status & WALK
    }

    #[inline(always)]
    pub(super) fn plays_roulette(&self) -> Mask<L> {
        !(self.status & !(GUIDED | CAUSTIC)).lt(SPARED_SEGMENTS)
    }

    #[inline(always)]
    pub(super) fn lacks_guides(&self) -> Mask<L> {
        !has(self.status, GUIDED)
    }

    #[inline(always)]
    pub(super) fn guided_status(&self) -> Uint<L> {
        self.status | GUIDED
    }

    /// Its status one segment on.
    #[inline(always)]
    pub(super) fn next_status(&self, guided: Mask<L>) -> Uint<L> {
        (guided.select(self.status | GUIDED, self.status) & !WALK) + 1
    }

    /// The same from a point in a medium, and whether it may go on. Beneath a skin it only takes a step.
    #[inline(always)]
    pub(super) fn next_status_in_medium(&self, is_guided: bool, is_beneath: Mask<L>) -> (Uint<L>, Mask<L>) {
        let next = self.next_status(Mask::splat(is_beneath.lanes(), is_guided));
        (is_beneath.select((self.status + STEP) | (next & GUIDED), next), !is_beneath | self.walk().ne(WALK))
    }
}

/// A closure may have an attribute only as an argument.
#[inline(always)]
fn inlined<L: Lanes, F: FnMut(&mut Uint<L>)>(closure: F) -> F {
    closure
}

trait Need {
    fn words(self, all: u8) -> u8;
}

impl Need for bool {
    fn words(self, all: u8) -> u8 {
        all * u8::from(self)
    }
}

impl Need for usize {
    fn words(self, all: u8) -> u8 {
        self.min(all.into()) as u8
    }
}

trait Zero<L> {
    fn zero(lanes: L) -> Self;
}

macro_rules! zeros {
    ($($type:ident = |$lanes:ident| $zero:expr;)+) => {$(
        impl<L: Lanes> Zero<L> for $type<L> {
            #[inline(always)]
            fn zero($lanes: L) -> Self {
                $zero
            }
        }
    )+};
}

zeros! {
    Uint = |lanes| uint(lanes, 0);
    Stack = |lanes| Stack::of(uint(lanes, 0));
    Float = |lanes| float(lanes, 0.0);
    Vector = |lanes| Vector::all(float(lanes, 0.0));
}
