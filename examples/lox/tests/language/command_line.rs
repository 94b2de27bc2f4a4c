//! The prompt, the flags, and files that cannot be read or written.

use crate::runner::{RUNTIME_ERROR, finish, lox, prompt, script};
use std::process::Stdio;

const USAGE_ERROR: i32 = 64;
const IO_ERROR: i32 = 74;

#[test]
fn the_prompt_keeps_globals_and_captured_variables_across_errors() {
    let lines =
        "var get;\nprint;\n{ var a = 7; fun f() { return a; } get = f; nil(); }\nprint get();\n";
    for flags in [&[][..], &["--gc-stress"]] {
        let run = prompt(lines, flags);
        assert_eq!((run.code, run.printed()), (0, "> > > > 7\n> \n"));
        let errors = "[line 1] Error at ';': Expect expression.\n\
                      Can only call functions and classes.\n[line 1] in script\n";
        assert_eq!(run.stderr, errors);
    }
}

#[test]
fn an_unreadable_script_is_named() {
    let directory = tempfile::tempdir().unwrap();
    for path in [directory.path(), &directory.path().join("missing.lox")] {
        let run = finish(lox().arg(path));
        assert_eq!(run.code, IO_ERROR);
        assert!(
            run.stderr
                .starts_with(&format!("Could not open file \"{}\": ", path.display()))
        );
    }
}

#[test]
fn bad_arguments_are_a_usage_error() {
    for arguments in [["one.lox", "two.lox"], ["--max-heap", "plenty"]] {
        assert_eq!(
            lox().args(arguments).output().unwrap().status.code(),
            Some(USAGE_ERROR)
        );
    }
}

#[test]
fn a_closed_output_stops_the_script() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "while (true) print 1;").unwrap();
    // A pipe whose reader has exited.
    let mut reader = lox()
        .arg("--help")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let writer = reader.stdin.take().unwrap();
    reader.wait().unwrap();
    let run = finish(lox().arg(file.path()).stdout(writer));
    assert_eq!(run.code, IO_ERROR);
    assert!(run.stderr.starts_with("Could not write the output: "));
}

#[test]
fn stress_collects_at_every_allocation() {
    let collections = |flags| {
        let run = script("class A {} for (var i = 0; i < 100; i = i + 1) A();", flags);
        run.statistic("young collections") + run.statistic("full collections")
    };
    assert!(collections(&[]) < 10);
    assert!(collections(&["--gc-stress"]) >= 100);
}

#[test]
fn the_snapshot_shows_what_the_globals_hold_even_after_an_error() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let flags = ["--heap-snapshot", file.path().to_str().unwrap()];
    let run = script("class A {} var a = A(); nil();", &flags);
    assert_eq!(run.code, RUNTIME_ERROR);
    let snapshot: serde_json::Value = serde_json::from_reader(&file).unwrap();
    let strings = snapshot["strings"].to_string();
    assert!(
        strings.contains("globals") && strings.contains("Instance"),
        "{strings}"
    );
}

#[test]
fn an_unwritable_snapshot_is_named() {
    let directory = tempfile::tempdir().unwrap();
    let run = script("", &["--heap-snapshot", directory.path().to_str().unwrap()]);
    assert_eq!(run.code, IO_ERROR);
    assert!(run.stderr.starts_with("Could not write file "));
}
