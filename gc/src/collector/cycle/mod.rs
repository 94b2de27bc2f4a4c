//! Trial deletion on one region, after Bacon and Rajan (2001): count the edges inside it, mark from what
//! is held from outside, and sweep the rest in an order that `Drop`s can rely on.
//!
//! Nothing is condemned unless no user code but `trace` has run since its edges began to be counted.

mod census;
mod components;
mod count;
mod judge;
mod mark;
mod region;
mod scales;
mod scratch;
mod serials;
mod sweep;
mod walker;

pub(crate) use census::Census;
pub(super) use components::Components;
pub(super) use count::Scope;
pub(super) use judge::Verdict;
pub(super) use mark::Promoted;
pub(super) use region::{Colours, Region};
use scales::Scales;
pub(crate) use serials::{Serial, Serials};
pub(super) use walker::BATCH;
use walker::{Entries, Walker, prefetch_targets};
