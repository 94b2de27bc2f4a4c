//! Runs a program on the real heap and on the oracle together. The fuzzer shares this module.

/// Records a fault without panicking, since the collector may discard a panic.
macro_rules! ensure {
    ($holds:expr, $($fault:tt)+) => {{
        let holds: bool = $holds;
        if !holds {
            super::faults::record(format!($($fault)+));
        }
    }};
}

mod audit;
mod callbacks;
mod carriers;
mod construction;
mod decode;
mod driver;
mod faults;
mod foreign;
mod frozen;
mod handles;
mod maps;
pub mod milestones;
mod nodes;
mod oracle;
mod program;
mod unique;
mod world;

pub use driver::run;
pub use program::{INSTRUCTION_BYTES, Program};
