//! Books in memory, written straight into the journal.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use docket_books::settings::Variables;
use docket_books::{Actor, Books, BooksPorts, Caller, Document, DocumentEvent};
use docket_core::Fault;
use docket_core::bill::{Bill, Kind, TaxLine};
use docket_core::ids::DeliveryKey;
use docket_core::journal::{
    Append, Appended, Head, Journal, JournalStore, Paged, Query, StoredEntry, StreamKey,
};
use docket_core::media::Original;
use docket_core::ports::Store;
use docket_core::reading::{Doubt, DoubtKind, Reading};
use docket_core::record::{Origin, Record, Status};
use docket_core::upload::{Person, Route};
use docket_testkit::{ManualClock, MemoryJournal, MemoryQueue, MemoryStore, SeededEntropy};
use rust_decimal::Decimal;

/// Gives short pages, as DynamoDB may, and notes the partition of each.
#[derive(Default)]
struct ShortPages {
    inner: MemoryJournal,
    partitions: Mutex<Vec<String>>,
}

#[async_trait]
impl JournalStore for ShortPages {
    async fn append(&self, append: &Append) -> Result<Appended, Fault> {
        self.inner.append(append).await
    }

    async fn head(&self, key: &StreamKey) -> Result<Option<Head>, Fault> {
        self.inner.head(key).await
    }

    async fn entries(&self, key: &StreamKey) -> Result<Vec<StoredEntry>, Fault> {
        self.inner.entries(key).await
    }

    async fn list(&self, query: &Query) -> Result<Paged<Head>, Fault> {
        self.partitions.lock().expect("a lock").push(query.partition.clone());
        self.inner.list(&Query { limit: 3, ..query.clone() }).await
    }
}

pub struct Office {
    pub journal: Journal,
    pub store: MemoryStore,
    /// What the next document comes with.
    pub file_name: &'static str,
    pub memo: Option<&'static str>,
    pages: Arc<ShortPages>,
}

impl Office {
    /// It is 2 April 2026.
    pub fn new() -> Self {
        let pages = Arc::new(ShortPages::default());
        let (clock, entropy) = (ManualClock::default(), SeededEntropy::new(1));
        clock.advance(jiff::SignedDuration::from_hours(24));
        let journal = Journal::new(pages.clone(), Arc::new(clock), Arc::new(entropy));
        Self { journal, store: MemoryStore::default(), file_name: "scan.pdf", memo: None, pages }
    }

    /// As a process with these variables opens them, with an operator to ask.
    pub async fn open(&self, variables: &[(&str, &str)]) -> (Books, Actor) {
        let set: BTreeMap<_, _> =
            variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        let variables: Variables = Arc::new(move |name| set.get(name).cloned());
        let (journal, queue) = (self.journal.clone(), Arc::new(MemoryQueue::default()));
        let books = Books::open(&BooksPorts { journal, queue, variables }).await.expect("books");
        let clerk = books.actor(Caller::Operator(Person::new(Route::Command, "clerk")));
        (books, clerk.expect("an operator"))
    }

    /// One name for each page read since the last call.
    pub fn partitions_read(&self) -> Vec<String> {
        std::mem::take(&mut self.pages.partitions.lock().expect("a lock"))
    }

    pub async fn file(&self, bill: Bill) -> Record {
        self.add(bill, Status::Filed).await
    }

    pub async fn set_aside(&self, bill: Bill) -> Record {
        let doubts = vec![Doubt::new(DoubtKind::Arithmetic, "The amounts do not add up.")];
        self.add(bill, Status::Review { doubts }).await
    }

    pub async fn add(&self, bill: Bill, status: Status) -> Record {
        let bytes = format!("%PDF-1.7\n{bill:?}{status:?}").into_bytes();
        let original = Original::of(&bytes).expect("a PDF");
        self.store.create(&original.store_key(), bytes.into(), "").await.expect("a store");
        let origin = Origin {
            delivery: DeliveryKey::command([self.journal.token().as_str()]),
            at: self.journal.now(),
            file_name: self.file_name.into(),
            submitter: Person::new(Route::Command, "clerk"),
            memo: self.memo.map(str::to_owned),
            message: None,
            permalink: None,
            tie: None,
        };
        let events = vec![
            DocumentEvent::Received { original, origin: Box::new(origin) },
            DocumentEvent::Analysed { reading: Box::new(Reading { bill, ..Reading::default() }) },
            DocumentEvent::Validated { notes: Vec::new(), revision: 0, status, bill: None },
        ];
        let id = original.record();
        let opened = self.journal.open::<Document, _>(&id, |_| (events.clone(), ())).await;
        opened.expect("a journal").0.facts.view().expect("a record")
    }
}

/// From `"Acme"`, `"2026-03-04"` and `"119.00 EUR"`. A negative total makes a credit note.
pub fn bill(vendor: &str, date: &str, money: &str) -> Bill {
    let (total, currency) = money.split_once(' ').expect("an amount and a currency");
    Bill {
        kind: if total.starts_with('-') { Kind::CreditNote } else { Kind::Invoice },
        vendor: Some(vendor.into()),
        date: date.parse().ok(),
        currency: currency.parse().ok(),
        total: total.parse().ok(),
        ..Bill::default()
    }
}

/// Each line is a percentage, perhaps a net amount, and a tax.
pub fn taxed(bill: Bill, lines: &[(Decimal, Option<Decimal>, Decimal)]) -> Bill {
    let tax_by_rate = lines.iter().map(|&(percent, net, tax)| TaxLine { percent, net, tax });
    let tax = Some(lines.iter().map(|(_, _, tax)| tax).sum());
    Bill { tax, tax_by_rate: tax_by_rate.collect(), ..bill }
}

/// Clears a terminal twice over, breaks a row and reverses what follows.
pub const CONTROLS: &str = "Acme\u{1b}[2J\u{9b}2J\0\r\n\tGas\u{202e}";
pub const WITHOUT_CONTROLS: &str = "Acme [2J 2J Gas";

/// Has [`CONTROLS`] in every text.
pub fn bill_with_controls() -> Bill {
    let text = || Some(CONTROLS.to_owned());
    Bill { number: text(), category: text(), ..bill(CONTROLS, "2026-03-04", "1.00 EUR") }
}
