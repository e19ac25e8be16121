//! The real pipeline and the real Google clients, against the stand-in, on a virtual clock.
#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod credentials;
mod drive;
mod faults;
mod office;
mod restore;
mod sheet;
mod standin;
mod verify;
mod wire;
