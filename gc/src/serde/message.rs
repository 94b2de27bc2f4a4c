//! Making errors short and clear, while keeping the format's own error wherever it is both.

use std::fmt::Display;

/// An error may quote the input, which can be of any length.
const LONGEST: usize = 512;

/// The two ends of the message, if it is too long. They say what was found, and what was expected.
pub(super) fn cut(message: &str) -> Option<String> {
    if message.len() <= LONGEST {
        return None;
    }
    let boundary = |from| (from..).find(|&at| message.is_char_boundary(at));
    let kept = LONGEST / 3;
    let (head, tail) = (boundary(kept)?, boundary(message.len() - kept)?);
    Some(format!(
        "{}[{} more bytes]{}",
        &message[..head],
        tail - head,
        &message[tail..]
    ))
}

pub(super) fn short(error: &impl Display) -> String {
    let message = error.to_string();
    cut(&message).unwrap_or(message)
}

/// Explains serde's refusal to merge a handle of version 1 into a map, if that is what `error` is.
pub(super) fn explain_merge(error: &impl Display) -> Option<String> {
    let message = error.to_string();
    let is_merge = ["can only flatten", "tagged newtype variant"]
        .iter()
        .any(|refusal| message.contains(refusal));
    is_merge.then(|| {
        format!(
            "{message}: `Graph` stores a Gc as an id, which has no fields to merge. Give the Gc a \
             field of its own, or write with `TaggedGraph`"
        )
    })
}
