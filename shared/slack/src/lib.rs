//! Slack's side of Docket: what comes in, the Web API, and the messages that go out.
//!
//! The ingress uses this crate, so it holds no reader and no SDK. All I/O goes through the core's
//! ports. [`Slack`] is the client, and implements [`docket_core::ports::Chat`].

mod archive;
pub mod blocks;
pub mod channel;
mod chat;
mod client;
pub mod control;
mod download;
pub mod event;
mod file;
pub mod form;
pub mod interaction;
mod json;
mod member;
pub mod message;
pub mod reply;
pub mod signature;
pub mod task;

pub use client::{ApiError, ApiUrl, SCOPES, Slack, TokenOwner};
pub use json::JsonFields;
