//! Time, which runs from 0 to 1 while the shutter is open, and transforms that change with it.
//!
//! A ray's time is in the upper bits of its `left_instance`, so that scenes that hold still have no word more to carry.

use tsuya_compile::motion::Key;
use tsuya_compile::primitive::Instances;
use tsuya_lanes::*;

/// The bits of that word that hold the time: a *moment*.
#[inline(always)]
fn time_bits(instances: &Instances) -> u32 {
    if instances.any_moves() { (1 << Instances::SHARED_BITS) - (1 << instances.time_shift()) } else { 0 }
}

#[inline(always)]
fn steps(instances: &Instances) -> f32 {
    (1 << (Instances::SHARED_BITS - instances.time_shift())) as f32
}

/// Something must move.
#[inline(always)]
pub fn moment_at<L: Lanes>(instances: &Instances, time: Float<L>) -> Uint<L> {
    to_uint(time * steps(instances)) << instances.time_shift()
}

#[inline(always)]
pub fn moment<L: Lanes>(instances: &Instances, left_instance: Uint<L>) -> Uint<L> {
    if instances.any_moves() { left_instance & time_bits(instances) } else { uint(left_instance.lanes(), 0) }
}

#[inline(always)]
pub fn instance<L: Lanes>(instances: &Instances, left_instance: Uint<L>) -> Uint<L> {
    left_instance & !time_bits(instances)
}

#[inline(always)]
pub fn time<L: Lanes>(instances: &Instances, left_instance: Uint<L>) -> Float<L> {
    to_float(moment(instances, left_instance) >> instances.time_shift()) * steps(instances).recip()
}

/// A point p goes to `linear` p + `translation`.
#[derive(Clone, Copy, Pack)]
pub struct Affine<L: Lanes> {
    pub linear: Frame<L>,
    pub translation: Vector<L>,
}

impl<L: Lanes> Affine<L> {
    /// From rows that start with a [`Key`].
    #[inline(always)]
    pub fn load(rows: &impl Fields<L>) -> Self {
        let (x, y, z) = (rows.group(0), rows.group(1), rows.group(2));
        Self { linear: Frame { x: x.0, y: y.0, z: z.0 }, translation: Vector::new(x.1, y.1, z.1) }
    }

    #[inline(always)]
    pub fn point(&self, point: Vector<L>) -> Vector<L> {
        self.linear.local(point) + self.translation
    }
}

/// The pose at a time along each lane's `Track`, which must have steps.
#[inline(never)]
#[simd]
pub fn pose<L: Lanes>(_: L, keys: &[Key], track: Vector<L>, time: Float<L>) -> Affine<L> {
    let place = track.y * time;
    let (index, share) = (track.x.to_bits() + to_uint(place), place - place.floor());
    let (one, next) = (Affine::load(&Gather::new(keys, index)), Affine::load(&Gather::new(keys, index + 1)));
    let (Frame { x, y, z }, translation) = (one.linear, one.translation);
    Affine {
        linear: Frame {
            x: x.along(next.linear.x - x, share),
            y: y.along(next.linear.y - y, share),
            z: z.along(next.linear.z - z, share),
        },
        translation: translation.along(next.translation - translation, share),
    }
}
