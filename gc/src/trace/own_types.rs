//! `Trace` for this crate's plain data.

use super::macros::impl_trace;
use crate::{CollectionKind, Config, ObjectId, Report, Stats};

impl_trace! {
    impl[] for ObjectId;
    impl[] for Config;
    impl[] for Stats;
    impl[] for Report;
    impl[] for CollectionKind;
}
