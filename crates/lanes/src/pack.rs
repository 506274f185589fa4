//! Values that are made of lanes and nothing else.

use crate::{Float, Lanes, Mask, Uint, uint};

/// It can be derived for a struct whose parameter is named `L`.
pub trait Pack<L: Lanes>: Sized {
    fn select(mask: Mask<L>, chosen: Self, other: Self) -> Self;

    /// Shows `visit` the bits of each number in turn, to read or to replace.
    fn for_words(&mut self, visit: &mut impl FnMut(&mut Uint<L>));
}

impl<L: Lanes> Pack<L> for Uint<L> {
    #[inline(always)]
    fn select(Mask(mask, lanes): Mask<L>, chosen: Self, other: Self) -> Self {
        Self(lanes.select_uint(mask, chosen.0, other.0), lanes)
    }

    #[inline(always)]
    fn for_words(&mut self, visit: &mut impl FnMut(&mut Uint<L>)) {
        visit(self);
    }
}

impl<L: Lanes> Pack<L> for Float<L> {
    #[inline(always)]
    fn select(Mask(mask, lanes): Mask<L>, chosen: Self, other: Self) -> Self {
        Self(lanes.select(mask, chosen.0, other.0), lanes)
    }

    #[inline(always)]
    fn for_words(&mut self, visit: &mut impl FnMut(&mut Uint<L>)) {
        let mut bits = self.to_bits();
        visit(&mut bits);
        *self = Self::from_bits(bits);
    }
}

impl<L: Lanes> Pack<L> for Mask<L> {
    #[inline(always)]
    fn select(mask: Mask<L>, chosen: Self, other: Self) -> Self {
        (mask & chosen) | (!mask & other)
    }

    #[inline(always)]
    fn for_words(&mut self, visit: &mut impl FnMut(&mut Uint<L>)) {
        let mut bits = Mask::select(*self, uint(self.1, 1), uint(self.1, 0));
        visit(&mut bits);
        *self = bits.ne(0);
    }
}

macro_rules! tuples {
    ($(($($type:ident $index:tt),+))+) => {$(
        impl<L: Lanes, $($type: Pack<L>),+> Pack<L> for ($($type,)+) {
            #[inline(always)]
            fn select(mask: Mask<L>, chosen: Self, other: Self) -> Self {
                ($($type::select(mask, chosen.$index, other.$index),)+)
            }

            #[inline(always)]
            fn for_words(&mut self, visit: &mut impl FnMut(&mut Uint<L>)) {
                $(self.$index.for_words(visit);)+
            }
        }
    )+};
}

tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));

impl<L: Lanes> Pack<L> for () {
    #[inline(always)]
    fn select(_: Mask<L>, (): Self, (): Self) -> Self {}

    #[inline(always)]
    fn for_words(&mut self, _: &mut impl FnMut(&mut Uint<L>)) {}
}

impl<L: Lanes, T: Pack<L> + Copy, const N: usize> Pack<L> for [T; N] {
    #[inline(always)]
    fn select(mask: Mask<L>, chosen: Self, mut other: Self) -> Self {
        for (other, chosen) in other.iter_mut().zip(chosen) {
            *other = T::select(mask, chosen, *other);
        }
        other
    }

    #[inline(always)]
    fn for_words(&mut self, visit: &mut impl FnMut(&mut Uint<L>)) {
        for part in self {
            part.for_words(visit);
        }
    }
}
