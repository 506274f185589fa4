//! Records what generic code does, and prints it as WGSL (after Jakob et al. 2022, "Dr.Jit: a just-in-time compiler for
//! differentiable rendering").
//!
//! A [`Recorder`]'s numbers are the steps of a tape. Every call is unfolded, as a driver would do anyway. Constants are
//! folded, so what a scene lacks leaves no code.

mod memory;
mod ops;
mod print;
mod schedule;
mod tape;

use std::borrow::Cow;
use std::cell::RefCell;

use bytemuck::Pod;
pub use memory::Memory;
use memory::Values;
pub use tape::Node;
use tape::{Kind, Tape};

use crate::{Float, Mask, Uint, Vector};

/// What recorded functions call. It reads the storage buffers `tables`, `texels` and `values`.
pub const PRELUDE: &str = include_str!("prelude.wgsl");

/// One thread of a shader is one lane.
#[derive(Clone, Copy)]
pub struct Recorder(());

#[derive(Default)]
struct Session {
    tape: Tape,
    memory: Memory,
    values: Values,
}

thread_local! {
    /// Numbers are `Copy` and have no lifetime, so they can't hold their tape.
    static SESSION: RefCell<Session> = RefCell::default();
}

/// Runs `work`, which records the functions for one picture. Also returns the contents of their buffer `values`.
pub fn record<R>(memory: &mut Memory, work: impl FnOnce(Recorder) -> R) -> (R, Vec<u32>) {
    SESSION.set(Session { memory: std::mem::take(memory), ..Session::default() });
    let (result, session) = (work(Recorder(())), SESSION.take());
    *memory = session.memory;
    (result, session.values.into_words())
}

/// A type that both languages have.
pub trait Wgsl: Copy {
    const TYPE: &str;

    fn node(self) -> Node;
    fn of(node: Node) -> Self;
}

macro_rules! wgsl {
    ($($type:ident = $name:literal),+) => {$(
        impl Wgsl for $type<Recorder> {
            const TYPE: &str = $name;

            fn node(self) -> Node {
                self.0
            }

            fn of(node: Node) -> Self {
                Self(node, Recorder(()))
            }
        }
    )+};
}

wgsl!(Float = "f32", Uint = "u32", Mask = "bool");

/// Four words, in which recorded code and handwritten WGSL pass each other all else.
#[derive(Clone, Copy)]
pub struct Group(Node);

impl Wgsl for Group {
    const TYPE: &str = "vec4u";

    fn node(self) -> Node {
        self.0
    }

    fn of(node: Node) -> Self {
        Self(node)
    }
}

impl Group {
    pub fn new(words: [Uint<Recorder>; 4]) -> Self {
        Recorder(()).expression("vec4u($0, $1, $2, $3)", &words.map(Wgsl::node))
    }

    pub fn of_floats(Vector { x, y, z }: Vector<Recorder>, w: Float<Recorder>) -> Self {
        Self::new([x, y, z, w].map(Float::to_bits))
    }

    pub fn words(self) -> [Uint<Recorder>; 4] {
        ["$0.x", "$0.y", "$0.z", "$0.w"].map(|template| Recorder(()).expression(template, &[self.0]))
    }

    pub fn floats(self) -> (Vector<Recorder>, Float<Recorder>) {
        let [x, y, z, w] = self.words().map(Float::from_bits);
        (Vector::new(x, y, z), w)
    }
}

/// In a template, `$0` to `$9` stand for the operands.
impl Recorder {
    fn tape<R>(self, work: impl FnOnce(&mut Tape) -> R) -> R {
        SESSION.with_borrow_mut(|session| work(&mut session.tape))
    }

    /// The text of a function with this `signature`. No lanes may pass from one function to another.
    pub fn function(self, signature: &str, body: impl FnOnce()) -> String {
        self.tape(std::mem::take);
        body();
        print::function(signature, &self.tape(std::mem::take))
    }

    /// One that has the same value wherever it stands.
    pub fn expression<T: Wgsl>(self, template: impl Into<Cow<'static, str>>, operands: &[Node]) -> T {
        T::of(self.tape(|tape| tape.push(Kind::Pure(T::TYPE), template, operands)))
    }

    /// One that depends on the statements before it.
    pub fn read<T: Wgsl>(self, template: impl Into<Cow<'static, str>>, operands: &[Node]) -> T {
        T::of(self.tape(|tape| tape.push(Kind::Read(T::TYPE), template, operands)))
    }

    /// Runs where `mask` is set.
    pub fn statement(self, mask: Mask<Self>, template: impl Into<Cow<'static, str>>, operands: &[Node]) {
        if mask.any() {
            self.tape(|tape| tape.push(Kind::Statement(mask.0), template, operands));
        }
    }

    /// Ends a function.
    pub fn give_back(self, result: impl Wgsl) {
        self.statement(Mask::splat(self, true), "return $0", &[result.node()]);
    }

    /// Says that a table lasts only for this picture. All others must outlive the [`Memory`], and stay as they are.
    pub fn transient<T: Pod>(self, table: &[T]) {
        SESSION.with_borrow_mut(|session| session.values.add_table(bytemuck::cast_slice(table)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Lanes, float, only, uint, uniform};

    fn text(body: impl FnOnce(Recorder, Float<Recorder>) -> Float<Recorder>) -> (String, Vec<u32>) {
        record(&mut Memory::default(), |recorder| {
            recorder
                .function("fn f(x: f32) -> f32", || recorder.give_back(body(recorder, recorder.expression("x", &[]))))
        })
    }

    #[test]
    fn constants_fold_and_what_is_unused_or_repeated_leaves_no_code() {
        let (text, _) = text(|lanes, x| {
            _ = x.floor();
            let never = x.gt(0.0).if_possible(false);
            assert!(!never.any());
            never.select(x.abs(), x.sqrt() + x.sqrt() * (float(lanes, 2.0) * 3.0))
        });
        assert!(text.contains("6.0f") && text.matches("sqrt").count() == 1, "{text}");
        assert!(["floor", "abs", "select"].iter().all(|word| !text.contains(word)), "{text}");
    }

    #[test]
    fn what_only_a_guard_needs_goes_under_an_if() {
        let (text, _) = text(|_, x| {
            let positive = x.gt(0.0);
            assert!(positive.any());
            let (root, both) = (x.sqrt(), x.floor());
            only(root + both, positive) + both
        });
        let [floor, opening, root, closing] = ["floor", "if ", "sqrt", "}"].map(|word| text.find(word).unwrap());
        assert!(floor < opening && opening < root && root < closing, "{text}");
    }

    #[test]
    fn another_uniform_changes_the_values_and_not_the_text() {
        let [one, other] = [1.0, 0.5].map(|scale| text(|lanes, x| x * uniform(lanes, scale)));
        assert!(one.0 == other.0 && one.1.contains(&1.0_f32.to_bits()) && other.1.contains(&0.5_f32.to_bits()));
    }

    #[test]
    fn a_table_is_uploaded_once() {
        let (table, mut memory) = ([7_u32; 6], Memory::default());
        for wanted in [32, 0] {
            record(&mut memory, |lanes| [0, 1].map(|index| lanes.words(&table, uint(lanes, index))));
            assert_eq!(memory.take_new_tables().len(), wanted);
        }
    }
}
