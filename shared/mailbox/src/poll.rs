//! One look into the mailbox. A message is stored and admitted before the cursor passes it, and its
//! key comes from its bytes, so a crash or a new numbering only repeats harmless work.

use docket_books::originals::store_original;
use docket_core::ids::{ContentHash, DeliveryKey};
use docket_core::job::{Deadline, EFFECT_TIME};
use docket_core::journal::{Acquisition, Lease, State};
use docket_core::upload::Source;
use docket_core::{Fault, FaultKind};
use jiff::SignedDuration;
use jiff::civil::Date;

use crate::address::Address;
use crate::cursor::{MailboxCursor, MailboxEvent};
use crate::imap::{COMMAND_TIME, MESSAGE_TIME};
use crate::mailbox::Mailbox;
use crate::message::MailHeaders;
use crate::server::{FetchedMail, MailFolder};
use crate::settings::MailSettings;

/// After this many tries, a message gives way to those behind it.
const TRIES_MAX: u32 = 5;
const TIME_FOR_A_MESSAGE: SignedDuration = SignedDuration::from_secs(
    (COMMAND_TIME.as_secs() + MESSAGE_TIME.as_secs()) as i64 + EFFECT_TIME.as_secs(),
);

#[derive(Debug)]
pub struct Poll {
    /// The messages that the books had not seen.
    pub taken: Vec<DeliveryKey>,
    pub ending: Result<Ending, Fault>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    CaughtUp,
    /// The next poll goes on from here.
    OutOfTime,
    /// So many messages wait for another day.
    Capped {
        waiting: usize,
    },
}

struct Poller<'a> {
    mailbox: &'a Mailbox,
    settings: MailSettings,
    address: Address,
    today: Date,
    taken: Vec<DeliveryKey>,
}

impl Mailbox {
    /// With `since`, it looks again at all mail from that day on. While another poller is at work,
    /// it ends with a fault of kind [`FaultKind::Held`].
    pub async fn poll(&self, since: Option<Date>, deadline: Deadline) -> Poll {
        let (settings, address) = match self.settings() {
            Ok(both) => both,
            Err(fault) => return Poll { taken: Vec::new(), ending: Err(fault) },
        };
        let mut poller = Poller {
            mailbox: self,
            settings,
            address,
            today: self.books.today(),
            taken: Vec::new(),
        };
        let ending = poller.run(since, deadline).await;
        Poll { taken: poller.taken, ending }
    }
}

impl Poller<'_> {
    async fn run(&mut self, since: Option<Date>, deadline: Deadline) -> Result<Ending, Fault> {
        let (journal, id, today) =
            (self.mailbox.books.journal(), MailboxCursor::id(&self.address), self.today);
        let State { facts: seen, work, .. } = journal.load::<MailboxCursor>(&id).await?;
        if let Some(held) = journal.wait_for(&work).filter(|it| it.kind == FaultKind::Held) {
            return Err(held);
        }
        let mut opened = self.mailbox.server.open(&self.address).await;
        // Most polls find nothing new, and those add nothing to the journal.
        match (&mut opened, &seen.trouble) {
            (Ok(folder), None)
                if seen.new_scan(numbering(folder.as_ref()), since, today).is_none() =>
            {
                let waiting = waiting(folder.as_mut(), &seen).await?.len();
                if waiting == 0 {
                    return Ok(Ending::CaughtUp);
                } else if self.is_capped(&seen) {
                    return Ok(Ending::Capped { waiting });
                }
            }
            (Err(fault), Some(_)) if fault.kind != FaultKind::Misconfigured => {
                return Err(fault.clone());
            }
            _ => {}
        }
        let start = |state: &State<MailboxCursor>| {
            let is_held = state.work.lease.is_some() && journal.wait_for(&state.work).is_some();
            Vec::from_iter((!is_held).then_some(MailboxEvent::Started { today }))
        };
        let mut lease = match journal.open_and_acquire(&id, deadline, start).await? {
            Acquisition::Won(lease) => lease,
            Acquisition::Later { wait, .. } => return Err(wait),
            Acquisition::Finished(_) => return Ok(Ending::OutOfTime),
        };
        let ending = match opened {
            Ok(mut folder) => self.take_all(&mut lease, folder.as_mut(), since).await,
            Err(fault) => Err(fault),
        };
        let ended = lease.record([MailboxEvent::Ended { fault: ending.clone().err() }]).await;
        lease.finish(ended).await?;
        ending
    }

    fn is_capped(&self, cursor: &MailboxCursor) -> bool {
        cursor.taken_on(self.today) >= self.settings.daily_cap
    }

    async fn take_all(
        &mut self,
        lease: &mut Lease<MailboxCursor>,
        folder: &mut dyn MailFolder,
        since: Option<Date>,
    ) -> Result<Ending, Fault> {
        let today = self.today;
        if let Some(scan) = lease.facts().new_scan(numbering(folder), since, today) {
            lease.record([MailboxEvent::Scanning(scan)]).await?;
        }
        let uids = waiting(folder, lease.facts()).await?;
        for (done, uid) in uids.iter().copied().enumerate() {
            if self.is_capped(lease.facts()) {
                return Ok(Ending::Capped { waiting: uids.len() - done });
            } else if lease.deadline().remaining(lease.now()) < TIME_FOR_A_MESSAGE {
                return Ok(Ending::OutOfTime);
            }
            let admitted = if lease.facts().tries_at(uid) < TRIES_MAX {
                lease.record([MailboxEvent::Trying { uid }]).await?;
                self.admit(folder.fetch(uid).await?).await
            } else {
                self.give_up_on(folder.uid_validity(), uid).await
            };
            let event = match admitted {
                Ok(is_new) => MailboxEvent::Taken { uid, today, is_new },
                Err(_) => MailboxEvent::Excused,
            };
            lease.record([event]).await?;
            admitted?;
        }
        lease.record([MailboxEvent::CaughtUp { today }]).await?;
        Ok(Ending::CaughtUp)
    }

    /// Says whether it was new to the books.
    async fn admit(&mut self, fetched: FetchedMail) -> Result<bool, Fault> {
        let (bytes, source) = match fetched {
            FetchedMail::Gone => return Ok(false),
            FetchedMail::Whole(bytes) => {
                (bytes.clone(), store_original(self.mailbox.store.as_ref(), bytes).await?)
            }
            FetchedMail::TooLarge { headers } => {
                let reason = "The email is larger than 50 MB. Save its bills from the mailbox, and send those.";
                (headers, Source::Refused { reason: reason.into() })
            }
        };
        self.deliver(&bytes, &MailHeaders::of(&bytes), source).await
    }

    async fn give_up_on(&mut self, uid_validity: u32, uid: u32) -> Result<bool, Fault> {
        let reason = format!(
            "The email with the UID {uid} could not be fetched in {TRIES_MAX} tries. It is still in the \
             mailbox. Run `docket mailbox fetch --since DATE` to try again."
        );
        let name = format!("{uid_validity}/{uid}");
        self.deliver(name.as_bytes(), &MailHeaders::default(), Source::Refused { reason }).await
    }

    async fn deliver(
        &mut self,
        named_by: &[u8],
        headers: &MailHeaders,
        source: Source,
    ) -> Result<bool, Fault> {
        let books = &self.mailbox.books;
        let key = DeliveryKey::mail(&self.address.to_string(), &ContentHash::of(named_by));
        let mut upload = headers.upload(key, source);
        upload.doubts.extend(headers.doubt(&self.settings.senders, books.journal()).await?);
        let is_new = books.admit(&upload).await?;
        self.taken.extend(is_new.then_some(upload.key));
        Ok(is_new)
    }
}

fn numbering(folder: &dyn MailFolder) -> (u32, u32) {
    (folder.uid_validity(), folder.uid_next())
}

/// The UIDs that the scan has yet to deal with, in order.
async fn waiting(folder: &mut dyn MailFolder, cursor: &MailboxCursor) -> Result<Vec<u32>, Fault> {
    let Some((scan, next)) = cursor.scan.zip(cursor.reached.checked_add(1)) else {
        return Ok(Vec::new());
    };
    let mut uids = Vec::new();
    if next < scan.first_new {
        uids = folder.uids(next, Some(scan.since)).await?;
        uids.retain(|uid| *uid < scan.first_new);
    }
    uids.extend(folder.uids(next.max(scan.first_new), None).await?);
    Ok(uids)
}
