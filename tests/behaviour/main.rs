//! What the library promises, case by case. Each test has a thread, and so a heap, of its own.

#![cfg_attr(gc_nightly, feature(arbitrary_self_types))]

mod attachments;
mod buffers;
mod closure_options;
mod closures;
mod collection;
mod comparing;
mod construction;
mod conversions;
mod deep_graphs;
mod differential;
mod drop_order;
mod drops;
mod finalizers;
mod formatting;
mod frozen;
mod futures;
mod generations;
#[cfg(feature = "heapsnapshot")]
mod heapsnapshots;
mod identity;
mod incremental;
mod inspection;
#[cfg(all(panic = "unwind", not(target_family = "wasm")))]
mod isolates;
mod leaks;
mod limits;
#[cfg(gc_nightly)]
mod nightly;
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

#[test]
#[cfg(target_family = "wasm")]
fn an_isolate_is_an_error_where_there_are_no_threads() {
    let error = gc::Isolate::spawn_with(std::thread::Builder::new(), || ()).unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::Unsupported);
}
