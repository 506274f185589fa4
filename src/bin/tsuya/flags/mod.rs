//! The flags that several commands share.

pub mod budget;
pub mod figure;
pub mod files;
pub mod help;
pub mod look;
pub mod picture;
pub mod series;
pub mod serving;
pub mod values;
