//! Ordinary programs that leave collection automatic, at the sizes and in the shapes where a collector
//! could go quadratic, keep garbage or pause for long. Each counts work or bytes.

// Most cases need a new heap, which takes a thread.
#![cfg(not(target_family = "wasm"))]

mod box_chains;
mod contexts;
mod meter;
mod observers;
mod pauses;
mod resources;
mod shapes;
mod slots;
mod soft_limit;
#[allow(dead_code)]
#[path = "../behaviour/support.rs"]
mod support;
mod thresholds;
mod turnover;
mod windows;
mod work;
