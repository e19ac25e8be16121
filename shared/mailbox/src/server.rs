//! The port: a mail server that can only be read.

use async_trait::async_trait;
use bytes::Bytes;
use docket_core::Fault;
use jiff::civil::Date;

use crate::address::Address;

#[async_trait]
pub trait MailServer: Send + Sync {
    /// A refused login or a missing folder is [`docket_core::FaultKind::Misconfigured`].
    async fn open(&self, address: &Address) -> Result<Box<dyn MailFolder>, Fault>;
}

/// One connection to one folder.
#[async_trait]
pub trait MailFolder: Send {
    /// When it changes, every message may have another UID.
    fn uid_validity(&self) -> u32;

    /// Whatever arrives after the folder was opened has this UID or a higher one.
    fn uid_next(&self) -> u32;

    /// All from `first` on or, with `since`, those of them that arrived on that day or later.
    async fn uids(&mut self, first: u32, since: Option<Date>) -> Result<Vec<u32>, Fault>;

    async fn fetch(&mut self, uid: u32) -> Result<FetchedMail, Fault>;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FetchedMail {
    Whole(Bytes),
    TooLarge {
        headers: Bytes,
    },
    /// Someone has deleted or moved it.
    Gone,
}
