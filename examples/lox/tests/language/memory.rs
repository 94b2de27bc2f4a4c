//! Cycles are reclaimed, and `--max-heap` and `--soft-limit` hold.

use crate::runner::{RUNTIME_ERROR, expected_output, prompt, script};

const CYCLES: [&str; 3] = [
    include_str!("../scripts/cycles/recursive_closure.lox"),
    include_str!("../scripts/cycles/bound_method.lox"),
    include_str!("../scripts/cycles/doubly_linked_list.lox"),
];

const SMALL_HEAP: &[&str] = &["--max-heap", "100000"];
const SOFT_LIMIT: &[&str] = &["--soft-limit", "1000000"];
const AT_SOFT_LIMIT: &str =
    "Out of memory: the script has reached the soft limit of 1000000 bytes.\n";

fn with_rounds(source: &str, rounds: usize) -> String {
    assert!(source.starts_with("var rounds = 20;"));
    source.replacen("20", &rounds.to_string(), 1)
}

#[test]
fn cycles_made_in_a_loop_run_in_bounded_memory() {
    for source in CYCLES {
        let [short, long] = [30_000, 120_000].map(|rounds| {
            let run = script(with_rounds(source, rounds), &[]);
            assert_eq!(run.printed(), expected_output(source));
            run.statistic("most bytes at a collection")
        });
        assert!(long < 2 * short, "{short} bytes grew to {long}:\n{source}");
    }
}

#[test]
fn garbage_does_not_count_against_the_limit() {
    for source in CYCLES {
        for flags in [SMALL_HEAP, &["--soft-limit", "20000"]] {
            let run = script(with_rounds(source, 10_000), flags);
            assert_eq!((run.code, run.printed()), (0, &*expected_output(source)));
        }
    }
}

#[test]
fn live_objects_and_strings_do() {
    for source in [
        "class A {} var head; while (true) { var a = A(); a.next = head; head = a; }",
        "var head; while (true) { var next = head; fun f() { f; next; } head = f; }",
        "var text = \"x\"; for (var i = 0; i < 17; i = i + 1) text = text + text;",
    ] {
        let run = script(source, SMALL_HEAP);
        assert_eq!(
            (run.code, &*run.stderr),
            (RUNTIME_ERROR, "Out of memory.\n[line 1] in script\n")
        );
    }
}

#[test]
fn so_do_the_fields_of_large_instances() {
    let list_of_200 = |fields| {
        let fill: String = (0..fields).map(|n| format!("a.f{n} = nil;")).collect();
        let body = format!("var a = A(); a.next = head; head = a; {fill}");
        let source =
            format!("class A {{}} var head; for (var i = 0; i < 200; i = i + 1) {{ {body} }}");
        script(source, SMALL_HEAP).code
    };
    assert_eq!((list_of_200(2), list_of_200(50)), (0, RUNTIME_ERROR));
}

#[test]
fn any_limit_gives_the_right_output_or_a_clean_error() {
    let source = include_str!("../scripts/inheritance.lox");
    let expected = expected_output(source);
    let mut codes: Vec<i32> = (0..40)
        .map(|step| {
            let run = script(source, &["--max-heap", &(step * 1000).to_string()]);
            assert!(expected.starts_with(run.printed()));
            assert_eq!(run.code != 0, run.stderr.starts_with("Out of memory."));
            run.code
        })
        .collect();
    codes.dedup();
    assert_eq!(codes, [RUNTIME_ERROR, 0]);
}

#[test]
fn the_prompt_works_after_running_out() {
    let lines = "class A {}
        { var head; while (true) { var a = A(); a.next = head; a.own = a; head = a; } }
        print A();";
    let run = prompt(lines, SMALL_HEAP);
    assert!(run.stderr.starts_with("Out of memory."));
    assert_eq!(run.printed(), "> > > A instance\n> \n");
}

#[test]
fn the_soft_limit_stops_loops_and_recursion_before_twice_the_limit() {
    // Each ends by itself, so that a limit that is missed fails the test and spares the machine.
    for source in [
        "class A {} var head; for (var i = 0; i < 100000; i = i + 1) { var a = A(); a.next = head; head = a; }",
        "class A {} fun tree(n) { var a = A(); if (n > 0) { a.l = tree(n - 1); a.r = tree(n - 1); } return a; } tree(16);",
    ] {
        let run = script(source, SOFT_LIMIT);
        assert_eq!(run.code, RUNTIME_ERROR, "{source}");
        assert!(run.stderr.starts_with(AT_SOFT_LIMIT), "{}", run.stderr);
        assert!((1_000_000..2_000_000).contains(&run.statistic("most bytes at a collection")));
    }
}

#[test]
fn the_soft_limit_counts_text_once_and_at_once() {
    let doubled = |times| {
        let source = format!("var text = \"xx\"; {}", "text = text + text;".repeat(times));
        script(source, SOFT_LIMIT).code
    };
    assert_eq!((doubled(18), doubled(19)), (0, RUNTIME_ERROR));
}

#[test]
fn the_soft_limit_counts_fields_once() {
    let fill: String = (0..50).map(|n| format!("a.f{n} = nil;")).collect();
    // Each instance takes about 1,600 bytes.
    let list_of = |length| {
        let body = format!("var a = A(); a.next = head; head = a; {fill}");
        let rounds =
            format!("for (var i = 0; i < 10000; i = i + 1) if (i < {length}) {{ {body} }}");
        script(format!("class A {{}} var head; {rounds}"), SOFT_LIMIT).code
    };
    assert_eq!((list_of(450), list_of(900)), (0, RUNTIME_ERROR));
}

#[test]
fn at_the_soft_limit_the_prompt_can_still_let_go() {
    let lines = "class A {} var head;
        for (var i = 0; i < 100000; i = i + 1) { var a = A(); a.next = head; a.own = a; head = a; }
        head = nil;
        for (var i = 0; i < 1000; i = i + 1) A(); print A();";
    let run = prompt(lines, SOFT_LIMIT);
    assert_eq!(run.stderr, format!("{AT_SOFT_LIMIT}[line 1] in script\n"));
    assert_eq!(run.printed(), "> > > > A instance\n> \n");
}

#[test]
fn a_long_list_is_freed_without_recursion() {
    let source = "class A {} var head;
        for (var i = 0; i < 200000; i = i + 1) { var a = A(); a.next = head; head = a; }
        head = nil; print \"freed\";";
    assert_eq!(script(source, &[]).printed(), "freed\n");
}
