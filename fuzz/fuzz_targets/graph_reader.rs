//! Reads any bytes as a JSON graph.

#![no_main]
#![forbid(unsafe_code)]

mod graph_reader_check;

use graph_reader_check::{Format, check};

struct Json;

impl Format for Json {
    fn write(value: &impl serde::Serialize) -> Vec<u8> {
        serde_json::to_vec(value).expect("what was read can be written")
    }

    fn read<T: serde::de::DeserializeOwned>(document: &[u8]) -> Result<T, String> {
        serde_json::from_slice(document).map_err(|error| error.to_string())
    }
}

libfuzzer_sys::fuzz_target!(|document: &[u8]| check::<Json>(document));
