#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod polling;
mod world;
