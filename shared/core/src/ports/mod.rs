//! Everything outside the process, as traits. Adapters implement them; the simulation fakes them.

mod api;
mod chat;
mod destination;
mod http;
mod reader;
mod secrets;
mod storage;
mod system;

pub use api::{Sms, UploadUrls};
pub use chat::{
    Chat, Fetched, Member, Message, Notice, Part, Posted, Progress, Reply, ReplyBody, UploadDetails,
};
pub use destination::{Announcement, Destination, Finding, FinishedDelivery, Listener, Severity};
pub use http::{Http, HttpError, HttpLimits};
pub use reader::{Attachment, ReadRequest, Reader, Rework};
pub use secrets::{ExposeSecret, FixedSecrets, SecretName, SecretString, Secrets};
pub use storage::{DeadLetter, DeadLetters, Queue, Store};
pub use system::{Clock, DuplicateLayer, Entropy, Metric, Metrics, NoMetrics, Presence};
