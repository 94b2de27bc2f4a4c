//! The first law: on the default settings, garbage is bounded, wherever its bytes are kept.

// Each case needs a new heap, which takes a thread, and is about size.
#![cfg(not(any(target_family = "wasm", miri)))]

mod law;
mod memory;
mod observers;
mod places;
mod programs;
mod unseen;
