//! Stand-in servers for tests and the demo.
#![allow(clippy::unwrap_used, reason = "a test that misuses a stand-in should fail")]

pub mod google;
mod in_process;
pub mod models;
pub mod samples;
pub mod slack;
pub mod webhooks;

pub use in_process::{InProcess, WallClock, lost_response};
