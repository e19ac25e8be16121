//! Events, notifications and workflows, all as streams in the one journal.
//!
//! The ingress holds an [`Intake`], which journals events and queues their work. The worker holds
//! a [`Dispatcher`], which does that work, and gives the pipeline the `Intake` as a listener.

mod config;
mod dispatch;
mod dispatcher;
mod event;
mod intake;
mod notifications;
mod queueing;
mod runs;
mod webhook;

pub use config::{Config, ConfigError};
pub use dispatch::{ChannelReport, Dispatch, DispatchId, DispatchStatus};
pub use dispatcher::Dispatcher;
pub use event::EventBody;
pub use intake::{EventReceipt, Intake};
pub use notifications::{
    Level, Notification, NotificationId, NotificationRecord, Notifications, recent_notifications,
};
pub use runs::{FinishedStep, Run, RunId, RunRecord, RunStatus, Runs};
