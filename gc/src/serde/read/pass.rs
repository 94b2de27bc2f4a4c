//! One reading of one value, from the input or from a tape.

use super::keyed::Key;
use super::replay::{Replay, SEAL_LAYERS};
use super::state::{self, Stage};
use super::tap::Erased;
use super::tape::{Loan, Recorder, Tape};
use crate::serde::format::Version;
use petgraph::graph::NodeIndex;
use serde::de::Error;
use std::cell::RefCell;
use std::collections::HashSet;
use std::mem::replace;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// What has gone to a reader that takes whatever comes, as serde's buffer does.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Buffered {
    #[default]
    Nothing,
    Data,
    Handles,
}

#[derive(Clone, Default)]
pub(super) struct Pass {
    /// The object whose value it is. `None` for the root, and in a trial.
    pub object: Option<NodeIndex>,
    /// How many trials it is inside. A trial only asks whether an entry can be read as a type.
    pub trial_depth: u8,
    /// Whether no set or map is to get a key that has a handle.
    pub holds_back_keys: bool,
    /// Set if the value is only a draft, and must be read again at that stage.
    pub waits_for: Option<Stage>,
    /// Whether the handle being read is inside a `Weak`, and whether inside a `ById`.
    pub is_weak: bool,
    pub is_by_id: bool,
    pub key: Key,
    pub buffered: Buffered,
    /// The keys that look like handles. Any other string that does is only text.
    pub reserved_keys: HashSet<String>,
    /// Whether the last handle had an entry that does not fit its type.
    pub has_misfit: bool,
    /// Set if the input would be to blame for a panic now, to what went wrong and the type that it did.
    pub blame: Option<(&'static str, &'static str)>,
}

scoped_tls::scoped_thread_local!(static PASS: RefCell<Pass>);

/// `f` must run no user code.
pub(super) fn with<R>(f: impl FnOnce(&mut Pass) -> R) -> R {
    PASS.with(|pass| f(&mut pass.borrow_mut()))
}

pub(in crate::serde) fn is_reading() -> bool {
    PASS.is_set()
}

type Field<F> = fn(&mut Pass) -> &mut F;

/// Runs `read` with one field set to `value`. It puts the old value back, and returns the last one.
pub(super) fn with_field<F, R>(field: Field<F>, value: F, read: impl FnOnce() -> R) -> (R, F) {
    let old = with(|pass| replace(field(pass), value));
    (read(), with(|pass| replace(field(pass), old)))
}

/// Runs `read`, which reads the handle of a `ById`, inside a graph or outside.
pub(in crate::serde) fn by_id<R>(read: impl FnOnce() -> R) -> R {
    match is_reading() {
        true => with_field(|pass| &mut pass.is_by_id, true, read).0,
        false => read(),
    }
}

/// Tells the graph that is being read, if there is one, why a panic is about to start.
pub(crate) fn note_dead_handle(type_name: &'static str) {
    let fault = "a value looked through a Gc whose object had not been read";
    is_reading().then(|| with(|pass| pass.blame = Some((fault, type_name))));
}

impl Pass {
    pub fn of(object: NodeIndex) -> Pass {
        Pass {
            object: Some(object),
            ..Pass::default()
        }
    }

    /// Marks the value as a draft.
    pub fn wait_for(&mut self, stage: Stage) {
        self.waits_for = Some(self.waits_for.map_or(stage, |other| other.min(stage)));
    }

    /// Runs `read` as this pass, and gives the pass back. A panic that the input caused is an error.
    pub fn run<R, E: Error>(self, read: impl FnOnce() -> Result<R, E>) -> (Result<R, E>, Pass) {
        let pass = RefCell::new(self);
        let outcome = catch_unwind(AssertUnwindSafe(|| PASS.set(&pass, read)));
        let outcome = outcome.unwrap_or_else(|panic| {
            let (fault, name) = pass.borrow().blame.unwrap_or_else(|| resume_unwind(panic));
            let advice = "use `gc::ById` keys, and make checks after reading";
            Err(E::custom(format!("{fault} ({name}): {advice}")))
        });
        (outcome, pass.into_inner())
    }

    /// Runs `read` on a tape, and says what stage its value waits for.
    pub fn replay<'de, R>(
        self,
        tape: &Tape,
        loans: &[Loan<'de>],
        read: impl Fn(&mut Erased<'_, 'de>, &Recorder<'de>) -> erased_serde::Result<R>,
    ) -> erased_serde::Result<(R, Option<Stage>)> {
        let attempt = |layers| {
            let mut replay = Erased::erase(Replay::new(tape, loans, layers));
            // What is on a tape has been paid for, so it gets an allowance of its own.
            let recorder = Recorder::new(Default::default());
            self.clone().run(|| read(&mut replay, &recorder))
        };
        let is_sealed = state::with(|reading| reading.version == Some(Version::Tagged));
        let (mut outcome, mut pass) = attempt(if is_sealed { SEAL_LAYERS } else { 0 });
        // A buffer that is not serde's, such as a `serde_json::Value`, cannot hold a seal. But a handle
        // whose entry fits no type must not get a second chance as data.
        if outcome.is_err() && is_sealed && pass.buffered != Buffered::Nothing && !pass.has_misfit {
            (outcome, pass) = attempt(0);
        }
        Ok((outcome?, pass.waits_for))
    }
}
