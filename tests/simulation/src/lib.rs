//! The real ingress, worker and command over in-memory services and a virtual clock, replayable from a seed.
#![allow(clippy::unwrap_used, reason = "a panic fails the run, and names its seed")]

mod bookkeeping;
pub mod chaos;
mod command;
mod figures;
mod inbox;
pub mod ledger;
pub mod office;
mod oracle;
pub mod papers;
mod queue;
mod restore;
mod run;
mod scheduler;
mod services;
mod visits;
mod workload;

pub use run::{Findings, run_seed, run_tour};
