//! The two contenders that every benchmark needs.

mod handles;
pub mod rc;
pub mod unknot;
