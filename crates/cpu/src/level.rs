//! Which vector instructions to use.

use tsuya_scene::Named;

tsuya_scene::named_enum! {
    /// A set of vector instructions. Levels draw the same picture, but may round differently.
    #[non_exhaustive]
    pub enum SimdLevel {
        /// x86-64 with the AVX-512 of Ice Lake, Zen 4 and later.
        Avx512 = "avx512",
        /// x86-64 with AVX2 and FMA.
        Avx2 = "avx2",
        /// 64-bit Arm.
        Neon = "neon",
        /// What every CPU of this architecture has.
        Baseline = "baseline",
    }
}

impl SimdLevel {
    /// The levels that this CPU has, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|&level| with_level!(level, |_simd| ()).is_some())
    }
}

/// Evaluates `body` with a level's token, or gives `None` if this CPU lacks the level. Unlike fearless_simd's own
/// dispatch, it compiles `body` only for the levels that users can name.
macro_rules! with_level {
    ($level:expr, |$simd:ident| $body:expr) => {
        match $level {
            #[cfg(target_arch = "x86_64")]
            $crate::SimdLevel::Avx512 => fearless_simd::Level::new().as_avx512().map(|$simd| $body),
            #[cfg(target_arch = "x86_64")]
            $crate::SimdLevel::Avx2 => fearless_simd::Level::new().as_avx2().map(|$simd| $body),
            #[cfg(target_arch = "x86_64")]
            $crate::SimdLevel::Baseline => fearless_simd::Level::new().as_sse2().map(|$simd| $body),
            #[cfg(target_arch = "aarch64")]
            $crate::SimdLevel::Neon | $crate::SimdLevel::Baseline => {
                fearless_simd::Level::new().as_neon().map(|$simd| $body)
            }
            #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
            $crate::SimdLevel::Baseline => Some(fearless_simd::dispatch!(fearless_simd::Level::baseline(), $simd => $body)),
            _ => None,
        }
    };
}
pub(crate) use with_level;

#[cfg(test)]
macro_rules! at_every_level {
    (|$simd:ident| $body:expr) => {
        for level in $crate::SimdLevel::available() {
            println!("at level {level}");
            $crate::level::with_level!(level, |$simd| $body);
        }
    };
}
#[cfg(test)]
pub(crate) use at_every_level;
