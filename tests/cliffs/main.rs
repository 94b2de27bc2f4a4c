//! Ordinary programs that leave collection automatic, at the sizes and in the shapes where a collector
//! could go quadratic, keep garbage or pause for long. Each counts work or bytes.
//!
//! Under Miri only `thresholds` is built, since the rest are about size alone.

// Most cases need a new heap, which takes a thread.
#![cfg(not(target_family = "wasm"))]

#[cfg(not(miri))]
mod box_chains;
#[cfg(not(miri))]
mod contexts;
#[cfg_attr(miri, allow(dead_code))]
mod meter;
#[cfg(not(miri))]
mod observers;
#[cfg(not(miri))]
mod pauses;
#[cfg(not(miri))]
mod resources;
#[cfg(not(miri))]
mod shapes;
#[cfg(not(miri))]
mod slots;
#[cfg(not(miri))]
mod soft_limit;
#[allow(dead_code)]
#[path = "../behaviour/support.rs"]
mod support;
mod thresholds;
#[cfg(not(miri))]
mod turnover;
#[cfg(not(miri))]
mod windows;
#[cfg(not(miri))]
mod work;
