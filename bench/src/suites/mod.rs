//! Each suite chooses cases, sizes and contenders, and reports on them.

pub mod collectors;
pub mod costs;
pub mod counts;
pub mod programs;

use crate::case::Contender;

const GC_AND_RC: &[Contender] = &[Contender::Unknot, Contender::Rc];
