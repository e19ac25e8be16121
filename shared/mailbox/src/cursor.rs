//! The stream of one mailbox: how far it has been read.

use docket_core::Fault;
use docket_core::ids::hashed_key;
use docket_core::journal::Stream;
use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::address::Address;

/// How far back the first scan looks, and one that follows a change of UIDs.
const LOOK_BACK: SignedDuration = SignedDuration::from_hours(30 * 24);

docket_core::identity!(MailboxId);

/// One pass through the folder, under one numbering of its messages.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct FolderScan {
    pub uid_validity: u32,
    /// Of the messages that were there at its start, it takes those from this day on.
    pub since: Date,
    /// From this UID on it takes every message, since people also move old mail in.
    pub first_new: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trouble {
    pub fault: Fault,
    pub since: Timestamp,
    pub tried_at: Timestamp,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MailboxCursor {
    pub scan: Option<FolderScan>,
    /// The scan has dealt with every message up to this UID.
    pub reached: u32,
    /// A new scan that starts on this day misses nothing.
    pub safe_since: Option<Date>,
    /// The message that is being fetched, and how often that has been tried.
    pub trying: Option<(u32, u32)>,
    /// How many new messages the latest day has brought.
    pub tally: Option<(Date, u32)>,
    pub trouble: Option<Trouble>,
    pub is_polling: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum MailboxEvent {
    Started {
        today: Date,
    },
    Scanning(FolderScan),
    Trying {
        uid: u32,
    },
    /// The message came, so whatever went wrong after that was not its doing.
    Excused,
    Taken {
        uid: u32,
        today: Date,
        is_new: bool,
    },
    CaughtUp {
        today: Date,
    },
    /// The completion.
    Ended {
        fault: Option<Fault>,
    },
}

impl Stream for MailboxCursor {
    const KIND: &'static str = "mailbox";
    type Id = MailboxId;
    type Event = MailboxEvent;

    fn apply(&mut self, at: Timestamp, event: &MailboxEvent) {
        match event.clone() {
            MailboxEvent::Started { today } => {
                self.safe_since.get_or_insert(looking_back(today));
                self.is_polling = true;
            }
            MailboxEvent::Scanning(scan) => {
                (self.scan, self.safe_since) = (Some(scan), Some(scan.since));
                (self.reached, self.trying) = (0, None);
            }
            MailboxEvent::Trying { uid } => self.trying = Some((uid, self.tries_at(uid) + 1)),
            MailboxEvent::Excused => self.trying = None,
            MailboxEvent::Taken { uid, today, is_new } => {
                (self.reached, self.trying) = (uid, None);
                self.tally = Some((today, self.taken_on(today) + u32::from(is_new)));
            }
            MailboxEvent::CaughtUp { today } => {
                self.safe_since = self.safe_since.max(Some(looking_back(today)))
            }
            MailboxEvent::Ended { fault } => {
                let earlier = self.trouble.take().filter(|it| Some(&it.fault) == fault.as_ref());
                let since = earlier.map_or(at, |it| it.since);
                self.trouble = fault.map(|fault| Trouble { fault, since, tried_at: at });
                self.is_polling = false;
            }
        }
    }

    fn owes_work(&self) -> bool {
        self.is_polling
    }

    fn starts_afresh(event: &MailboxEvent) -> bool {
        matches!(event, MailboxEvent::Started { .. })
    }
}

fn looking_back(today: Date) -> Date {
    today.saturating_sub(LOOK_BACK)
}

impl MailboxCursor {
    pub fn id(address: &Address) -> MailboxId {
        MailboxId::new(hashed_key([address.to_string().as_str()]))
    }

    pub fn tries_at(&self, uid: u32) -> u32 {
        self.trying.filter(|(tried, _)| *tried == uid).map_or(0, |(_, tries)| tries)
    }

    pub fn taken_on(&self, today: Date) -> u32 {
        self.tally.filter(|(day, _)| *day == today).map_or(0, |(_, count)| count)
    }

    /// The scan to start, unless the current one goes on. `asked` is a person's choice of a day.
    pub fn new_scan(
        &self,
        (uid_validity, uid_next): (u32, u32),
        asked: Option<Date>,
        today: Date,
    ) -> Option<FolderScan> {
        // A day in the future was written under a clock that ran ahead.
        let safe = self.safe_since.filter(|day| *day <= today).unwrap_or(looking_back(today));
        let since = match (asked, self.scan) {
            (Some(asked), None) => asked,
            (asked, _) => asked.unwrap_or(safe).min(safe),
        };
        match self.scan.filter(|it| it.uid_validity == uid_validity) {
            Some(scan) => asked.map(|_| FolderScan { since, ..scan }),
            None => Some(FolderScan { uid_validity, since, first_new: uid_next }),
        }
    }
}
