//! Saving and loading with serde. Each test has a thread, and so a heap, of its own.

#![cfg(feature = "serde")]

mod atlas;
mod attributes;
mod documents;
mod edits;
mod fixtures;
mod formats;
mod keys;
mod keys_on_cycles;
mod limits;
mod models;
mod plain;
mod random;
mod round_trips;
#[allow(dead_code)]
#[path = "../behaviour/support.rs"]
mod support;
mod trait_objects;
