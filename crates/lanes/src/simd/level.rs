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
        Self::ALL.iter().copied().filter(|&level| crate::with_level!(level, |_simd| ()).is_some())
    }
}

/// The token of each level that is built, if this CPU has it and `level` names it.
pub mod tokens {
    use super::SimdLevel;
    use crate::simd::ops;

    #[cfg(level = "avx512")]
    pub fn avx512(level: SimdLevel) -> Option<ops::Avx512> {
        fearless_simd::Level::new().as_avx512().filter(|_| level == SimdLevel::Avx512).map(ops::Avx512)
    }

    #[cfg(level = "avx2")]
    pub fn avx2(level: SimdLevel) -> Option<ops::Avx2> {
        fearless_simd::Level::new().as_avx2().filter(|_| level == SimdLevel::Avx2).map(ops::Avx2)
    }

    #[cfg(level = "sse2")]
    pub fn baseline(level: SimdLevel) -> Option<ops::Sse2> {
        fearless_simd::Level::new().as_sse2().filter(|_| level == SimdLevel::Baseline).map(ops::Sse2)
    }

    #[cfg(target_arch = "aarch64")]
    pub fn baseline(level: SimdLevel) -> Option<ops::Neon> {
        let is_named = matches!(level, SimdLevel::Neon | SimdLevel::Baseline);
        fearless_simd::Level::new().as_neon().filter(|_| is_named).map(ops::Neon)
    }

    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    pub fn baseline(level: SimdLevel) -> Option<ops::Fallback> {
        (level == SimdLevel::Baseline).then(|| ops::Fallback(fearless_simd::Fallback::new()))
    }
}

/// Evaluates `body` with a level's token, or gives `None` if this CPU or this build lacks the level.
#[macro_export]
macro_rules! with_level {
    ($level:expr, |$simd:ident| $body:expr) => {{
        let level = $level;
        'found: {
            $crate::if_avx512_is_built! {
                if let Some($simd) = $crate::simd::tokens::avx512(level) { break 'found Some($body) }
            }
            $crate::if_avx2_is_built! {
                if let Some($simd) = $crate::simd::tokens::avx2(level) { break 'found Some($body) }
            }
            $crate::if_baseline_is_built! {
                if let Some($simd) = $crate::simd::tokens::baseline(level) { break 'found Some($body) }
            }
            None
        }
    }};
}

/// Evaluates `body` at each level that this CPU has.
#[macro_export]
macro_rules! at_every_level {
    (|$simd:ident| $body:expr) => {
        for level in $crate::simd::SimdLevel::available() {
            println!("at level {level}");
            $crate::with_level!(level, |$simd| $body);
        }
    };
}

// A `cfg` within an exported macro would be judged in the crate that uses it.
#[cfg(level = "avx512")]
#[macro_export]
macro_rules! if_avx512_is_built { ($($code:tt)*) => { $($code)* }; }
#[cfg(not(level = "avx512"))]
#[macro_export]
macro_rules! if_avx512_is_built {
    ($($code:tt)*) => {};
}

#[cfg(level = "avx2")]
#[macro_export]
macro_rules! if_avx2_is_built { ($($code:tt)*) => { $($code)* }; }
#[cfg(not(level = "avx2"))]
#[macro_export]
macro_rules! if_avx2_is_built {
    ($($code:tt)*) => {};
}

#[cfg(any(level = "sse2", not(target_arch = "x86_64")))]
#[macro_export]
macro_rules! if_baseline_is_built { ($($code:tt)*) => { $($code)* }; }
#[cfg(not(any(level = "sse2", not(target_arch = "x86_64"))))]
#[macro_export]
macro_rules! if_baseline_is_built {
    ($($code:tt)*) => {};
}
