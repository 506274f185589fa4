//! The operations on lanes. Everything else is built from these.

/// Gives `$define` each operation's signature, and then how it is done in SIMD, in WGSL, and on constants.
macro_rules! operations {
    ($define:ident $($extra:tt)*) => { $define! { [$($extra)*]
        add(a: Float, b: Float) -> Float { a + b, "$0 + $1", a + b }
        sub(a: Float, b: Float) -> Float { a - b, "$0 - $1", a - b }
        mul(a: Float, b: Float) -> Float { a * b, "$0 * $1", a * b }
        div(a: Float, b: Float) -> Float { a / b, "$0 / $1", a / b }
        neg(a: Float) -> Float { -a, "-$0", -a }
        mul_add(a: Float, b: Float, c: Float) -> Float { a.mul_add(b, c), "fma($0, $1, $2)", a.mul_add(b, c) }
        mul_sub(a: Float, b: Float, c: Float) -> Float { a.mul_sub(b, c), "fma($0, $1, -$2)", a.mul_add(b, -c) }
        determinant(a: Float, b: Float, c: Float, d: Float) -> Float {
            a * d - b * c, "antisymmetric_determinant($0, $1, $2, $3)", a * d - b * c
        }
        min(a: Float, b: Float) -> Float { a.min(b), "min($0, $1)", a.min(b) }
        max(a: Float, b: Float) -> Float { a.max(b), "max($0, $1)", a.max(b) }
        abs(a: Float) -> Float { a.abs(), "abs($0)", a.abs() }
        sqrt(a: Float) -> Float { a.sqrt(), "sqrt($0)", a.sqrt() }
        floor(a: Float) -> Float { a.floor(), "floor($0)", a.floor() }
        copysign(a: Float, b: Float) -> Float { a.copysign(b), "copysign($0, $1)", a.copysign(b) }
        lt(a: Float, b: Float) -> Mask { a.simd_lt(b), "$0 < $1", a < b }
        le(a: Float, b: Float) -> Mask { a.simd_le(b), "$0 <= $1", a <= b }
        eq(a: Float, b: Float) -> Mask { a.simd_eq(b), "$0 == $1", a == b }
        select(mask: Mask, a: Float, b: Float) -> Float {
            mask.select(a, b), "select($2, $1, $0)", if mask { a } else { b }
        }
        bits_of(a: Float) -> Uint { a.to_bits(), "bitcast<u32>($0)", a.to_bits() }
        with_bits(a: Uint) -> Float { a.bitcast(), "bitcast<f32>($0)", f32::from_bits(a) }
        truncate(a: Float) -> Uint {
            a.to_int::<fearless_simd::i32x16<_>>().cast_unsigned(), "bitcast<u32>(i32($0))", a as i32 as u32
        }
        convert(a: Uint) -> Float { a.cast_signed().to_float(), "f32(bitcast<i32>($0))", a as i32 as f32 }

        add_uint(a: Uint, b: Uint) -> Uint { a + b, "$0 + $1", a.wrapping_add(b) }
        sub_uint(a: Uint, b: Uint) -> Uint { a - b, "$0 - $1", a.wrapping_sub(b) }
        mul_uint(a: Uint, b: Uint) -> Uint { a * b, "$0 * $1", a.wrapping_mul(b) }
        min_uint(a: Uint, b: Uint) -> Uint { a.min(b), "min($0, $1)", a.min(b) }
        and_uint(a: Uint, b: Uint) -> Uint { a & b, "$0 & $1", a & b }
        or_uint(a: Uint, b: Uint) -> Uint { a | b, "$0 | $1", a | b }
        xor_uint(a: Uint, b: Uint) -> Uint { a ^ b, "$0 ^ $1", a ^ b }
        shl(a: Uint, by: Count) -> Uint { a << by, "$0 << $1", a << by }
        shr(a: Uint, by: Count) -> Uint { a >> by, "$0 >> $1", a >> by }
        shr_signed(a: Uint, by: Count) -> Uint {
            (a.cast_signed() >> by).cast_unsigned(), "bitcast<u32>(bitcast<i32>($0) >> $1)", (a as i32 >> by) as u32
        }
        reverse_bits(a: Uint) -> Uint { a.reverse_bits(), "reverseBits($0)", a.reverse_bits() }
        lt_uint(a: Uint, b: Uint) -> Mask { a.simd_lt(b), "$0 < $1", a < b }
        eq_uint(a: Uint, b: Uint) -> Mask { a.simd_eq(b), "$0 == $1", a == b }
        select_uint(mask: Mask, a: Uint, b: Uint) -> Uint {
            mask.select(a, b), "select($2, $1, $0)", if mask { a } else { b }
        }

        and(a: Mask, b: Mask) -> Mask { a & b, "$0 & $1", a & b }
        or(a: Mask, b: Mask) -> Mask { a | b, "$0 | $1", a | b }
        xor(a: Mask, b: Mask) -> Mask { a ^ b, "$0 != $1", a ^ b }
        not(a: Mask) -> Mask { !a, "!$0", !a }
    }};
}
pub(crate) use operations;

/// The type that an implementation of `Lanes` has for a name in the list above.
macro_rules! raw {
    (Count, $lanes:ty) => {
        u32
    };
    ($name:ident, $lanes:ty) => {
        <$lanes as $crate::Lanes>::$name
    };
}
pub(crate) use raw;
