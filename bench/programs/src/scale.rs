//! How large a run is.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::Mul;
use std::str::FromStr;

/// Multiplies a program's data and its work. At 1, most take `Rc` some tens of milliseconds.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Scale(f64);

impl Scale {
    pub fn whole(factor: std::num::NonZeroUsize) -> Self {
        Self(factor.get() as f64)
    }

    pub fn tenth(self) -> Self {
        Self(self.0 / 10.0)
    }
}

/// A size at this scale, which is never zero.
impl Mul<Scale> for usize {
    type Output = usize;

    fn mul(self, scale: Scale) -> usize {
        ((self as f64 * scale.0).round() as usize).max(1)
    }
}

impl FromStr for Scale {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.parse() {
            Ok(factor) if factor > 0.0 && factor <= 1000.0 => Ok(Self(factor)),
            _ => Err("a scale is a number over 0 and at most 1000, such as 10 or 0.1"),
        }
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
