//! A mail server and books in memory, where any call can fail and any poller can die.

use std::sync::{Arc, Mutex, MutexGuard};

use async_trait::async_trait;
use bytes::Bytes;
use docket_books::{Books, BooksPorts, Delivery};
use docket_core::Fault;
use docket_core::job::Deadline;
use docket_core::journal::{
    Append, Appended, Head, Journal, JournalStore, Paged, Query, StoredEntry, StreamKey,
};
use docket_core::ports::Clock;
use docket_core::upload::Upload;
use docket_mailbox::{Address, FetchedMail, MailFolder, MailServer, Mailbox};
use docket_testkit::{ManualClock, MemoryJournal, MemoryQueue, MemoryStore, SeededEntropy};
use jiff::civil::Date;
use jiff::tz::TimeZone;

#[derive(Default)]
pub struct Inbox {
    uid_validity: u32,
    /// A message's UID is its place here, from 1.
    messages: Vec<(Date, Bytes)>,
    pub refuses_login: bool,
    pub logins: u32,
    /// Fetching this UID always fails.
    pub broken: Option<u32>,
    /// While it is set, one call in twelve fails.
    pub chaos: Option<fastrand::Rng>,
}

#[derive(Clone, Default)]
pub struct World {
    pub clock: Arc<ManualClock>,
    pub heads: Arc<MemoryJournal>,
    inbox: Arc<Mutex<Inbox>>,
}

impl World {
    pub fn inbox(&self) -> MutexGuard<'_, Inbox> {
        self.inbox.lock().unwrap()
    }

    pub fn receive(&self, subject: &str, days_old: i64) {
        let at = self.clock.now() - jiff::SignedDuration::from_hours(24 * days_old);
        let message = format!("From: ada@acme.example\r\nSubject: {subject}\r\n\r\nA bill");
        self.inbox().messages.push((at.to_zoned_datetime(TimeZone::UTC).date(), message.into()));
    }

    pub fn renumber(&self, rng: &mut fastrand::Rng) {
        let mut inbox = self.inbox();
        inbox.uid_validity += 1;
        rng.shuffle(&mut inbox.messages);
    }

    pub async fn mailbox(&self, daily_cap: u32) -> Mailbox {
        let journal = Journal::new(
            Arc::new(self.clone()),
            self.clock.clone(),
            Arc::new(SeededEntropy::new(1)),
        );
        let variables = Arc::new(move |name: &str| match name {
            "DOCKET_MAILBOX" => Some("imaps://bills@mail.test".to_owned()),
            "DOCKET_MAIL_DAILY_CAP" => Some(daily_cap.to_string()),
            _ => None,
        });
        let ports = BooksPorts { journal, queue: Arc::new(MemoryQueue::default()), variables };
        let books = Books::open(&ports).await.unwrap();
        Mailbox {
            books,
            store: Arc::new(MemoryStore::default()),
            server: Arc::new(self.clone()),
            chat: None,
        }
    }

    pub fn deadline(&self) -> Deadline {
        Deadline::for_job_starting(self.clock.now())
    }

    async fn call(&self) -> Result<(), Fault> {
        tokio::task::yield_now().await;
        let fails = self.inbox().chaos.as_mut().is_some_and(|rng| rng.u8(..12) == 0);
        if fails { Err(Fault::outage("It broke off.")) } else { Ok(()) }
    }
}

/// By name.
pub async fn uploads(mailbox: &Mailbox) -> Vec<Upload> {
    let all = mailbox.books.journal().list_all::<Delivery>(Query::all::<Delivery>()).await.unwrap();
    let mut uploads: Vec<_> = all.into_iter().filter_map(|(_, it)| it.facts.upload).collect();
    uploads.sort_by_key(|it| it.name.clone());
    uploads
}

#[async_trait]
impl JournalStore for World {
    async fn append(&self, append: &Append) -> Result<Appended, Fault> {
        self.call().await?;
        let appended = self.heads.append(append).await;
        self.call().await.and(appended)
    }

    async fn head(&self, key: &StreamKey) -> Result<Option<Head>, Fault> {
        self.call().await?;
        self.heads.head(key).await
    }

    async fn entries(&self, key: &StreamKey) -> Result<Vec<StoredEntry>, Fault> {
        self.heads.entries(key).await
    }

    async fn list(&self, query: &Query) -> Result<Paged<Head>, Fault> {
        self.heads.list(query).await
    }
}

#[async_trait]
impl MailServer for World {
    async fn open(&self, _: &Address) -> Result<Box<dyn MailFolder>, Fault> {
        self.call().await?;
        let mut inbox = self.inbox();
        inbox.logins += 1;
        if inbox.refuses_login {
            return Err(Fault::misconfigured("The login was refused."));
        }
        let (uid_validity, uid_next) = (inbox.uid_validity, inbox.messages.len() as u32 + 1);
        Ok(Box::new(Connection { world: self.clone(), uid_validity, uid_next }))
    }
}

struct Connection {
    world: World,
    uid_validity: u32,
    uid_next: u32,
}

impl Connection {
    /// A server drops its connections when it renumbers a folder.
    async fn inbox(&self) -> Result<MutexGuard<'_, Inbox>, Fault> {
        self.world.call().await?;
        let inbox = Some(self.world.inbox()).filter(|it| it.uid_validity == self.uid_validity);
        inbox.ok_or_else(|| Fault::outage("It hung up."))
    }
}

#[async_trait]
impl MailFolder for Connection {
    fn uid_validity(&self) -> u32 {
        self.uid_validity
    }

    fn uid_next(&self) -> u32 {
        self.uid_next
    }

    async fn uids(&mut self, first: u32, since: Option<Date>) -> Result<Vec<u32>, Fault> {
        let inbox = self.inbox().await?;
        let found = (1..)
            .zip(&inbox.messages)
            .filter(|(uid, (day, _))| *uid >= first && Some(*day) >= since);
        Ok(found.map(|(uid, _)| uid).collect())
    }

    async fn fetch(&mut self, uid: u32) -> Result<FetchedMail, Fault> {
        let inbox = self.inbox().await?;
        match inbox.broken == Some(uid) {
            true => Err(Fault::outage("It broke off.")),
            false => Ok(FetchedMail::Whole(inbox.messages[uid as usize - 1].1.clone())),
        }
    }
}
