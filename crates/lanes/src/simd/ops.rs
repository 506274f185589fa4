//! [`Lanes`] for each SIMD level.
//!
//! Each operation is a small function with the level's instructions, which the compiler optimises once and then inlines.
//! Inlining all the layers beneath it at every use first, and optimising afterwards, takes several times as long.

#![expect(unsafe_code, reason = "a function with target features may be called only where the CPU has them")]

use std::sync::Arc;

use bytemuck::Pod;
use fearless_simd::prelude::{Bytes, Select, SimdBase, SimdFloat, SimdInt, SimdMask};
use fearless_simd::{f32x16, mask32x16, u32x16};
use tsuya_scene::Image;

use super::memory::{self, Rows};
use super::{LANES, Simd, SimdLevel, texels};
use crate::operations::{operations, raw};
use crate::{Fields, Float, Footprint, Lanes, Mask, Pack, Splat, Uint, Vector, uint};

macro_rules! with_features {
    (Fallback, $item:item) => {
        $item
    };
    ($level:ident, $item:item) => {
        fearless_simd::__fearless_simd_kernel_target_fn!($level, $item);
    };
}

macro_rules! method {
    ($level:ident, $name:ident($token:pat, $($argument:ident: $type:ty),+) -> $result:ty { $body:expr }) => {
        #[inline(always)]
        fn $name(self, $($argument: $type),+) -> $result {
            with_features!($level, #[inline] unsafe fn run($token: fearless_simd::$level, $($argument: $type),+) -> $result { $body });
            // SAFETY: the token proves that this CPU has the level.
            unsafe { run(self.0, $($argument),+) }
        }
    };
}

macro_rules! methods {
    ([$level:ident] $($name:ident($($argument:ident: $type:ident),+) -> $result:ident { $simd:expr, $($_:tt)+ })+) => {$(
        method!($level, $name(_, $($argument: raw!($type, $level)),+) -> raw!($result, $level) { $simd });
    )+};
}

macro_rules! level {
    ($level:ident, $name:ident) => {
        #[derive(Clone, Copy)]
        pub struct $level(pub(super) fearless_simd::$level);

        impl Simd for $level {
            const LEVEL: SimdLevel = SimdLevel::$name;
            type Token = fearless_simd::$level;

            #[inline(always)]
            fn token(self) -> Self::Token {
                self.0
            }
        }

        impl Lanes for $level {
            type Float = f32x16<fearless_simd::$level>;
            type Uint = u32x16<fearless_simd::$level>;
            type Mask = mask32x16<fearless_simd::$level>;
            type Counter = usize;
            type Rows<'a, T: Pod> = Rows<'a, Self, T>;

            operations!(methods $level);
            method!($level, constant_float(token, value: f32) -> raw!(Float, $level) { f32x16::splat(token, value) });
            method!($level, constant_uint(token, value: u32) -> raw!(Uint, $level) { u32x16::splat(token, value) });
            method!($level, constant_mask(token, value: bool) -> raw!(Mask, $level) { mask32x16::splat(token, value) });
            method!($level, any(_, mask: raw!(Mask, $level)) -> bool { mask.any_true() });
            method!($level, common(_, values: raw!(Uint, $level), mask: raw!(Mask, $level)) -> Option<u32> {{
                let first = values[mask.to_bitmask().trailing_zeros() as usize % LANES];
                (!(mask & values.simd_ne(first)).any_true()).then_some(first)
            }});

            #[inline(always)]
            fn uniform_float(self, value: f32) -> Self::Float {
                self.constant_float(value)
            }

            #[inline(always)]
            fn uniform_uint(self, value: u32) -> Self::Uint {
                self.constant_uint(value)
            }

            #[inline(always)]
            fn if_possible(self, mask: Self::Mask, _: bool) -> Self::Mask {
                mask
            }

            #[inline(always)]
            fn rows<T: Pod>(self, table: &[T], indices: Uint<Self>) -> Rows<'_, Self, T> {
                Rows::new(table, indices)
            }

            #[inline(always)]
            fn words(self, table: &[u32], indices: Uint<Self>) -> Uint<Self> {
                memory::words(table, indices)
            }

            #[inline(always)]
            fn counted(self, counter: usize) -> Uint<Self> {
                uint(self, counter as u32)
            }

            #[inline(always)]
            fn row<T: Pod>(self, table: &[T], counter: usize) -> impl Fields<Self> {
                Splat(self, &table[counter])
            }

            #[inline(always)]
            fn count(self, count: usize, mut body: impl FnMut(usize)) {
                for counter in 0..count {
                    body(counter);
                }
            }

            #[inline(always)]
            fn repeat<T: Pack<Self>>(
                self,
                state: &mut T,
                mut active: Mask<Self>,
                mut body: impl FnMut(&mut T, Mask<Self>) -> Mask<Self>,
            ) {
                while active.any() {
                    active = body(state, active);
                }
            }

            #[inline(always)]
            fn texels(
                self,
                images: &[Arc<Image>],
                numbers: Uint<Self>,
                footprint: &Footprint<Self>,
                srgb: Mask<Self>,
                mask: Mask<Self>,
            ) -> (Vector<Self>, Float<Self>) {
                texels::read(images, numbers, footprint, srgb, mask)
            }

            #[inline(always)]
            fn colors(self, image: &Arc<Image>, footprint: &Footprint<Self>, mask: Mask<Self>) -> Vector<Self> {
                texels::colors(image, footprint, mask)
            }

            #[inline(always)]
            fn call<A, B, C, D, E, F, G, R>(
                self, a: A, b: B, c: C, d: D, e: E, f: F, g: G, body: impl FnOnce(Self, A, B, C, D, E, F, G) -> R,
            ) -> R {
                with_features!(
                    $level,
                    #[inline]
                    #[expect(clippy::too_many_arguments, reason = "it stands in for any function")]
                    unsafe fn run<A, B, C, D, E, F, G, R>(
                        simd: $level, a: A, b: B, c: C, d: D, e: E, f: F, g: G,
                        body: impl FnOnce($level, A, B, C, D, E, F, G) -> R,
                    ) -> R {
                        body(simd, a, b, c, d, e, f, g)
                    }
                );
                // SAFETY: the token proves that this CPU has the level.
                unsafe { run(self, a, b, c, d, e, f, g, body) }
            }
        }
    };
}

#[cfg(level = "avx512")]
level!(Avx512, Avx512);
#[cfg(level = "avx2")]
level!(Avx2, Avx2);
#[cfg(level = "sse2")]
level!(Sse2, Baseline);
#[cfg(target_arch = "aarch64")]
level!(Neon, Neon);
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
level!(Fallback, Baseline);
