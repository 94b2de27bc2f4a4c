//! Each script prints what its `// expect:` comments say.

use crate::runner::{check, expected_output, script};

macro_rules! scripts {
    ($($name:ident in $directory:literal,)*) => {$(
        #[test]
        fn $name() {
            let source = include_str!(concat!("../", $directory, "/", stringify!($name), ".lox"));
            check(source, 0, &expected_output(source), "");
        }
    )*};
}

scripts! {
    values in "scripts",
    numbers in "scripts",
    variables in "scripts",
    control_flow in "scripts",
    functions in "scripts",
    closures in "scripts",
    classes in "scripts",
    inheritance in "scripts",
    recursive_closure in "scripts/cycles",
    bound_method in "scripts/cycles",
    doubly_linked_list in "scripts/cycles",
}

#[test]
fn an_empty_script_prints_nothing() {
    check("", 0, "", "");
}

#[test]
fn a_string_may_hold_any_bytes() {
    assert_eq!(
        script(b"print \"\xff\" + \"\xfe\";\r\n", &[]).stdout,
        b"\xff\xfe\n"
    );
}
