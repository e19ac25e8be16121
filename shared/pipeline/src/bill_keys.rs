//! The bill defence: the same bill in other bytes, such as a photo and a PDF.
//!
//! Each key is a stream that lists, in order of arrival, the records that carry it. A record adds
//! itself before it looks at the others, so of two racing copies the later sees the earlier.

use std::collections::BTreeMap;

use docket_core::Fault;
use docket_core::bill::{Bill, Kind};
use docket_core::decision::Action;
use docket_core::document::{Document, Standing};
use docket_core::ids::{RecordId, hashed_key};
use docket_core::journal::{Journal, State, Stream};
use docket_core::reading::{Doubt, DoubtKind, Match};
use jiff::Timestamp;
use jiff::civil::Time;
use serde::{Deserialize, Serialize};

use docket_core::names::{number_key, numbers_clearly_differ, vendor_key, vendors_clearly_differ};

/// More would not help a reviewer. Approving these brings up any others.
const MATCHES_SHOWN_MAX: usize = 5;

/// Keeps the stream inside a DynamoDB item. Past it, the oldest carrier is forgotten.
const CARRIERS_MAX: usize = 500;

docket_core::identity!(BillKeyId);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BillKey {
    carriers: Vec<Carrier>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Carrier {
    record: RecordId,
    /// Fences the late write of a worker that held an earlier revision.
    revision: u32,
    /// Absent once withdrawn.
    marks: Option<Marks>,
}

/// What can tell two bills with one key apart.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Marks {
    kind: Kind,
    vendor: Option<String>,
    vendor_as_read: Option<String>,
    number: Option<String>,
    time: Option<Time>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum BillKeyEvent {
    Listed { record: RecordId, revision: u32, marks: Marks },
    Withdrawn { record: RecordId, revision: u32 },
}

impl Stream for BillKey {
    const KIND: &'static str = "bill";
    type Id = BillKeyId;
    type Event = BillKeyEvent;

    fn apply(&mut self, _: Timestamp, event: &BillKeyEvent) {
        let carrier = match event.clone() {
            BillKeyEvent::Listed { record, revision, marks } => {
                Carrier { record, revision, marks: Some(marks) }
            }
            BillKeyEvent::Withdrawn { record, revision } => {
                Carrier { record, revision, marks: None }
            }
        };
        // A changed record goes to the end, so that it is compared with all the others again.
        self.carriers.retain(|other| other.record != carrier.record);
        self.carriers.push(carrier);
        if self.carriers.len() > CARRIERS_MAX {
            self.carriers.remove(0);
        }
    }
}

impl Marks {
    fn set_apart_from(&self, other: &Self) -> bool {
        let pairs = || self.names().flat_map(|one| other.names().map(move |other| (one, other)));
        let vendors_differ = pairs().next().is_some()
            && pairs().all(|(one, other)| vendors_clearly_differ(one, other));
        let numbers = self.number.as_deref().zip(other.number.as_deref());
        let minute = |time: Time| (time.hour(), time.minute());
        let are_two_sales = numbers.is_some_and(|(one, other)| numbers_clearly_differ(one, other))
            || self.time.zip(other.time).is_some_and(|(one, other)| minute(one) != minute(other));
        // The receipt for an invoice has a number and a time of its own.
        let may_be_its_receipt = matches!(
            (self.kind, other.kind),
            (Kind::Invoice, Kind::Receipt) | (Kind::Receipt, Kind::Invoice)
        );
        vendors_differ || are_two_sales && !may_be_its_receipt
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        [&self.vendor, &self.vendor_as_read].into_iter().flatten().map(String::as_str)
    }
}

struct Carried {
    marks: Marks,
    /// Completes "It has … as".
    shares: &'static str,
}

/// Missing fields form no key. A number is enough by itself, so its key carries no marks.
///
/// A renamed vendor keeps its keys under the name as read, which bills from before the rule carry.
fn keys_of(bill: &Bill, vendor_as_read: Option<&str>) -> BTreeMap<BillKeyId, Carried> {
    let marks = Marks {
        kind: bill.kind,
        vendor: bill.vendor.clone(),
        vendor_as_read: vendor_as_read.map(str::to_owned),
        number: bill.number.clone(),
        time: bill.time,
    };
    let quoted = bill.quoted_invoice.as_ref().filter(|_| bill.kind == Kind::Receipt);
    let numbers = [
        (bill.number.as_ref(), bill.kind, "the same vendor and number"),
        (quoted, Kind::Invoice, "the same vendor and invoice number"),
    ];
    let mut keys = BTreeMap::new();
    for vendor in marks.names().filter_map(vendor_key) {
        for (number, kind, shares) in numbers {
            let Some(number) = number.and_then(|number| number_key(number)) else { continue };
            let id = format!("number/{}", hashed_key([vendor.as_str(), &number, kind.as_str()]));
            keys.insert(BillKeyId::new(id), Carried { marks: Marks::default(), shares });
        }
    }
    if let Some((date, money)) = bill.date.zip(bill.money()) {
        let id = BillKeyId::new(format!("total/{date}/{}/{}", money.currency, money.amount));
        keys.insert(id, Carried { marks, shares: "the same date and total" });
    }
    keys
}

/// Lists the record under the bill's keys, withdraws it from those of the revision before, and
/// returns a doubt for each earlier record that may be the same bill.
pub async fn enlist(
    journal: &Journal,
    record: &RecordId,
    document: &Document,
    bill: &Bill,
) -> Result<Vec<Doubt>, Fault> {
    let (revision, keys) = (document.current_revision(), keys_of(bill, document.vendor_as_read()));
    let mut suspects = BTreeMap::new();
    for (id, Carried { marks, shares }) in &keys {
        let key = set_marks(journal, id, record, revision, Some(marks)).await?;
        for earlier in key.carriers.iter().take_while(|carrier| carrier.record != *record) {
            if earlier.marks.as_ref().is_some_and(|theirs| !marks.set_apart_from(theirs)) {
                suspects.entry(earlier.record.clone()).or_insert(*shares);
            }
        }
    }
    for id in former_keys(document).filter(|id| !keys.contains_key(id)) {
        set_marks(journal, &id, record, revision, None).await?;
    }

    // Whoever filed the other one anyway may have done so because this one had left the books.
    let was_reopened = document.answered_with(|action| *action == Action::Reopen).next().is_some();
    let mut doubts = Vec::new();
    for (suspect, shares) in
        suspects.into_iter().filter(|(suspect, _)| !document.was_cleared_of(suspect))
    {
        let other = journal.load::<Document>(&suspect).await?.facts;
        if other.claims_its_bill() && (was_reopened || !other.was_cleared_of(record)) {
            doubts.push(near_duplicate(suspect, &other, shares));
        }
        if doubts.len() == MATCHES_SHOWN_MAX {
            break;
        }
    }
    Ok(doubts)
}

pub async fn withdraw(
    journal: &Journal,
    record: &RecordId,
    document: &Document,
) -> Result<(), Fault> {
    for id in former_keys(document) {
        set_marks(journal, &id, record, document.current_revision(), None).await?;
    }
    Ok(())
}

fn former_keys(document: &Document) -> impl Iterator<Item = BillKeyId> + use<> {
    document
        .previous_revision()
        .map(|previous| keys_of(&previous.bill, document.vendor_as_read()))
        .unwrap_or_default()
        .into_keys()
}

async fn set_marks(
    journal: &Journal,
    id: &BillKeyId,
    record: &RecordId,
    revision: u32,
    marks: Option<&Marks>,
) -> Result<BillKey, Fault> {
    let decide = |state: &State<BillKey>| {
        let ours = state.facts.carriers.iter().find(|carrier| carrier.record == *record);
        let record = record.clone();
        let event = match marks.cloned() {
            _ if ours
                .is_some_and(|ours| ours.revision > revision || ours.marks.as_ref() == marks) =>
            {
                None
            }
            Some(marks) => Some(BillKeyEvent::Listed { record, revision, marks }),
            None => Some(BillKeyEvent::Withdrawn { record, revision }),
        };
        (Vec::from_iter(event), ())
    };
    Ok(journal.open(id, decide).await?.0.facts)
}

fn near_duplicate(record: RecordId, other: &Document, shares: &str) -> Doubt {
    let described = other
        .revisions
        .last()
        .map(|revision| crate::trail::describe(&revision.bill))
        .unwrap_or_default();
    let state = match other.standing() {
        Some(Standing::Filed) => "is filed",
        Some(_) => "waits for review",
        None => "arrived at the same time",
    };
    Doubt {
        field: None,
        kind: DoubtKind::NearDuplicate,
        text: format!("It has {shares} as {record} ({described}), which {state}."),
        matched: Some(Match { record, link: other.link() }),
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn keys_keep_their_encoding_and_missing_fields_form_none() {
        let bill = Bill {
            kind: Kind::Invoice,
            vendor: Some("Acme Gas GmbH".into()),
            number: Some("0042".into()),
            date: Some(date(2026, 3, 4)),
            currency: "EUR".parse().ok(),
            total: Some(119.into()),
            ..Bill::default()
        };
        let ids = |bill: &Bill| {
            keys_of(bill, None).into_keys().map(|id| id.to_string()).collect::<Vec<_>>()
        };
        assert_eq!(
            ids(&bill),
            ["number/a65375b81c2332bf4204bad334eed139", "total/2026-03-04/EUR/119.00"]
        );
        assert_eq!(ids(&Bill { vendor: None, currency: None, ..bill }), [""; 0]);
    }
}
