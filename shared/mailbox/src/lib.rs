//! A mailbox as a source of bills. Each message becomes a delivery, and nothing in the mailbox changes.

mod address;
mod authentication;
mod credentials;
mod cursor;
mod handler;
mod imap;
mod mailbox;
mod message;
mod notices;
mod poll;
mod senders;
mod server;
mod settings;

pub use address::Address;
pub use imap::Imap;
pub use mailbox::Mailbox;
pub use poll::{Ending, Poll};
pub use server::{FetchedMail, MailFolder, MailServer};
pub use settings::MailSettings;
