//! The test suite's model, on programs that coverage chooses.

#![no_main]

#[path = "../../tests/model/machine/mod.rs"]
mod machine;

use machine::{INSTRUCTION_BYTES, Program};

/// The heap is audited after every instruction, so longer programs cost more than they find.
const MOST_INSTRUCTIONS: usize = 256;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let bytes = &bytes[..bytes.len().min(MOST_INSTRUCTIONS * INSTRUCTION_BYTES)];
    if let Err(fault) = machine::run(Program::decode(bytes)) {
        panic!("{fault}\n{}", Program::decode(bytes));
    }
});
