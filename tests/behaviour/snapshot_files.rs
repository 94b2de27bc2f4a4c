//! The files that a snapshot writes. `tests/consumers` gives them to the real readers.

use crate::support::*;
use gc::inspect::snapshot;
use gc::{Gc, Root};

fn dot(max_objects: usize) -> String {
    let mut dot = Vec::new();
    snapshot().write_dot_up_to(&mut dot, max_objects).unwrap();
    String::from_utf8(dot).unwrap()
}

#[test]
fn dot_keeps_names_as_text() {
    let _root = Root::named(Gc::new(vec![Gc::new(1_u8); 3]), AWKWARD);
    assert_mentions(
        &dot(9),
        &[r#"root \"\"a\\N\"\n<b>&amp;lt;\\u{0}\"\nVec<Gc<u8>>"#, "×3"],
    );
}

#[test]
fn dot_has_no_character_that_xml_forbids() {
    let _root = Root::named(Gc::new(0), String::from_iter('\0'..=char::MAX));
    let is_xml =
        |character| matches!(character, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..);
    let dot = dot(1);
    assert_eq!(dot.chars().find(|&character| !is_xml(character)), None);
    assert_mentions(&dot, &[r"\\u{fffe}", r"\\u{ffff}", "\u{fffd}"]);
}

#[test]
fn dot_tells_types_of_one_name_apart() {
    let _kept = (node(0), Gc::new(other::Node), Gc::new(0_u8));
    assert_mentions(&dot(9), &[r"support::Node\n", r"other::Node\n", r"\nu8\n"]);
}

#[test]
fn dot_has_a_cap_that_leaves_room_for_garbage() {
    let _kept = ring(100);
    drop(ring(100));
    let dot = dot(20);
    let boxes = |style: &str| {
        dot.lines()
            .filter(|line| line.contains(" B\"") && line.contains(style))
            .count()
    };
    assert_eq!((boxes(""), boxes("filled"), boxes("dashed")), (20, 1, 5));
    assert_mentions(&dot, &["20 of 200 objects"]);
}

#[test]
fn write_errors_are_returned() {
    let full_disk: &mut [u8] = &mut [];
    assert_eq!(
        snapshot().write_dot(&mut *full_disk).unwrap_err().kind(),
        std::io::ErrorKind::WriteZero
    );
    #[cfg(feature = "heapsnapshot")]
    assert_eq!(
        snapshot().write_heapsnapshot(full_disk).unwrap_err().kind(),
        std::io::ErrorKind::WriteZero
    );
}
