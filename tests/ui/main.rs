//! Programs that must not compile. Each file in `cases` has one mistake.
//!
//! After changing a message, rewrite the expected ones with `TRYBUILD=overwrite`.

#![cfg(not(gc_no_pages))]

use static_assertions::assert_not_impl_any;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The compiler that wrote the `.stderr` files. Others word their errors differently.
const REFERENCE_COMPILER: &str = "rustc 1.95.0 ";

// As cases, these would pin the private fields that the compiler's notes list.
assert_not_impl_any!(gc::Gc<u8>: Send, Sync);
assert_not_impl_any!(gc::Gc<str>: Send, Sync);
assert_not_impl_any!(gc::Weak<u8>: Send, Sync);
assert_not_impl_any!(gc::Root<u8>: Send, Sync);
assert_not_impl_any!(gc::Closure<dyn Fn() + Send + Sync>: Send, Sync);
assert_not_impl_any!(gc::WeakMap<u8, u8>: Send, Sync);
assert_not_impl_any!(gc::SuspendGuard: Send, Sync);
assert_not_impl_any!(gc::ExternalBytes: Send, Sync);
assert_not_impl_any!(gc::Tracer: Send, Sync);

#[test]
fn mistakes_do_not_compile() {
    let cases = if is_reference_compiler() {
        PathBuf::from("tests/ui/cases")
    } else {
        // SAFETY: this is the binary's only test, so no other thread reads the environment.
        unsafe { env::set_var("TRYBUILD", "overwrite") };
        // Now any message is accepted, and written beside a copy. A case that compiles still fails.
        copy_of_cases()
    };
    trybuild::TestCases::new().compile_fail(cases.join("*.rs"));
}

fn is_reference_compiler() -> bool {
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let version = Command::new(rustc).arg("--version").output().unwrap();
    version.stdout.starts_with(REFERENCE_COMPILER.as_bytes())
}

fn copy_of_cases() -> PathBuf {
    let copy = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ui-cases");
    if copy.exists() {
        fs::remove_dir_all(&copy).unwrap();
    }
    fs::create_dir_all(&copy).unwrap();
    for entry in fs::read_dir("tests/ui/cases").unwrap() {
        let entry = entry.unwrap();
        fs::copy(entry.path(), copy.join(entry.file_name())).unwrap();
    }
    copy
}
