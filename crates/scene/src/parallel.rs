//! Work on all threads. Rayon's code is compiled anew for each closure, which is slow, so here it sees only three.

use std::sync::Mutex;

use rayon::ThreadPool;
use rayon::prelude::*;

#[inline(never)]
fn for_each_index(count: usize, work: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().with_max_len(1).for_each(work);
}

#[inline(never)]
fn run_both(first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
    rayon::join(first, second);
}

/// Keeps the order. Each item takes a lock, so it is for items as large as a mesh or a row of an image.
pub fn map<T: Send, U: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> U + Sync) -> Vec<U> {
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    for_each_index(slots.len(), &|index| {
        let (item, result) = &mut *slots[index].lock().expect("each slot has one holder");
        *result = item.take().map(&work);
    });
    slots.into_iter().map(|slot| slot.into_inner().ok().and_then(|slot| slot.1).expect("each slot is filled")).collect()
}

/// As [`map`]. `work` also gets each item's index.
pub fn for_each<T: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(usize, T) + Sync) {
    map(items.into_iter().enumerate(), |(index, item)| work(index, item));
}

pub fn join<A: Send, B: Send>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B + Send) -> (A, B) {
    let (mut first, mut second, mut one, mut other) = (Some(first), Some(second), None, None);
    run_both(&mut || one = first.take().map(|work| work()), &mut || other = second.take().map(|work| work()));
    one.zip(other).expect("both have run")
}

/// Threads of one's own.
pub struct Pool(pub ThreadPool);

impl Pool {
    /// Runs `work` on one of them, and all that it starts on the others.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let (mut work, mut result) = (Some(work), None);
        self.run(&mut || result = work.take().map(|work| work()));
        result.expect("it has run")
    }

    #[inline(never)]
    fn run(&self, work: &mut (dyn FnMut() + Send)) {
        self.0.install(work);
    }
}
