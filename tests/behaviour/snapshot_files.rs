//! The files that a snapshot writes. `tests/consumers` gives them to the real readers.

use crate::support::*;
use gc::inspect::snapshot;
use gc::{Gc, Root};

const AWKWARD: &str = "\"a\\N\"\n<b>&lt;\0";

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

#[cfg(feature = "heapsnapshot")]
#[test]
fn a_heapsnapshot_adds_up_and_keeps_its_ids() {
    let read = || {
        let mut file = Vec::new();
        snapshot().write_heapsnapshot(&mut file).unwrap();
        serde_json::from_slice::<serde_json::Value>(&file).unwrap()
    };
    let column = |file: &serde_json::Value, field: usize| -> Vec<u64> {
        let numbers = file["nodes"].as_array().unwrap().iter();
        numbers
            .skip(field)
            .step_by(7)
            .map(|number| number.as_u64().unwrap())
            .collect()
    };
    let _root = Root::named(ring(3), AWKWARD);
    let first = read();
    assert_eq!(
        (
            &first["snapshot"]["node_count"],
            &first["snapshot"]["edge_count"]
        ),
        (&5.into(), &5.into())
    );
    assert_eq!(column(&first, 4).iter().sum::<u64>(), 5);
    assert!(
        first["strings"]
            .as_array()
            .unwrap()
            .contains(&format!("root \"{AWKWARD}\"").into())
    );

    let _more = Gc::new(1);
    let later_ids = column(&read(), 2);
    assert!(column(&first, 2).iter().all(|id| later_ids.contains(id)));
}
