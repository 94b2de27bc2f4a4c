//! One graph in every format, whole and cut short.

use crate::formats::{ALL, Format, assert_heap_is_empty, picture, stores};
use crate::models::{Library, assert_is_library, library};
use gc::Gc;
use gc::serde::Graph;
use serde::{Serialize, Serializer};
use std::cell::Cell;

#[test]
fn every_format_keeps_cycles_sharing_slices_strings_and_weaks() {
    gc::configure(|config| config.stress = true);
    for store in stores(ALL) {
        let copy = store.copy(&library());
        assert_is_library(&copy);
        assert_eq!(picture(&copy), picture(&library()));
    }
    assert_heap_is_empty();
}

#[test]
fn every_prefix_gives_a_short_error_and_leaves_nothing_allocated() {
    for store in stores(ALL) {
        let mut document = store.write(&library());
        if store.0 == Format::Toml {
            assert_eq!(document.pop(), Some(b'\n'));
        }
        let refuse_each = || {
            for end in 0..document.len() {
                let outcome = store.0.read::<Gc<Library>>(&document[..end]);
                let error = outcome.err().expect("a prefix is refused");
                assert!(error.len() < 200, "at {end}: {error}");
                assert_heap_is_empty();
            }
        };
        // The heap keeps its working memory from the first time.
        refuse_each();
        assert_eq!(allocation_counter::measure(refuse_each).bytes_current, 0);
    }
}

#[test]
fn the_end_of_the_input_is_the_formats_own_error() {
    type Stored = Graph<Gc<Library>>;
    fn each_prefix(format: Format, is_end: impl Fn(&[u8]) -> bool) {
        for store in stores(&[format]) {
            let document = store.write(&library());
            (0..document.len()).for_each(|end| assert!(is_end(&document[..end]), "at {end}"));
        }
    }

    each_prefix(Format::Json, |bytes| {
        // serde_json calls it bad syntax when the input ends inside a key that is a number.
        let last_map = bytes.rsplit(|&byte| byte == b'}').next().unwrap();
        let is_in_floors = String::from_utf8_lossy(last_map).contains("floors");
        serde_json::from_slice::<Stored>(bytes)
            .is_err_and(|error| error.is_eof() || is_in_floors && error.is_syntax())
    });
    each_prefix(Format::Cbor, |bytes| {
        matches!(
            ciborium::from_reader::<Stored, _>(bytes),
            Err(ciborium::de::Error::Io(_))
        )
    });
    each_prefix(Format::MessagePack, |bytes| {
        use rmp_serde::decode::Error::{InvalidDataRead, InvalidMarkerRead};
        let error = rmp_serde::from_slice::<Stored>(bytes).err();
        matches!(error, Some(InvalidDataRead(_) | InvalidMarkerRead(_)))
    });
    each_prefix(Format::Bincode, |bytes| {
        // The second is what bincode makes of the end of the input inside a `char`.
        use bincode::ErrorKind::{InvalidCharEncoding, Io};
        bincode::deserialize::<Stored>(bytes)
            .is_err_and(|error| matches!(*error, Io(_) | InvalidCharEncoding))
    });
    each_prefix(Format::Postcard, |bytes| {
        let error = postcard::from_bytes::<Stored>(bytes).err();
        error == Some(postcard::Error::DeserializeUnexpectedEnd)
    });
}

#[test]
fn an_object_that_changes_between_the_count_and_the_writing_is_an_error() {
    #[derive(gc::Trace)]
    struct Once(Cell<Option<Gc<u8>>>);

    impl Serialize for Once {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            self.0.take().serialize(serializer)
        }
    }

    let once = || Once(Cell::new(Some(Gc::new(1))));
    for store in stores(&[Format::Cbor, Format::MessagePack]) {
        store
            .0
            .assert_refused(store.try_write(&Gc::new(once())), "the graph changed");
        assert_eq!(
            store.convert(&once()),
            Ok(Some(Gc::new(1_u8))),
            "the root is written once"
        );
    }
}
