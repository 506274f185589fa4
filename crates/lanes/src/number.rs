//! A float, a word or a truth value in each lane.

use std::ops::*;

use crate::{Lanes, Pack};

#[derive(Clone, Copy)]
pub struct Float<L: Lanes>(pub(crate) L::Float, pub(crate) L);

/// Its arithmetic wraps around.
#[derive(Clone, Copy)]
pub struct Uint<L: Lanes>(pub(crate) L::Uint, pub(crate) L);

#[derive(Clone, Copy)]
pub struct Mask<L: Lanes>(pub(crate) L::Mask, pub(crate) L);

/// A constant of a formula.
#[inline(always)]
pub fn float<L: Lanes>(lanes: L, value: f32) -> Float<L> {
    Float(lanes.constant_float(value), lanes)
}

#[inline(always)]
pub fn uint<L: Lanes>(lanes: L, value: u32) -> Uint<L> {
    Uint(lanes.constant_uint(value), lanes)
}

/// A number of the scene, the camera or the settings.
#[inline(always)]
pub fn uniform<L: Lanes>(lanes: L, value: f32) -> Float<L> {
    Float(lanes.uniform_float(value), lanes)
}

/// Lanes of the type `T`, or a constant that stands for them.
pub trait Operand<L: Lanes, T> {
    fn in_lanes(self, lanes: L) -> T;
}

macro_rules! operands {
    ($($type:ident, $scalar:ty, $constant:ident;)+) => {$(
        impl<L: Lanes> Operand<L, Self> for $type<L> {
            #[inline(always)]
            fn in_lanes(self, _: L) -> Self {
                self
            }
        }

        impl<L: Lanes> Operand<L, $type<L>> for $scalar {
            #[inline(always)]
            fn in_lanes(self, lanes: L) -> $type<L> {
                $type(lanes.$constant(self), lanes)
            }
        }

        impl<L: Lanes> $type<L> {
            #[inline(always)]
            pub fn lanes(self) -> L {
                self.1
            }
        }
    )+};
}

operands! {
    Float, f32, constant_float;
    Uint, u32, constant_uint;
    Mask, bool, constant_mask;
}

macro_rules! operators {
    ($type:ident: $($trait:ident $method:ident, $assigning:ident $assign:ident = $operation:ident;)+) => {$(
        impl<L: Lanes, T: Operand<L, Self>> $trait<T> for $type<L> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                Self(self.1.$operation(self.0, other.in_lanes(self.1).0), self.1)
            }
        }

        impl<L: Lanes, T: Operand<L, Self>> $assigning<T> for $type<L> {
            #[inline(always)]
            fn $assign(&mut self, other: T) {
                self.0 = self.1.$operation(self.0, other.in_lanes(self.1).0);
            }
        }
    )+};
}

operators! { Float:
    Add add, AddAssign add_assign = add;
    Sub sub, SubAssign sub_assign = sub;
    Mul mul, MulAssign mul_assign = mul;
    Div div, DivAssign div_assign = div;
}
operators! { Uint:
    Add add, AddAssign add_assign = add_uint;
    Sub sub, SubAssign sub_assign = sub_uint;
    Mul mul, MulAssign mul_assign = mul_uint;
    BitAnd bitand, BitAndAssign bitand_assign = and_uint;
    BitOr bitor, BitOrAssign bitor_assign = or_uint;
    BitXor bitxor, BitXorAssign bitxor_assign = xor_uint;
}
operators! { Mask:
    BitAnd bitand, BitAndAssign bitand_assign = and;
    BitOr bitor, BitOrAssign bitor_assign = or;
    BitXor bitxor, BitXorAssign bitxor_assign = xor;
}

macro_rules! unary_operators {
    ($($type:ident: $trait:ident $(<$right:ty>)? $method:ident($($by:ident)?) = $operation:ident;)+) => {$(
        impl<L: Lanes> $trait $(<$right>)? for $type<L> {
            type Output = Self;

            #[inline(always)]
            fn $method(self $(, $by: $right)?) -> Self {
                Self(self.1.$operation(self.0 $(, $by)?), self.1)
            }
        }
    )+};
}

unary_operators! {
    Float: Neg neg() = neg;
    Mask: Not not() = not;
    Uint: Shl<u32> shl(by) = shl;
    Uint: Shr<u32> shr(by) = shr;
}

macro_rules! methods {
    ($type:ident: $($(#[$doc:meta])* $name:ident($($other:ident),*) -> $result:ident = $operation:ident;)+) => {
        impl<L: Lanes> $type<L> {$(
            $(#[$doc])*
            #[inline(always)]
            pub fn $name(self $(, $other: impl Operand<L, Self>)*) -> $result<L> {
                $result(self.1.$operation(self.0 $(, $other.in_lanes(self.1).0)*), self.1)
            }
        )+}
    };
}

methods! { Float:
    /// `self * factor + term`, fused or not.
    mul_add(factor, term) -> Float = mul_add;
    mul_sub(factor, term) -> Float = mul_sub;
    min(other) -> Float = min;
    max(other) -> Float = max;
    abs() -> Float = abs;
    sqrt() -> Float = sqrt;
    floor() -> Float = floor;
    copysign(sign) -> Float = copysign;
    lt(other) -> Mask = lt;
    le(other) -> Mask = le;
    eq(other) -> Mask = eq;
    to_bits() -> Uint = bits_of;
}
methods! { Uint:
    min(other) -> Uint = min_uint;
    reverse_bits() -> Uint = reverse_bits;
    lt(other) -> Mask = lt_uint;
    eq(other) -> Mask = eq_uint;
}

impl<L: Lanes> Float<L> {
    #[inline(always)]
    pub fn from_bits(Uint(bits, lanes): Uint<L>) -> Self {
        Self(lanes.with_bits(bits), lanes)
    }

    #[inline(always)]
    pub fn recip(self) -> Self {
        float(self.1, 1.0) / self
    }

    #[inline(always)]
    pub fn gt(self, other: impl Operand<L, Self>) -> Mask<L> {
        other.in_lanes(self.1).lt(self)
    }

    #[inline(always)]
    pub fn ge(self, other: impl Operand<L, Self>) -> Mask<L> {
        other.in_lanes(self.1).le(self)
    }

    /// True for NaN.
    #[inline(always)]
    pub fn ne(self, other: impl Operand<L, Self>) -> Mask<L> {
        !self.eq(other)
    }

    /// It goes by the bits, since a shader's compiler may assume that every float is finite.
    #[inline(always)]
    pub fn is_finite(self) -> Mask<L> {
        (self.to_bits() & f32::INFINITY.to_bits()).ne(f32::INFINITY.to_bits())
    }

    /// a d - b c. Swapping the rows gives exactly its opposite, which a fused multiply-add would not.
    #[inline(always)]
    pub fn determinant([a, b]: [Self; 2], [c, d]: [Self; 2]) -> Self {
        Self(a.1.determinant(a.0, b.0, c.0, d.0), a.1)
    }
}

impl<L: Lanes> Uint<L> {
    /// See [`uniform`].
    #[inline(always)]
    pub fn uniform(lanes: L, value: u32) -> Self {
        Self(lanes.uniform_uint(value), lanes)
    }

    #[inline(always)]
    pub fn ne(self, other: impl Operand<L, Self>) -> Mask<L> {
        !self.eq(other)
    }

    /// Shifts right, and repeats the top bit.
    #[inline(always)]
    pub fn shr_signed(self, by: u32) -> Self {
        Self(self.1.shr_signed(self.0, by), self.1)
    }

    /// The value of all lanes of `mask`, if they are known to have the same. It is for shortcuts that change no bit.
    #[inline(always)]
    pub fn common(self, mask: Mask<L>) -> Option<u32> {
        self.1.common(self.0, mask.0)
    }
}

impl<L: Lanes> Mask<L> {
    #[inline(always)]
    pub fn splat(lanes: L, value: bool) -> Self {
        value.in_lanes(lanes)
    }

    /// Whether any lane may be set. In a shader, what is then needed only where it is set goes under an `if`.
    #[inline(always)]
    pub fn any(self) -> bool {
        self.1.any(self.0)
    }

    /// The same mask, which the scene may be known never to set. Shaders then leave out what depends on it.
    #[inline(always)]
    pub fn if_possible(self, is_possible: bool) -> Self {
        Self(self.1.if_possible(self.0, is_possible), self.1)
    }

    #[inline(always)]
    pub fn select<T: Pack<L>>(self, chosen: T, other: T) -> T {
        T::select(self, chosen, other)
    }
}

/// Zero where `mask` is not set.
#[inline(always)]
pub fn only<L: Lanes>(value: Float<L>, mask: Mask<L>) -> Float<L> {
    mask.select(value, float(value.1, 0.0))
}

/// Where any of `bits` is set.
#[inline(always)]
pub fn has<L: Lanes>(words: Uint<L>, bits: u32) -> Mask<L> {
    (words & bits).ne(0)
}

/// Toward zero, for values from 0 to below 2³¹.
#[inline(always)]
pub fn to_uint<L: Lanes>(Float(value, lanes): Float<L>) -> Uint<L> {
    Uint(lanes.truncate(value), lanes)
}

/// It takes the words as signed, which convert in one instruction at every level.
#[inline(always)]
pub fn to_float<L: Lanes>(Uint(value, lanes): Uint<L>) -> Float<L> {
    Float(lanes.convert(value), lanes)
}
