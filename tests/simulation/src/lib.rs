//! The real ingress and worker over in-memory services and a virtual clock, replayable from a seed.
#![allow(clippy::unwrap_used, reason = "a panic fails the run, and names its seed")]

pub mod chaos;
pub mod office;
mod oracle;
pub mod papers;
mod queue;
mod run;
mod scheduler;
mod services;
mod visits;
mod workload;

pub use run::{Verdict, Window, run_seed, run_tour};
