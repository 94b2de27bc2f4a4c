//! `Trace` for this crate's plain data.

use super::macros::impl_trace;
use crate::collector::{CollectionKind, Config, Report, Stats};
use crate::heap::ObjectId;

impl_trace! {
    impl[] for ObjectId;
    impl[] for Config;
    impl[] for Stats;
    impl[] for Report;
    impl[] for CollectionKind;
}
