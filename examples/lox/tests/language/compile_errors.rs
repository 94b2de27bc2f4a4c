//! Every compile error but those of the limits.

use crate::runner::{COMPILE_ERROR, check};

/// Each case is a script, and the first error in it after the line number.
fn first_errors(cases: &[(&str, &str)]) {
    for (source, error) in cases {
        for flags in [&[][..], &["--gc-stress"]] {
            let run = crate::runner::script(format!("print 1;\n{source}"), flags);
            assert_eq!((run.code, run.printed()), (COMPILE_ERROR, ""), "{source}");
            assert_eq!(
                run.stderr.lines().next().unwrap(),
                format!("[line 2] Error{error}")
            );
        }
    }
}

#[test]
#[rustfmt::skip]
fn in_tokens_and_expressions() {
    first_errors(&[
        ("1 @ 2;", ": Unexpected character."),
        ("\"open", ": Unterminated string."),
        ("1 +;", " at ';': Expect expression."),
        (".5;", " at '.': Expect expression."),
        ("5.;", " at ';': Expect property name after '.'."),
        ("(1;", " at ';': Expect ')' after expression."),
        ("f(1;", " at ';': Expect ')' after arguments."),
        ("1", " at end: Expect ';' after expression."),
        ("a + b = 1;", " at '=': Invalid assignment target."),
        ("(a) = 1;", " at '=': Invalid assignment target."),
        ("-a.b = 1;", " at '=': Invalid assignment target."),
    ]);
}

#[test]
#[rustfmt::skip]
fn in_statements() {
    first_errors(&[
        ("print 1 2;", " at '2': Expect ';' after value."),
        ("{", " at end: Expect '}' after block."),
        ("if 1", " at '1': Expect '(' after 'if'."),
        ("if (1 {}", " at '{': Expect ')' after condition."),
        ("if (1) var a;", " at 'var': Expect expression."),
        ("while 1", " at '1': Expect '(' after 'while'."),
        ("while (1 {}", " at '{': Expect ')' after condition."),
        ("for 1", " at '1': Expect '(' after 'for'."),
        ("for (; 1) {}", " at ')': Expect ';' after loop condition."),
        ("for (;; 1 {}", " at '{': Expect ')' after for clauses."),
        ("return;", " at 'return': Can't return from top-level code."),
        ("fun f() { return 1 }", " at '}': Expect ';' after return value."),
    ]);
}

#[test]
#[rustfmt::skip]
fn in_variables_and_functions() {
    first_errors(&[
        ("var nil;", " at 'nil': Expect variable name."),
        ("var a 1;", " at '1': Expect ';' after variable declaration."),
        ("{ var a; var a; }", " at 'a': Already a variable with this name in this scope."),
        ("fun f(a, a) {}", " at 'a': Already a variable with this name in this scope."),
        ("{ var a = a; }", " at 'a': Can't read local variable in its own initializer."),
        ("fun () {}", " at '(': Expect function name."),
        ("fun f {}", " at '{': Expect '(' after function name."),
        ("fun f(1) {}", " at '1': Expect parameter name."),
        ("fun f(a b) {}", " at 'b': Expect ')' after parameters."),
        ("fun f() 1;", " at '1': Expect '{' before function body."),
    ]);
}

#[test]
#[rustfmt::skip]
fn in_classes() {
    first_errors(&[
        ("class {}", " at '{': Expect class name."),
        ("class A;", " at ';': Expect '{' before class body."),
        ("class A {", " at end: Expect '}' after class body."),
        ("class A { 1 }", " at '1': Expect method name."),
        ("class A < {}", " at '{': Expect superclass name."),
        ("class A < A {}", " at 'A': A class can't inherit from itself."),
        ("class A { init() { return 1; } }", " at 'return': Can't return a value from an initializer."),
        ("class A { m() { this = 1; } }", " at '=': Invalid assignment target."),
        ("fun f() { this; }", " at 'this': Can't use 'this' outside of a class."),
        ("super.m();", " at 'super': Can't use 'super' outside of a class."),
        ("class A { m() { super.m(); } }", " at 'super': Can't use 'super' in a class with no superclass."),
        ("class A < B { m() { super; } }", " at ';': Expect '.' after 'super'."),
        ("class A < B { m() { super.; } }", " at ';': Expect superclass method name."),
    ]);
}

#[test]
fn each_bad_statement_gets_one_error() {
    let errors = "[line 1] Error at '=': Expect variable name.\n\
                  [line 4] Error at ';': Expect expression.";
    check(
        "var = = 1;\nprint \"a\nb\";\nprint;",
        COMPILE_ERROR,
        "",
        errors,
    );
}
