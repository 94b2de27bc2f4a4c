//! `#[derive(Trace)]` for `unknot-gc`. Use it through that crate, as `gc::Trace`.
