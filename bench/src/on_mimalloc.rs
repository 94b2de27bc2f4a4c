//! The driver on mimalloc: a binary of its own, so that no allocation pays for the choice.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

include!("main.rs");
