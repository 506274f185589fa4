//! What a path carries beside its ray. Both devices lay out their queues from this one declaration.

use tsuya_compile::Tables;
use tsuya_compile::material::Handle;
use tsuya_lanes::*;

/// A [`PathState::pdf`] for a path that has met only delta lobes since the camera.
pub(super) const DIRECT: f32 = 0.0;
/// One for a delta lobe after some other.
pub(super) const DELTA: f32 = -1.0;

/// Set in the status of a path that has given the denoiser its guides.
const GUIDED: u32 = 1 << 31;

/// Each field has its number of words, and when a scene needs it. It reads as zero in any other.
macro_rules! path_state {
    (|$tables:pat_param| $($(#[$doc:meta])* $field:ident: $type:ident[$words:literal] if $is_needed:expr;)+) => {
        #[derive(Clone, Copy, Pack)]
        pub struct PathState<L: Lanes> {
            $($(#[$doc])* pub $field: $type<L>,)+
        }

        /// The fields of a [`PathState`] that a queue keeps.
        #[derive(Clone, Copy)]
        pub struct Needs {
            $(pub $field: bool,)+
        }

        /// Of all fields together.
        pub const STATE_WORDS: usize = 0 $(+ $words)+;

        impl Needs {
            pub fn new($tables: &Tables) -> Self {
                Self { $($field: $is_needed,)+ }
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
                    if needs.$field {
                        let visit = &mut inlined::<L, _>(#[inline(always)] |word| {
                            visit(number, word);
                            number += 1;
                        });
                        self.$field.for_words(visit);
                        assert!(number == next, "the field has as many words as it declares");
                    }
                )+
            }
        }
    };
}

path_state! {
    |Tables { materials, lights, .. }|
    /// The device's number for its sample.
    slots: Uint[1] if true;
    /// Its [`depth`](PathState::depth), and a flag.
    status: Uint[1] if true;
    /// The share of the light along the ray that reaches the camera.
    throughput: Vector[3] if true;
    /// With which the ray's direction was chosen, for MIS. For a delta lobe it is 0 or less.
    pdf: Float[1] if materials.any(Handle::EMITS)
        || lights.environment.is_some()
        || lights.suns.iter().any(|sun| sun.versine > 0.0);
    /// The normal by which lamps were chosen where it was scattered.
    receiver: Vector[3] if !lights.lamps.forks.is_empty();
    /// How far it came through transparent surfaces before its origin.
    travelled: Float[1] if materials.any(Handle::TRANSPARENT);
    /// The handle of the absorbing body that it is in, or 0.
    medium: Uint[1] if materials.any(Handle::ABSORBS);
}

impl Needs {
    /// Of paths that have left the scene.
    pub fn for_sky(self) -> Self {
        Self { receiver: false, travelled: false, medium: false, ..self }
    }
}

impl<L: Lanes> PathState<L> {
    #[inline(always)]
    pub fn at_camera(slots: Uint<L>) -> Self {
        let lanes = slots.lanes();
        Self {
            slots,
            status: uint(lanes, 1),
            throughput: Vector::one(lanes),
            pdf: float(lanes, DIRECT),
            ..Self::zero(lanes)
        }
    }

    /// The number of its segment, from 1, the camera's.
    #[inline(always)]
    pub fn depth(&self) -> Uint<L> {
        self.status & !GUIDED
    }

    #[inline(always)]
    pub(super) fn lacks_guides(&self) -> Mask<L> {
        !has(self.status, GUIDED)
    }

    /// Its status one segment on.
    #[inline(always)]
    pub(super) fn next_status(&self, guided: Mask<L>) -> Uint<L> {
        guided.select(self.status | GUIDED, self.status) + 1
    }
}

/// A closure may have an attribute only as an argument.
#[inline(always)]
fn inlined<L: Lanes, F: FnMut(&mut Uint<L>)>(closure: F) -> F {
    closure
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
    Float = |lanes| float(lanes, 0.0);
    Vector = |lanes| Vector::all(float(lanes, 0.0));
}
