//! What a way of running formulas must provide.

use std::sync::Arc;

use bytemuck::Pod;
use tsuya_scene::Image;

use crate::operations::{operations, raw};
use crate::{Fields, Float, Footprint, Mask, Pack, Uint, Vector};

macro_rules! declare {
    ([] $($name:ident($($argument:ident: $type:ident),+) -> $result:ident $how:tt)+) => {$(
        fn $name(self, $($argument: raw!($type, Self)),+) -> raw!($result, Self);
    )+};
}

/// A token for one way of running formulas. Formulas reach most of it through [`Float`], [`Uint`] and [`Mask`].
pub trait Lanes: Copy + Send + Sync + 'static {
    type Float: Copy;
    type Uint: Copy;
    type Mask: Copy;
    /// A loop's counter, which is the same in all lanes.
    type Counter: Copy;
    /// A row of a table for each lane.
    type Rows<'a, T: Pod>: Fields<Self>;

    operations!(declare);

    fn constant_float(self, value: f32) -> Self::Float;
    fn constant_uint(self, value: u32) -> Self::Uint;
    fn constant_mask(self, value: bool) -> Self::Mask;
    fn uniform_float(self, value: f32) -> Self::Float;
    fn uniform_uint(self, value: u32) -> Self::Uint;
    fn any(self, mask: Self::Mask) -> bool;
    fn if_possible(self, mask: Self::Mask, is_possible: bool) -> Self::Mask;
    fn common(self, values: Self::Uint, mask: Self::Mask) -> Option<u32>;
    fn rows<T: Pod>(self, table: &[T], indices: Uint<Self>) -> Self::Rows<'_, T>;
    fn words(self, table: &[u32], indices: Uint<Self>) -> Uint<Self>;

    /// A counter's value in every lane.
    fn counted(self, counter: Self::Counter) -> Uint<Self>;

    /// The row that a counter has reached, in every lane.
    fn row<T: Pod>(self, table: &[T], counter: Self::Counter) -> impl Fields<Self>;

    /// Runs `body` with each counter from 0 to below `count`. It may have effects, but can pass no lanes out.
    fn count(self, count: usize, body: impl FnMut(Self::Counter));

    /// Runs `body` while any lane is `active`. It returns those that still are, and must leave the `state` of the others
    /// as it was. Only `state` passes lanes to the next turn or out of the loop.
    fn repeat<T: Pack<Self>>(
        self,
        state: &mut T,
        active: Mask<Self>,
        body: impl FnMut(&mut T, Mask<Self>) -> Mask<Self>,
    );

    /// The colour and alpha under a footprint, in the image that each lane of `mask` names.
    fn texels(
        self,
        images: &[Arc<Image>],
        numbers: Uint<Self>,
        footprint: &Footprint<Self>,
        srgb: Mask<Self>,
        mask: Mask<Self>,
    ) -> (Vector<Self>, Float<Self>);

    /// The colour under a footprint in one image, which is sRGB unless it holds floats.
    fn colors(self, image: &Arc<Image>, footprint: &Footprint<Self>, mask: Mask<Self>) -> Vector<Self>;

    /// What `#[simd]` expands to. The arguments stay apart, so that the compiler knows that they don't alias.
    #[expect(clippy::too_many_arguments, reason = "it stands in for any function")]
    fn call<A, B, C, D, E, F, G, R>(
        self,
        a: A,
        b: B,
        c: C,
        d: D,
        e: E,
        f: F,
        g: G,
        body: impl FnOnce(Self, A, B, C, D, E, F, G) -> R,
    ) -> R;
}
