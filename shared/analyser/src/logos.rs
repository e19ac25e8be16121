//! Tells a person about an email's small pictures, which only their size speaks against.

use docket_core::reading::{Doubt, DoubtKind, Reading, Verdict};
use docket_core::text::one_line;
use serde::{Deserialize, Serialize};

const NAMES_CHARS_MAX: usize = 500;

#[derive(Clone, Serialize, Deserialize)]
pub struct Logos(String);

impl Logos {
    pub fn named(names: &str) -> Option<Self> {
        Some(one_line(names, NAMES_CHARS_MAX)).filter(|names| !names.is_empty()).map(Self)
    }

    pub fn names(&self) -> &str {
        &self.0
    }

    pub fn note(&self) -> String {
        format!("Taken for logos, and not read: {}. If one is a bill, send it by itself.", self.0)
    }

    /// A bill that is sound without them stays so.
    pub fn mention_in(&self, reading: &mut Reading) {
        match &mut reading.verdict {
            Verdict::NotABill { reason } => *reason = format!("{reason} {}", self.note()),
            Verdict::Bill if !reading.doubts.is_empty() => {
                reading.doubts.push(Doubt::new(DoubtKind::PagesUnread, self.note()));
            }
            Verdict::Bill | Verdict::Refused { .. } => {}
        }
    }
}
