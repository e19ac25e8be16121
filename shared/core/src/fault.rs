//! Why work stopped for now. A duplicate or a refused file is an outcome, never a fault.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    /// A timeout, a 5xx or a broken connection. **The request may have been applied.**
    Outage,
    /// A quota turned the request away. Costs no attempt.
    Throttled,
    /// Its time has not come. Costs no attempt.
    Busy,
    /// Another worker is doing the work. Costs no attempt.
    Held,
    /// The request was turned away, and will be until an operator changes something.
    Misconfigured,
    /// A parser's child process died or hung on this file.
    Crashed,
}

impl FaultKind {
    pub fn is_waiting(self) -> bool {
        matches!(self, Self::Throttled | Self::Busy | Self::Held)
    }
}

/// The message is journalled, logged and shown to people. It names the cause and the next step,
/// and never holds a secret or text from a document.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
    /// It befell other work, which counts its own attempts. This work only waits for that.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_relayed: bool,
    #[serde(skip)]
    pub retry_after: Option<SignedDuration>,
}

impl Fault {
    const MESSAGE_CHARS_MAX: usize = 600;

    pub fn new(kind: FaultKind, message: impl AsRef<str>) -> Self {
        let message = crate::text::clip(message.as_ref(), Self::MESSAGE_CHARS_MAX);
        Self { kind, message, is_relayed: false, retry_after: None }
    }

    pub fn outage(message: impl AsRef<str>) -> Self {
        Self::new(FaultKind::Outage, message)
    }

    pub fn misconfigured(message: impl AsRef<str>) -> Self {
        Self::new(FaultKind::Misconfigured, message)
    }

    pub fn throttled(message: impl AsRef<str>, wait: SignedDuration) -> Self {
        Self::new(FaultKind::Throttled, message).after(wait)
    }

    pub fn busy(message: impl AsRef<str>, wait: SignedDuration) -> Self {
        Self::new(FaultKind::Busy, message).after(wait)
    }

    #[must_use]
    pub fn after(self, wait: SignedDuration) -> Self {
        Self { retry_after: Some(wait), ..self }
    }

    #[must_use]
    pub fn relayed(self) -> Self {
        Self { is_relayed: true, ..self }
    }

    pub fn costs_an_attempt(&self) -> bool {
        !self.is_relayed && !self.kind.is_waiting()
    }

    /// Whether a request of this work's own may yet land.
    pub fn is_uncertain(&self) -> bool {
        !self.is_relayed && self.kind == FaultKind::Outage
    }

    /// Renders an error with its causes, which most libraries leave out of `Display`.
    pub fn chain(error: &dyn std::error::Error) -> String {
        let causes = std::iter::successors(Some(error), |error| error.source());
        causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
    }
}
