//! What the library promises, case by case. Each test has a thread, and so a heap, of its own.

mod buffers;
mod closure_options;
mod closures;
mod collection;
mod construction;
mod conversions;
mod deep_graphs;
mod differential;
mod drop_order;
mod drops;
mod finalizers;
mod formatting;
mod futures;
mod generations;
#[cfg(feature = "heapsnapshot")]
mod heapsnapshots;
mod identity;
mod incremental;
mod inspection;
mod leaks;
mod limits;
mod once_closures;
#[cfg(all(panic = "unwind", not(target_family = "wasm")))]
mod panic_hooks;
#[cfg(panic = "unwind")]
mod panics;
mod pointers;
mod public_traits;
mod settings;
mod snapshot_files;
mod stress_variable;
mod support;
mod unsized_values;
mod untraced;
mod weak_maps;
