//! One graph in every format, whole and cut short.

use crate::formats::{ALL, Format, assert_heap_is_empty, each, picture};
use crate::models::{Library, assert_is_library, library};
use gc::serde::Graph;
use gc::{Gc, Trace, Weak};
use serde::{Deserialize, Serialize, Serializer};
use std::cell::{Cell, RefCell};

#[test]
fn every_format_keeps_cycles_sharing_slices_strings_and_weaks() {
    gc::configure(|config| config.stress = true);
    for format in each(ALL) {
        let copy = format.copy(&library());
        assert_is_library(&copy);
        assert_eq!(picture(&copy), picture(&library()));
    }
    assert_heap_is_empty();
}

/// Every place where the document can be cut, but under Miri only a few.
fn some_ends(document: &[u8]) -> impl Iterator<Item = usize> {
    (0..document.len()).step_by(if cfg!(miri) { 293 } else { 1 })
}

#[test]
fn every_prefix_gives_a_short_error_and_leaves_nothing_allocated() {
    for format in each(ALL) {
        let mut document = format.write(&library());
        if format == Format::Toml {
            assert_eq!(document.pop(), Some(b'\n'));
        }
        let refuse_each = || {
            for end in some_ends(&document) {
                let outcome = format.read::<Gc<Library>>(&document[..end]);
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
        for format in each(&[format]) {
            let document = format.write(&library());
            some_ends(&document).for_each(|end| assert!(is_end(&document[..end]), "at {end}"));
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
fn a_value_that_changes_between_the_dry_run_and_the_writing_is_an_error() {
    #[derive(Trace)]
    struct Once(Cell<Option<Gc<u8>>>);

    impl Serialize for Once {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            Vec::from_iter(self.0.take()).serialize(serializer)
        }
    }

    let once = || Once(Cell::new(Some(Gc::new(1))));
    for format in each(ALL) {
        format.assert_refused(format.try_write(&[Gc::new(once())]), "the graph changed");
        format.assert_refused(format.try_write(&[once()]), "the graph changed");
    }
}

#[test]
fn only_what_a_gc_reaches_is_written() {
    #[derive(Trace, Serialize, Deserialize, Default)]
    struct Note {
        text: String,
        strong: RefCell<Vec<Gc<Note>>>,
        weak: Weak<Note>,
    }

    gc::configure(|config| config.automatic = false);
    let note = |text: &str, weak| {
        Gc::new(Note {
            text: text.into(),
            weak,
            ..Note::default()
        })
    };
    for format in each(ALL) {
        let (deleted, outside, late) = (
            note("deleted", Weak::new()),
            note("outside", Weak::new()),
            note("late", Weak::new()),
        );
        deleted.strong.borrow_mut().push(deleted.clone());
        let notes = [&deleted, &outside, &late].map(|target| note("", Gc::downgrade(target)));
        notes[2].strong.borrow_mut().push(note("", Weak::new()));
        notes[2].strong.borrow()[0].strong.borrow_mut().push(late);
        let root = Note {
            weak: Gc::downgrade(&deleted),
            strong: notes.to_vec().into(),
            ..Note::default()
        };
        drop(deleted);

        let document = format.write(&root);
        let text = String::from_utf8_lossy(&document);
        assert!(!text.contains("deleted") && !text.contains("outside"));
        gc::collect();
        assert_eq!(
            format.write(&root),
            document,
            "a collection makes no difference"
        );
        let copy: Note = format.read(&document).unwrap();
        let targets = Vec::from_iter(
            copy.strong
                .borrow()
                .iter()
                .map(|note| Some(note.weak.upgrade()?.text.clone())),
        );
        assert_eq!(targets, [None, None, Some("late".into())]);
    }
}
