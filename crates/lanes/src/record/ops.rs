//! [`Lanes`] for the recorder.

use std::sync::Arc;

use bytemuck::Pod;
use tsuya_scene::Image;

use super::tape::{Kind, Node};
use super::{Group, Recorder, SESSION, Wgsl};
use crate::operations::{operations, raw};
use crate::{Fields, Float, Footprint, Lanes, Mask, Pack, Uint, Vector, uint};

/// What a constant is in Rust, by the names in the list of operations.
mod scalar {
    pub type Float = f32;
    pub type Uint = u32;
    pub type Count = u32;
    pub type Mask = bool;
}

trait Scalar: Copy {
    const TYPE: &str;

    fn of(bits: u32) -> Self;
    fn bits_and_text(self) -> (u32, String);
}

impl Scalar for f32 {
    const TYPE: &str = "f32";

    fn of(bits: u32) -> Self {
        Self::from_bits(bits)
    }

    fn bits_and_text(self) -> (u32, String) {
        let text = match self {
            _ if !self.is_finite() => format!("not_finite({}u)", self.to_bits()),
            _ if self.is_sign_negative() => format!("({self:?}f)"),
            _ => format!("{self:?}f"),
        };
        (self.to_bits(), text)
    }
}

impl Scalar for u32 {
    const TYPE: &str = "u32";

    fn of(bits: u32) -> Self {
        bits
    }

    fn bits_and_text(self) -> (u32, String) {
        (self, format!("{self}u"))
    }
}

impl Scalar for bool {
    const TYPE: &str = "bool";

    fn of(bits: u32) -> Self {
        bits != 0
    }

    fn bits_and_text(self) -> (u32, String) {
        (self.into(), self.to_string())
    }
}

impl From<u32> for Node {
    fn from(count: u32) -> Self {
        Recorder(()).constant(count)
    }
}

macro_rules! methods {
    ([] $($name:ident($($argument:ident: $type:ident),+) -> $result:ident { $_:expr, $wgsl:literal, $fold:expr })+) => {$(
        fn $name(self, $($argument: raw!($type, Self)),+) -> Node {
            let operands = [$(Node::from($argument)),+];
            if let [$(Some($argument)),+] = operands.map(|node| self.tape(|tape| tape.bits(node))) {
                $(let $argument = <scalar::$type>::of($argument);)+
                return self.constant::<scalar::$result>($fold);
            }
            self.operation(stringify!($name), <scalar::$result>::TYPE, $wgsl, &operands)
        }
    )+};
}

impl Recorder {
    fn constant<T: Scalar>(self, value: T) -> Node {
        let (bits, text) = value.bits_and_text();
        self.tape(|tape| tape.push(Kind::Constant(bits), text, &[]))
    }

    fn operation(self, name: &'static str, result: &'static str, template: &'static str, operands: &[Node]) -> Node {
        self.tape(|tape| {
            tape.identity(name, operands).unwrap_or_else(|| {
                let node = tape.push(Kind::Pure(result), template, operands);
                tape.operations[node.0] = name;
                node
            })
        })
    }

    fn value(self, place: usize) -> Uint<Self> {
        Wgsl::of(self.tape(|tape| tape.push(Kind::Uniform, format!("values[{place}]"), &[])))
    }

    /// A table's first group, the indices held to its rows, and whether it is transient. `None` if it has no rows.
    fn locate<T: Pod>(self, table: &[T], indices: Uint<Self>) -> Option<(Uint<Self>, Uint<Self>, bool)> {
        let last = table.len().checked_sub(1)? as u32;
        let (place, is_transient) = SESSION
            .with_borrow_mut(|session| session.values.locate(&mut session.memory, bytemuck::cast_slice(table), last));
        Some((self.value(place), indices.min(self.value(place + 1)), is_transient))
    }

    /// The same as `repeat`, over plain words.
    fn words_loop(self, words: &mut [Uint<Self>], first: Mask<Self>, turn: &mut dyn FnMut(&mut [Uint<Self>])) {
        let variables: Vec<Node> =
            words.iter().map(|word| self.tape(|tape| tape.push(Kind::Variable, "$0", &[word.0]))).collect();
        let read = |words: &mut [Uint<Self>]| {
            words.iter_mut().zip(&variables).for_each(|(word, &variable)| *word = self.read("$0", &[variable]));
        };
        let start = self.tape(|tape| tape.push(Kind::LoopStart, "", &[]));
        read(words);
        turn(words);
        for (word, &variable) in words.iter().zip(&variables) {
            self.statement(Mask::splat(self, true), "$0 = $1", &[variable, word.0]);
        }
        self.tape(|tape| tape.push(Kind::LoopEnd(start, first.0), "", &[]));
        read(words);
    }
}

/// The place of each lane's row in groups, and the function that reads them.
pub struct Rows(Option<(Uint<Recorder>, &'static str)>);

impl Fields<Recorder> for Rows {
    fn group(&self, index: usize) -> (Vector<Recorder>, Float<Recorder>) {
        let (recorder, zero) = (Recorder(()), Vector::zero(Recorder(())));
        let read =
            |(row, template): (Uint<Recorder>, _)| recorder.expression::<Group>(template, &[(row + index as u32).0]);
        self.0.map_or((zero, zero.x), |row| read(row).floats())
    }
}

impl Lanes for Recorder {
    type Float = Node;
    type Uint = Node;
    type Mask = Node;
    type Counter = Uint<Self>;
    type Rows<'a, T: Pod> = Rows;

    operations!(methods);

    fn constant_float(self, value: f32) -> Node {
        self.constant(value)
    }

    fn constant_uint(self, value: u32) -> Node {
        self.constant(value)
    }

    fn constant_mask(self, value: bool) -> Node {
        self.constant(value)
    }

    fn uniform_float(self, value: f32) -> Node {
        self.with_bits(self.uniform_uint(value.to_bits()))
    }

    fn uniform_uint(self, value: u32) -> Node {
        self.value(SESSION.with_borrow_mut(|session| session.values.add(value))).0
    }

    fn any(self, mask: Node) -> bool {
        self.tape(|tape| {
            tape.is_guard[mask.0] = tape.bits(mask).is_none();
            tape.bits(mask) != Some(0)
        })
    }

    fn if_possible(self, mask: Node, is_possible: bool) -> Node {
        if is_possible { mask } else { self.constant(false) }
    }

    fn common(self, values: Node, _: Node) -> Option<u32> {
        self.tape(|tape| tape.bits(values))
    }

    fn rows<T: Pod>(self, table: &[T], indices: Uint<Self>) -> Rows {
        assert!(size_of::<T>().is_multiple_of(16), "a row is whole groups");
        Rows(self.locate(table, indices).map(|(start, index, is_transient)| {
            (
                start + index * (size_of::<T>() / 16) as u32,
                if is_transient { "transient_group($0)" } else { "tables[$0]" },
            )
        }))
    }

    fn words(self, table: &[u32], indices: Uint<Self>) -> Uint<Self> {
        let Some((start, index, is_transient)) = self.locate(table, indices) else { return uint(self, 0) };
        self.expression(if is_transient { "transient_word($0, $1)" } else { "table_word($0, $1)" }, &[start.0, index.0])
    }

    fn counted(self, counter: Uint<Self>) -> Uint<Self> {
        counter
    }

    fn row<T: Pod>(self, table: &[T], counter: Uint<Self>) -> impl Fields<Self> {
        self.rows(table, counter)
    }

    fn count(self, count: usize, mut body: impl FnMut(Uint<Self>)) {
        match count {
            0 => {}
            1 => body(uint(self, 0)),
            _ => self.repeat(&mut uint(self, 0), Mask::splat(self, true), |counter, _| {
                body(*counter);
                *counter += 1;
                counter.lt(Uint::uniform(self, count as u32))
            }),
        }
    }

    /// A thread that is in the loop is active, so `body` is given a constant mask.
    fn repeat<T: Pack<Self>>(
        self,
        state: &mut T,
        mut active: Mask<Self>,
        mut body: impl FnMut(&mut T, Mask<Self>) -> Mask<Self>,
    ) {
        if !active.any() {
            return;
        }
        let (first, mut words) = (active, Vec::new());
        active.for_words(&mut |word| words.push(*word));
        state.for_words(&mut |word| words.push(*word));
        let unpack = |words: &[Uint<Self>], state: &mut T| {
            let mut words = words[1..].iter();
            state.for_words(&mut |word| *word = *words.next().expect("the state keeps its shape"));
        };
        self.words_loop(&mut words, first, &mut |words| {
            self.statement(words[0].eq(0), "break", &[]);
            unpack(words, state);
            let (mut active, mut words) = (body(state, Mask::splat(self, true)), words.iter_mut());
            let mut keep = |word: &mut Uint<Self>| *words.next().expect("the state keeps its shape") = *word;
            active.for_words(&mut keep);
            state.for_words(&mut keep);
        });
        unpack(&words, state);
    }

    fn texels(
        self,
        images: &[Arc<Image>],
        numbers: Uint<Self>,
        Footprint { places, weights }: &Footprint<Self>,
        srgb: Mask<Self>,
        mask: Mask<Self>,
    ) -> (Vector<Self>, Float<Self>) {
        let place = SESSION.with_borrow_mut(|session| {
            let start = session.memory.add_images(images);
            session.values.add(start)
        });
        let [places, weights] = [*places, weights.map(Float::to_bits)].map(Group::new);
        let operands = [(self.value(place) + numbers).0, places.node(), weights.node(), srgb.0, mask.0];
        self.expression::<Group>("blend_texels($0, $1, $2, $3, $4)", &operands).floats()
    }

    fn colors(self, image: &Arc<Image>, footprint: &Footprint<Self>, mask: Mask<Self>) -> Vector<Self> {
        self.texels(std::slice::from_ref(image), uint(self, 0), footprint, Mask::splat(self, true), mask).0
    }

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
    ) -> R {
        body(self, a, b, c, d, e, f, g)
    }
}
