//! Documents as users have stored them. They must always open, so never write them again.
//!
//! Those of version 1 come from the first release, whose CBOR has a table of unknown length.

use crate::formats::{Format, Store, Wrapper, picture};
use crate::models::{assert_is_library, library};
use gc::serde::TaggedGraph;

const JSON_1: &[u8] = include_bytes!("fixtures/library-1.json");
const JSON_2: &[u8] = include_bytes!("fixtures/library-2.json");
const CBOR_1: &[u8] = include_bytes!("fixtures/library-1.cbor");
const CBOR_2: &[u8] = include_bytes!("fixtures/library-2.cbor");

#[test]
fn both_wrappers_open_both_versions() {
    for (json, cbor) in [(JSON_1, CBOR_1), (JSON_2, CBOR_2)] {
        for copy in [
            Format::Json.read(json).unwrap(),
            Format::Cbor.read(cbor).unwrap(),
            serde_json::from_slice::<TaggedGraph<_>>(json).unwrap().0,
            ciborium::from_reader::<TaggedGraph<_>, _>(cbor).unwrap().0,
        ] {
            assert_is_library(&copy);
            assert_eq!(picture(&copy), picture(&library()));
        }
    }
}

#[test]
fn the_same_bytes_are_still_written() {
    assert_eq!(Store(Format::Json, Wrapper::Bare).write(&library()), JSON_1);
    assert_eq!(
        Store(Format::Json, Wrapper::Tagged).write(&library()),
        JSON_2
    );
    assert_eq!(
        Store(Format::Cbor, Wrapper::Tagged).write(&library()),
        CBOR_2
    );
}
