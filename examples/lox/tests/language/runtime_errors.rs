//! Every runtime error but running out of memory.

use crate::runner::{RUNTIME_ERROR, check};

#[test]
#[rustfmt::skip]
fn each_error_has_its_message_and_line() {
    for (source, message) in [
        ("-nil;", "Operand must be a number."),
        ("1 - nil;", "Operands must be numbers."),
        ("nil * 1;", "Operands must be numbers."),
        ("true / 1;", "Operands must be numbers."),
        ("\"a\" < \"b\";", "Operands must be numbers."),
        ("1 > nil;", "Operands must be numbers."),
        ("\"a\" + 1;", "Operands must be two numbers or two strings."),
        ("missing;", "Undefined variable 'missing'."),
        ("missing = 1;", "Undefined variable 'missing'."),
        ("A().missing;", "Undefined property 'missing'."),
        ("A().missing();", "Undefined property 'missing'."),
        ("A.field;", "Only instances have properties."),
        ("A.field = 1;", "Only instances have fields."),
        ("A.method();", "Only instances have methods."),
        ("\"text\"();", "Can only call functions and classes."),
        ("var a = A(); a.field = 1; a.field();", "Can only call functions and classes."),
        ("fun f(a, b) {} f(1);", "Expected 2 arguments but got 1."),
        ("A(1);", "Expected 0 arguments but got 1."),
        ("class B { init(a) {} } B();", "Expected 1 arguments but got 0."),
        ("class B < clock {}", "Superclass must be a class."),
    ] {
        let source = format!("class A {{}} print 1;\n{source}\nprint 2;");
        check(&source, RUNTIME_ERROR, "1\n", &format!("{message}\n[line 2] in script"));
    }
}

#[test]
fn the_trace_lists_calls_innermost_first() {
    for access in ["super.missing", "super.missing()"] {
        let source = format!(
            "class A {{}}
            class B < A {{ method() {{ {access}; }} }}
            fun outer() {{ B().method(); }}
            outer();"
        );
        let trace = "Undefined property 'missing'.\n\
                     [line 2] in method()\n[line 3] in outer()\n[line 4] in script";
        check(&source, RUNTIME_ERROR, "", trace);
    }
}

#[test]
fn endless_recursion_overflows_at_64_frames() {
    let calls = "[line 1] in f()\n".repeat(63);
    let trace = format!("Stack overflow.\n{calls}[line 2] in script");
    check("fun f() { f(); }\nf();", RUNTIME_ERROR, "", &trace);
}
