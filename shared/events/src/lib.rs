//! Events, notifications, workflows and API keys, all as streams in the one journal.
//!
//! The ingress holds an [`Intake`], which journals requests and queues their work. The worker
//! holds a [`Courier`], which does that work, and gives the pipeline the `Intake` as a listener.

pub mod claims;
mod config;
mod courier;
mod dispatch;
mod documents;
mod event;
pub mod input;
mod intake;
mod keys;
mod notifications;
mod paging;
mod queueing;
mod request;
mod runs;
mod webhook;

pub use config::{Config, ConfigError};
pub use courier::Courier;
pub use dispatch::{ChannelReport, DispatchStatus};
pub use documents::{
    Contents, DocumentOutcome, DocumentReceipt, Documents, Submission, UploadTicket,
};
pub use event::EventBody;
pub use input::{Error, Reference};
pub use intake::{EventReceipt, Intake, Receipt};
pub use keys::{Credential, KeyInfo, Keys, Scope};
pub use notifications::{Level, Notification, NotificationId, Notifications, recent_notifications};
pub use paging::Paging;
pub use request::{Answer, RequestKey};
pub use runs::{FinishedStep, Run, RunId, RunStatus, Runs};

/// The journal's streams, for tools that read it directly.
pub mod streams {
    pub use crate::dispatch::{Dispatch, DispatchId};
    pub use crate::notifications::NotificationRecord;
    pub use crate::request::{Request, RequestEvent};
    pub use crate::runs::RunRecord;
}
