//! The vocabulary and the rules of Docket: keys, the journal, leases, money and the ports.
//!
//! Nothing here does I/O, reads a clock or draws a random number. Those arrive through
//! [`ports`], so Lambda, the `docket` command and the simulation all run the same code.

pub mod bill;
pub mod categories;
pub mod claims;
pub mod correction;
pub mod decision;
pub mod fault;
pub mod filing;
pub mod ids;
pub mod job;
pub mod journal;
pub mod media;
pub mod money;
pub mod names;
pub mod payment;
pub mod ports;
pub mod posting;
pub mod reading;
pub mod record;
pub mod second_look;
pub mod summary;
pub mod tax;
pub mod text;
pub mod typed;
pub mod upload;
pub mod valuation;

pub use fault::{Fault, FaultKind};
