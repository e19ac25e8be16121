//! Stories about the pipeline, told on the simulation's office.
#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod bills;
mod decisions;
mod failures;
mod familiar;
mod linked;
mod model;
mod replay;
mod sequences;
mod settings;
mod story;
mod suppliers;
mod uploads;
mod verify;
