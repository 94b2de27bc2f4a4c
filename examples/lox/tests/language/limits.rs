//! Each limit of the compiler, just inside and just outside.

use crate::runner::{COMPILE_ERROR, check, script};

fn numbered(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

#[track_caller]
fn limit(most: usize, error: &str, source: impl Fn(usize) -> String) {
    check(&source(most), 0, "", "");
    check(
        &source(most + 1),
        COMPILE_ERROR,
        "",
        &format!("[line 1] Error at {error}"),
    );
}

#[test]
fn constants() {
    limit(256, "'256': Too many constants in one chunk.", |count| {
        numbered(count, " ", |n| format!("{n};"))
    });
}

#[test]
fn locals() {
    limit(
        255,
        "'v255': Too many local variables in function.",
        |count| format!("{{ {} }}", numbered(count, " ", |n| format!("var v{n};"))),
    );
}

#[test]
fn upvalues() {
    limit(
        256,
        "'v256': Too many closure variables in function.",
        |count| {
            let outer = numbered(200, " ", |n| format!("var v{n};"));
            let middle = numbered(100, " ", |n| format!("var v{};", 200 + n));
            let uses = numbered(count, " ", |n| format!("v{n};"));
            format!(
                "fun a() {{ {outer} fun b() {{ {middle} fun c() {{ {uses} }} c(); }} b(); }} a();"
            )
        },
    );
}

#[test]
fn parameters_and_arguments() {
    let function = |count| format!("fun f({}) {{}}", numbered(count, ",", |n| format!("p{n}")));
    limit(
        255,
        "'p255': Can't have more than 255 parameters.",
        function,
    );
    limit(255, "'nil': Can't have more than 255 arguments.", |count| {
        format!("{} f({});", function(255), vec!["nil"; count].join(","))
    });
}

#[test]
fn jumps() {
    limit(32_766, "'}': Loop body too large.", |count| {
        format!("while (false) {{ {} }}", "nil;".repeat(count))
    });
    limit(32_767, "'}': Too much code to jump over.", |count| {
        format!("if (true) {{ {} }}", "nil;".repeat(count))
    });
}

#[test]
fn deep_nesting_is_one_error() {
    for (open, middle, close) in [
        ("(", "nil", ")"),
        ("!", "nil", ""),
        ("nil == (", "nil", ")"),
        ("{", "", "}"),
        ("if (false) {} else ", "nil", ""),
        ("fun f() {", "", "}"),
        ("class A { m() {", "", "}}"),
    ] {
        let end = if middle.is_empty() { "" } else { ";" };
        let source = |depth| format!("{}{middle}{}{end}", open.repeat(depth), close.repeat(depth));
        check(&source(100), 0, "", "");
        let run = script(source(20_000), &[]);
        assert_eq!(
            (run.code, run.stderr.lines().count()),
            (COMPILE_ERROR, 1),
            "{open}"
        );
        assert!(
            run.stderr.ends_with("Too much nesting.\n"),
            "{}",
            run.stderr
        );
    }
}
