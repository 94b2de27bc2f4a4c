//! Programs that must not compile. Each file in `cases` has one mistake.
//!
//! After changing a message, rewrite the expected ones with `TRYBUILD=overwrite`.

#![cfg(not(any(gc_no_pages, miri)))]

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
    if is_reference_compiler() {
        return trybuild::TestCases::new().compile_fail("tests/ui/cases/*.rs");
    }
    // SAFETY: this is the binary's only test, so no other thread reads the environment.
    unsafe { env::set_var("TRYBUILD", "overwrite") };
    // This compiler's messages are written beside a copy. A case that compiles still fails.
    let copy = copy_of_cases();
    trybuild::TestCases::new().compile_fail(copy.join("*.rs"));

    let source = text_under(Path::new("gc/src")) + &text_under(Path::new("gc-derive/src"));
    for entry in fs::read_dir("tests/ui/cases").unwrap() {
        let path = entry.unwrap().path();
        if path
            .extension()
            .is_some_and(|extension| extension == "stderr")
        {
            let expected = fs::read_to_string(&path).unwrap();
            let actual = fs::read_to_string(copy.join(path.file_name().unwrap())).unwrap();
            for words in essentials(&expected, &source) {
                assert!(
                    actual.contains(words),
                    "{} lacks {words:?}:\n{actual}",
                    path.display()
                );
            }
        }
    }
}

/// What every compiler must say: the first error's code, and the phrases of its message and of the notes
/// that come from our own source. An error that has neither must have the same message.
fn essentials<'a>(expected: &'a str, source: &str) -> Vec<&'a str> {
    let first = expected
        .lines()
        .find(|line| line.starts_with("error"))
        .unwrap();
    let (level, message) = first.split_once(": ").unwrap();
    let notes = expected
        .lines()
        .filter_map(|line| line.trim().strip_prefix("= note: "));
    let phrases = notes.chain([message]).flat_map(|line| line.split('`'));
    let mut words =
        Vec::from_iter(phrases.filter(|phrase| phrase.len() > 20 && source.contains(phrase)));
    words.push(if level == "error" && words.is_empty() {
        message
    } else {
        level
    });
    words
}

fn text_under(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .map(|entry| text_under(&entry.unwrap().path()))
            .collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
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
