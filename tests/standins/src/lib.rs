//! Stand-in servers for tests and the demo.

pub mod samples;
