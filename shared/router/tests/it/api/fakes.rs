//! Ports that a test can break.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use bytes::Bytes;
use docket_app::{Adapters, Ports};
use docket_bank::{Answers, Statement, UnreadStatement};
use docket_books::{Settings, StatementReader};
use docket_core::Fault;
use docket_core::bill::Field;
use docket_core::job::Job;
use docket_core::journal::{
    Append, Appended, Head, JournalStore, Paged, Query, StoredEntry, StreamKey,
};
use docket_core::ports::Queue;
use docket_core::ports::{
    Attachment, ReadRequest, Reader, Rework, SecretName, SecretString, Secrets, Sms, UploadUrls,
};
use docket_core::reading::{Doubt, DoubtKind, Reading};
use docket_google::auth::{FixedToken, Tokens};
use docket_standins::slack::Slack;
use docket_testkit::{MemoryJournal, MemoryQueue};
use jiff::SignedDuration;
use serde_json::{Value, json};

/// The journal and the queue of a process that can die. Every call yields, so racers interleave.
#[derive(Default)]
pub struct Backend {
    pub journal: MemoryJournal,
    pub queue: MemoryQueue,
    /// Each write passes two points, one before it and one after.
    points_left: Mutex<Option<u32>>,
}

impl Backend {
    pub fn crash_at(&self, point: u32) {
        *self.points_left.lock().unwrap() = Some(point + 1);
    }

    /// Says whether it had crashed.
    pub fn restart(&self) -> bool {
        self.points_left.lock().unwrap().take() == Some(0)
    }

    async fn pass(&self) -> Result<(), Fault> {
        tokio::task::yield_now().await;
        let mut left = self.points_left.lock().unwrap();
        *left = left.map(|left| left.saturating_sub(1));
        // This kind of fault is not resent, as nothing would be by a dead process.
        if *left == Some(0) { Err(Fault::misconfigured("The process died.")) } else { Ok(()) }
    }
}

#[async_trait]
impl JournalStore for Backend {
    async fn append(&self, append: &Append) -> Result<Appended, Fault> {
        self.pass().await?;
        let appended = self.journal.append(append).await;
        self.pass().await.and(appended)
    }

    async fn head(&self, key: &StreamKey) -> Result<Option<Head>, Fault> {
        tokio::task::yield_now().await;
        self.journal.head(key).await
    }

    async fn entries(&self, key: &StreamKey) -> Result<Vec<StoredEntry>, Fault> {
        self.journal.entries(key).await
    }

    async fn list(&self, query: &Query) -> Result<Paged<Head>, Fault> {
        self.journal.list(query).await
    }
}

#[async_trait]
impl Queue for Backend {
    async fn send(&self, job: &Job) -> Result<(), Fault> {
        self.pass().await?;
        self.queue.send(job).await?;
        self.pass().await
    }
}

#[derive(Default)]
pub struct ConfigFile(pub Mutex<String>);

#[async_trait]
impl Secrets for ConfigFile {
    async fn get(&self, name: SecretName) -> Result<Option<SecretString>, Fault> {
        match name {
            SecretName::Config => Ok(Some(self.0.lock().unwrap().as_str().into())),
            _ => Slack::secrets().get(name).await,
        }
    }
}

#[derive(Default)]
pub struct Phone {
    /// Every attempt: the number and the text.
    pub attempts: Mutex<Vec<(String, String)>>,
    pub faults: Mutex<VecDeque<Fault>>,
}

#[async_trait]
impl Sms for Phone {
    async fn send(&self, number: &str, text: &str) -> Result<String, Fault> {
        self.attempts.lock().unwrap().push((number.to_owned(), text.to_owned()));
        self.faults.lock().unwrap().pop_front().map_or(Ok("sms-1".to_owned()), Err)
    }
}

pub struct Bucket;

#[async_trait]
impl UploadUrls for Bucket {
    async fn presign(&self, store_key: &str, _: SignedDuration) -> Result<String, Fault> {
        Ok(format!("https://bucket.test/{store_key}"))
    }

    async fn presign_download(&self, store_key: &str, _: SignedDuration) -> Result<String, Fault> {
        Ok(format!("https://bucket.test/{store_key}?download"))
    }
}

pub const GAS_BILL: &str = "%PDF-1.7 gas";
pub const SMUDGED_BILL: &str = "%PDF-1.7 smudged";
pub const FATAL_BILL: &str = "%PDF-1.7 fatal";

/// Starts every email. What follows is its one attachment.
pub const EMAIL: &str = "From: a@example.com\nSubject: Bill\n\n";

/// A file that is read as the gas bill with these changes. `doubted` names a field to doubt.
pub fn bill_with(changes: Value) -> String {
    format!("{GAS_BILL}\n{changes}")
}

/// Knows the bills above.
pub struct ScriptedReader;

impl Adapters for ScriptedReader {
    fn reader(&self, _: &Settings, _: &Ports) -> Result<Arc<dyn Reader>, Fault> {
        Ok(Arc::new(Self))
    }

    fn statements(&self) -> Arc<dyn StatementReader> {
        Arc::new(Self)
    }

    fn google_tokens(&self, _: &docket_google::GoogleSettings, _: &Ports) -> Arc<dyn Tokens> {
        Arc::new(FixedToken("unused"))
    }
}

#[async_trait]
impl Reader for ScriptedReader {
    async fn read(&self, request: ReadRequest) -> Result<Reading, Fault> {
        if request.bytes == FATAL_BILL {
            return Err(Fault::misconfigured("The model refused the key."));
        }
        if request.bytes == SMUDGED_BILL {
            return Ok(Reading::unreadable("It is smudged."));
        }
        let mut bill = json!({
            "kind": "invoice", "vendor": "Acme Gas", "number": "0042", "date": "2026-03-04",
            "currency": "EUR", "total": "119.00",
        });
        let changes = request.bytes.split(|byte| *byte == b'\n').nth(1).unwrap_or(b"{}");
        let changes: serde_json::Map<_, _> = serde_json::from_slice(changes).unwrap();
        bill.as_object_mut().unwrap().extend(changes);
        let doubted = bill["doubted"].as_str().and_then(Field::named);
        let doubt = doubted.map(|it| Doubt::new(DoubtKind::Ambiguous, "It is faint.").about(it));
        let (bill, doubts) = (serde_json::from_value(bill).unwrap(), Vec::from_iter(doubt));
        Ok(Reading { bill, doubts, ..Reading::default() })
    }

    /// Each file that it makes is a bill with a number and a total of its own.
    async fn rework(
        &self,
        _: Vec<Bytes>,
        how: Rework,
    ) -> Result<Result<Vec<Bytes>, String>, Fault> {
        let count = if let Rework::Split(pieces) = how { pieces.len() } else { 1 };
        let piece = |index| {
            bill_with(
                json!({"number": format!("{count}-{index}"), "total": format!("{count}{index}.00")}),
            )
        };
        Ok(Ok((0..count).map(|index| piece(index).into()).collect()))
    }

    async fn attachments(&self, email: Bytes) -> Result<Vec<Attachment>, Fault> {
        let bytes = email.slice(EMAIL.len()..);
        Ok(vec![Attachment { name: "gas.pdf".into(), bytes, doubts: Vec::new() }])
    }
}

#[async_trait]
impl StatementReader for ScriptedReader {
    async fn statement(
        &self,
        file: Bytes,
        answers: Answers,
    ) -> Result<Result<Statement, UnreadStatement>, Fault> {
        Ok(docket_bank::read(&file, answers))
    }
}
