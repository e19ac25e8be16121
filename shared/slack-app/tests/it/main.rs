//! Stories told through the real routes, pipeline and client, against the stand-in Slack.
#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod access;
mod catch_up;
mod channels;
mod clock;
mod commands;
mod digest;
mod disclosure;
mod form;
mod gallery;
mod ingress;
mod office;
mod payments;
mod review;
mod several;
mod uploads;
