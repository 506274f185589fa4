//! What the reader tells the schema of the keys that it asks for.

use std::cell::RefCell;

/// What a key's value may be.
#[derive(Clone, Copy)]
pub enum Form {
    /// One of the schema's definitions.
    Defined(&'static str),
    /// The definition that has the key's own name.
    Own,
    Pair(&'static Form),
    Choice(fn() -> Vec<&'static str>),
}

#[derive(Clone, Copy)]
pub struct Key {
    pub name: &'static str,
    pub form: Form,
    pub required: bool,
}

thread_local! {
    /// Of the last table that had an unknown key.
    pub static KNOWN: RefCell<Vec<Key>> = const { RefCell::new(Vec::new()) };
}
