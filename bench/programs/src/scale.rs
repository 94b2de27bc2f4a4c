//! How large a run is.

use std::ops::Mul;

/// Multiplies a program's data and its work. At 1, most take `Rc` some tens of milliseconds.
#[derive(Clone, Copy, PartialEq)]
pub struct Scale(pub f64);

/// A size at this scale, which is never zero.
impl Mul<Scale> for usize {
    type Output = usize;

    fn mul(self, scale: Scale) -> usize {
        ((self as f64 * scale.0).round() as usize).max(1)
    }
}
