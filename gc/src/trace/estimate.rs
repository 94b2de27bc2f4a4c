//! Estimates, in constant time, the buffers of parts that hold no handle.

use super::Tracer;
use crate::heap::Visitor;

/// The elements that stand for a collection.
pub(super) const SAMPLES: usize = 3;

/// How many boxes and collections, one inside the next, an estimate enters.
const DEPTH: u8 = 4;

/// The buffers of `count` elements, for `outer`. Each call of `trace_next` traces another of them.
pub(super) fn buffers(
    outer: &Visitor,
    count: usize,
    trace_next: &mut dyn FnMut(&mut Tracer),
) -> usize {
    if outer.estimate_depth == DEPTH {
        return 0;
    }
    let mut visitor = Visitor::new();
    visitor.estimate_depth = outer.estimate_depth + 1;
    let mut sizes = [0; SAMPLES];
    for size in sizes.iter_mut().take(count) {
        trace_next(Tracer::wrap(&mut visitor));
        *size = std::mem::take(&mut visitor.owned_bytes);
    }
    // The others count as the median, so that one huge sample is not multiplied.
    let [a, b, c] = sizes;
    let median = a.min(b).max(a.max(b).min(c));
    let others = median.saturating_mul(count.saturating_sub(SAMPLES));
    sizes.into_iter().fold(others, usize::saturating_add)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn estimate(count: usize, samples: &[usize]) -> usize {
        let mut samples = samples.iter();
        buffers(&Visitor::new(), count, &mut |tracer| {
            tracer.buffer(*samples.next().unwrap())
        })
    }

    #[test]
    fn few_elements_are_measured_and_the_rest_count_as_the_median() {
        assert_eq!(estimate(2, &[5, 7]), 12);
        assert_eq!(estimate(103, &[1_000_000, 2, 1]), 1_000_003 + 100 * 2);
    }
}
