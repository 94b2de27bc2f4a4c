//! Trial deletion on one region: count the edges inside it, mark from what is held from outside, and
//! sweep the rest in an order that `Drop`s can rely on.
//!
//! No user code but `trace` runs from the first count until the garbage is condemned.

mod census;
mod components;
mod count;
mod mark;
mod region;
mod scratch;
mod serials;
mod sweep;
mod walker;

pub(crate) use census::{Census, Seen};
pub(super) use components::{Component, Components};
pub(super) use count::{Group, LONE_SEEDS, MOST_SEEDS, Scope};
pub(super) use mark::Colours;
pub(super) use region::Region;
pub(crate) use serials::{Serial, Serials};
pub(super) use walker::{BATCH, Effort, Entries, Walker};
