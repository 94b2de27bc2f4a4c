//! Reads any bytes as a CBOR graph.

#![no_main]
#![forbid(unsafe_code)]

mod graph_reader_check;

use graph_reader_check::{Format, check};

struct Cbor;

impl Format for Cbor {
    fn write(value: &impl serde::Serialize) -> Vec<u8> {
        let mut document = Vec::new();
        ciborium::into_writer(value, &mut document).expect("what was read can be written");
        document
    }

    fn read<T: serde::de::DeserializeOwned>(document: &[u8]) -> Result<T, String> {
        ciborium::from_reader(document).map_err(|error| error.to_string())
    }
}

libfuzzer_sys::fuzz_target!(|document: &[u8]| check::<Cbor>(document));
