//! Chooses the SIMD levels to build. Each is a whole copy of the kernel, so a developer's build has only one.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-env-changed=TSUYA_SIMD_LEVELS");
    println!("cargo::rustc-check-cfg=cfg(level, values(\"avx512\", \"avx2\", \"sse2\"))");
    let is = |name: &str, value: &str| var(name).is_ok_and(|own| own == value);
    if is("CARGO_CFG_TARGET_ARCH", "x86_64") {
        let levels = ["avx512", "avx2", "sse2"];
        let only = host_level().filter(|_| is("TSUYA_SIMD_LEVELS", "host") && is("PROFILE", "debug"));
        let only = only.or(levels.into_iter().find(|level| is("TSUYA_SIMD_LEVELS", level)));
        for level in levels.into_iter().filter(|&level| only.is_none_or(|only| only == level)) {
            println!("cargo::rustc-cfg=level=\"{level}\"");
        }
    }
}

/// By the features that `fearless_simd` asks for.
#[cfg(target_arch = "x86_64")]
fn host_level() -> Option<&'static str> {
    macro_rules! has {
        ($($feature:tt)+) => { $(is_x86_feature_detected!($feature))&&+ };
    }
    let avx2 = has!("avx2" "bmi1" "bmi2" "cmpxchg16b" "f16c" "fma" "lzcnt" "movbe" "popcnt" "xsave");
    let avx512 = has!("avx512bitalg" "avx512bw" "avx512cd" "avx512dq" "avx512f" "avx512ifma" "avx512vbmi" "avx512vbmi2")
        && has!("avx512vl" "avx512vnni" "avx512vpopcntdq" "adx" "aes" "gfni" "pclmulqdq" "rdrand" "rdseed" "sha")
        && has!("vaes" "vpclmulqdq" "xsavec" "xsaveopt" "xsaves");
    Some(if avx2 && avx512 {
        "avx512"
    } else if avx2 {
        "avx2"
    } else {
        "sse2"
    })
}

#[cfg(not(target_arch = "x86_64"))]
fn host_level() -> Option<&'static str> {
    None
}
