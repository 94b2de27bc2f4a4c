//! Documents as users have stored them. They must always open, so never write them again.
//!
//! A file's name has its model and the version of the stored format. The first release, 630f697, wrote
//! the libraries of version 1, whose tables have no length, but for bincode and postcard, which it could
//! not write. The second, 01aba33, wrote the rest.

use crate::atlas::{Atlas, assert_is_atlas};
use crate::edits::{ORDERS, reordered};
use crate::formats::Format::{self, *};
use crate::formats::{BUFFERABLE, SELF_DESCRIBING, picture};
use crate::models::{Boxes, assert_is_library, library};
use crate::support::on_stack_of;
use gc::Gc;

macro_rules! documents {
    ($name:literal) => {
        documents!($name: Json "json", Cbor "cbor", MessagePack "msgpack", Ron "ron", Toml "toml",
            NamedMessagePack "named.msgpack", NamedRon "named.ron", Bincode "bincode", Postcard "postcard")
    };
    ($name:literal: $($format:ident $ending:literal),+) => {
        [$(($format, include_bytes!(concat!("fixtures/", $name, ".", $ending)).as_slice())),+]
    };
}

/// Every document of each version, but under Miri only the last.
fn tried<T, const N: usize>(versions: [[T; N]; 2]) -> impl Iterator<Item = T> {
    let skipped = if cfg!(miri) { N - 1 } else { 0 };
    (versions.into_iter()).flat_map(move |documents| documents.into_iter().skip(skipped))
}

/// The document as it is, and then with its fields in each order, if the format names them.
fn orders(format: Format, document: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    println!("{format:?}");
    let is_reordered = SELF_DESCRIBING.contains(&format) && !cfg!(miri);
    let others = ORDERS.into_iter().filter(move |_| is_reordered);
    std::iter::once(document.to_vec())
        .chain(others.map(move |order| reordered(format, document, order)))
}

#[test]
fn the_libraries_of_both_versions_open() {
    for (format, document) in tried([documents!("library-1"), documents!("library-2")]) {
        for document in orders(format, document) {
            let copy = format.read(&document).unwrap();
            assert_is_library(&copy);
            assert_eq!(picture(&copy), picture(&library()));
        }
    }
}

#[test]
fn the_atlases_of_both_versions_open() {
    for (format, document) in tried([documents!("atlas-1"), documents!("atlas-2")]) {
        for document in orders(format, document) {
            let copy: Gc<Atlas> = format.read(&document).unwrap();
            assert_is_atlas(&copy, BUFFERABLE.contains(&format));
        }
    }
}

#[test]
fn the_same_bytes_are_still_written() {
    for (format, document) in documents!("library-2") {
        assert_eq!(format.write(&library()), document, "{format:?}");
    }
}

#[test]
#[cfg_attr(miri, ignore = "it is only about size")]
fn message_pack_with_a_thousand_boxes_opens() {
    // Dropping the boxes takes some stack.
    on_stack_of(1 << 20, || {
        let boxes: Gc<Boxes> = MessagePack
            .read(include_bytes!("fixtures/boxes-1.msgpack"))
            .unwrap();
        let levels = std::iter::successors(Some(&*boxes), |boxes| boxes.inner.0.as_deref());
        assert_eq!(levels.count(), 1 + 1000);
    });
}

#[test]
#[cfg_attr(miri, ignore = "it is only about size")]
fn a_list_of_more_than_a_million_units_opens() {
    // What the first release wrote, with the one long run of a byte spelt out here.
    let cbor: (&[u8], u8, &[u8]) = (
        b"\xa3nformat_version\x01droot\x00etable\x9f\x82\x00\x9a\x00\x12\x4f\x80",
        0xf6,
        b"\xff",
    );
    let message_pack: (&[u8], u8, &[u8]) =
        (b"\x93\x01\x00\x91\x92\x00\xdd\x00\x12\x4f\x80", 0xc0, b"");
    for (format, (start, unit, end)) in [(Cbor, cbor), (MessagePack, message_pack)] {
        let document = [start, &vec![unit; 1_200_000], end].concat();
        assert_eq!(
            format.read::<Gc<Vec<()>>>(&document).unwrap().len(),
            1_200_000
        );
    }
}
