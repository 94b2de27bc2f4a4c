//! The checked-in ratios.

use crate::cases::Case;
use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::{fmt, fs};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/figures.json");

pub const TOLERANCE_PERCENT: f64 = 3.0;

/// For each case, `Gc`'s instructions over `Rc`'s.
#[derive(Default)]
pub struct Figures(BTreeMap<String, f64>);

/// How a ratio compares with its figure. Each change is in percent.
pub enum Verdict {
    Held(f64),
    Fell(f64),
    Rose(f64),
    NoFigure,
}

impl Figures {
    pub fn load() -> Result<Self> {
        let read = || anyhow::Ok(serde_json::from_slice(&fs::read(PATH)?)?);
        read()
            .map(Self)
            .with_context(|| format!("cannot read {PATH}"))
    }

    pub fn judge(&self, case: &str, ratio: f64) -> Verdict {
        match self
            .0
            .get(case)
            .map(|figure| (ratio / figure - 1.0) * 100.0)
        {
            None => Verdict::NoFigure,
            Some(change) if change.abs() <= TOLERANCE_PERCENT => Verdict::Held(change),
            Some(change) if change < 0.0 => Verdict::Fell(change),
            Some(change) => Verdict::Rose(change),
        }
    }

    pub fn set(&mut self, case: &str, ratio: f64) {
        self.0.insert(case.to_owned(), (ratio * 1e4).round() / 1e4);
    }

    /// Leaves out the figures of cases that no longer exist.
    pub fn save(mut self) -> Result<()> {
        self.0.retain(|name, _| Case::named(name).is_ok());
        fs::write(PATH, serde_json::to_string_pretty(&self.0)? + "\n")
            .with_context(|| format!("cannot write {PATH}"))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Held(change) => write!(f, "{change:+.1}%"),
            Self::Fell(change) => write!(f, "{change:+.1}%, which `--update` would hold"),
            Self::Rose(change) => write!(f, "{change:+.1}%: ROSE"),
            Self::NoFigure => write!(f, "none"),
        }
    }
}
