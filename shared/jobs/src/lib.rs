//! Getting owed work done, whatever kind of stream owes it.
//!
//! Each part of Docket is a [`Handler`], and names its streams once, in the [`Registry`]. The
//! [`Worker`] runs queued jobs and the sweep. A [`Finisher`] sees work through before a command exits.

mod finish;
mod registry;
mod sweep;
mod worker;

pub use finish::{Finisher, LocalQueue};
pub use registry::{Handler, Registry, Resume, wake};
pub use sweep::{has_ever_swept, last_sweep};
pub use worker::Worker;
