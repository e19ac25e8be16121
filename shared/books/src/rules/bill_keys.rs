//! The bill defence: the same bill in other bytes, such as a photo and a PDF.
//!
//! Each key is a stream that lists, in order of arrival, the records that carry it. A record adds
//! itself before it looks at the others, so of two racing copies the later sees the earlier.
//! Nothing is taken off a list: each record on it is loaded, and judged as it stands now.

use std::collections::BTreeMap;

use docket_core::Fault;
use docket_core::bill::{Bill, Kind};
use docket_core::decision::Action;
use docket_core::ids::{RecordId, hashed_key};
use docket_core::journal::{Journal, State, Stream};
use docket_core::names::{number_key, numbers_clearly_differ, vendor_key, vendors_clearly_differ};
use docket_core::reading::{Doubt, DoubtKind, Match};
use docket_core::record::Status;
use jiff::Timestamp;
use jiff::civil::Time;
use serde::{Deserialize, Serialize};

use crate::bounded::push_bounded;
use crate::document::Document;
use crate::record::{RecordState, Revision};

/// More would not help a reviewer. Approving these brings up any others.
const MATCHES_SHOWN_MAX: usize = 5;

/// Keeps the stream inside a DynamoDB item. Past it, the oldest record is forgotten.
const MEMBERS_MAX: usize = 500;

/// Records that stand for one another in a row. Real books have two or three.
const CHAIN_MAX: usize = 20;

docket_core::identity!(BillKeyId);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BillKey {
    #[serde(rename = "carriers")]
    members: Vec<Member>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Member {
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
    Listed {
        record: RecordId,
        revision: u32,
        marks: Marks,
    },
    /// Format 1 only.
    Withdrawn {
        record: RecordId,
        revision: u32,
    },
}

impl Stream for BillKey {
    const KIND: &'static str = "bill";
    type Id = BillKeyId;
    type Event = BillKeyEvent;

    fn apply(&mut self, _: Timestamp, event: &BillKeyEvent) {
        let member = match event.clone() {
            BillKeyEvent::Listed { record, revision, marks } => {
                Member { record, revision, marks: Some(marks) }
            }
            BillKeyEvent::Withdrawn { record, revision } => {
                Member { record, revision, marks: None }
            }
        };
        // A changed record goes to the end, so that it is compared with all the others again.
        self.members.retain(|other| other.record != member.record);
        push_bounded(&mut self.members, member, MEMBERS_MAX);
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

struct Key {
    marks: Marks,
    /// Completes "It has … as".
    shares: &'static str,
}

/// Missing fields form no key. A number is enough by itself, so its key carries no marks.
///
/// A renamed vendor keeps its keys under the name as read, which bills from before the rule carry.
fn keys_of(bill: &Bill, vendor_as_read: Option<&str>) -> BTreeMap<BillKeyId, Key> {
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
            keys.insert(BillKeyId::new(id), Key { marks: Marks::default(), shares });
        }
    }
    if let Some((date, money)) = bill.date.zip(bill.money()) {
        let id = BillKeyId::new(format!("total/{date}/{}/{}", money.currency, money.amount));
        keys.insert(id, Key { marks, shares: "the same date and total" });
    }
    keys
}

fn current_keys(record: &RecordState) -> BTreeMap<BillKeyId, Key> {
    record.revisions.last().map(|it| keys_of(&it.bill, record.vendor_as_read())).unwrap_or_default()
}

/// By their current revisions.
pub fn may_be_one_bill(one: &RecordState, other: &RecordState) -> bool {
    are_alike(&current_keys(one), &current_keys(other))
}

fn are_alike(ours: &BTreeMap<BillKeyId, Key>, theirs: &BTreeMap<BillKeyId, Key>) -> bool {
    ours.iter()
        .any(|(id, key)| theirs.get(id).is_some_and(|it| !key.marks.set_apart_from(&it.marks)))
}

/// Lists the record under the bill's keys, and returns a doubt for each other record that may be
/// the same bill and has the better claim to it.
pub async fn near_duplicates(
    journal: &Journal,
    id: &RecordId,
    record: &RecordState,
    bill: &Bill,
) -> Result<Vec<Doubt>, Fault> {
    let keys = keys_of(bill, record.vendor_as_read());
    let mut suspects = BTreeMap::new();
    for (key_id, Key { marks, shares }) in &keys {
        let mut is_earlier = true;
        for member in join(journal, key_id, id, record.current_revision(), marks).await?.members {
            if member.record == *id {
                is_earlier = false;
            } else if member.marks.is_some_and(|theirs| !marks.set_apart_from(&theirs)) {
                suspects.entry(member.record).or_insert((*shares, false)).1 |= is_earlier;
            }
        }
    }
    let mut doubts = Vec::new();
    for (suspect, (shares, is_earlier)) in suspects {
        if doubts.len() == MATCHES_SHOWN_MAX || record.was_cleared_of(&suspect) {
            continue;
        }
        let other = journal.load::<Document>(&suspect).await?.facts;
        // A rule may yet rename a reading that is being checked, so its entry is taken on trust.
        let is_alike =
            other.record.status().is_none() || are_alike(&keys, &current_keys(&other.record));
        if is_alike && gives_way(id, record, &other.record, is_earlier) {
            doubts.push(near_duplicate(suspect, &other, shares));
        }
    }
    Ok(doubts)
}

/// Whether `record` must wait for a person because of `other`, which looks like the same bill.
fn gives_way(id: &RecordId, record: &RecordState, other: &RecordState, is_earlier: bool) -> bool {
    if other.is_bound_for_the_books() {
        // "File anyway" on the other holds for as long as this one stays booked.
        return !(record.booked().is_some() && other.was_cleared_of(id));
    }
    other.claims_its_bill()
        && match record.revisions.last().and_then(Revision::action) {
            None => is_earlier,
            // A person's word outranks a copy that only waits, and that will meet this one when it
            // is approved. A copy that is being checked may have looked already.
            Some(Action::Approve | Action::Correct { .. } | Action::Replace { .. }) => {
                is_earlier && other.status().is_none()
            }
            Some(_) => true,
        }
}

/// The record that stands for the bill of `id`: itself, or the one that it is kept as a copy of.
pub async fn standing_for(
    journal: &Journal,
    id: &RecordId,
) -> Result<(RecordId, RecordState), Fault> {
    let mut last = (id.clone(), journal.load::<Document>(id).await?.facts.record);
    for _ in 0..CHAIN_MAX {
        let Some(Status::SameBill { of }) = last.1.status() else { break };
        last = (of.clone(), journal.load::<Document>(of).await?.facts.record);
    }
    Ok(last)
}

/// The record that stands for `other`, or why the match that a person was shown no longer holds.
pub async fn still_matches(
    journal: &Journal,
    record: &RecordState,
    other: &RecordId,
) -> Result<Result<RecordId, String>, Fault> {
    let (id, standing) = standing_for(journal, other).await?;
    Ok(if !standing.claims_its_bill() {
        Err(format!("{other} has left the books, so it cannot stand for this bill."))
    } else if standing.original == record.original || !may_be_one_bill(record, &standing) {
        Err(has_changed(other))
    } else {
        Ok(id)
    })
}

pub fn has_changed(other: &RecordId) -> String {
    format!("{other} has changed since it was matched. Look at both again before you decide.")
}

async fn join(
    journal: &Journal,
    id: &BillKeyId,
    record: &RecordId,
    revision: u32,
    marks: &Marks,
) -> Result<BillKey, Fault> {
    let decide = |state: &State<BillKey>| {
        let ours = state.facts.members.iter().find(|member| member.record == *record);
        let is_listed =
            ours.is_some_and(|it| it.revision > revision || it.marks.as_ref() == Some(marks));
        let (record, marks) = (record.clone(), marks.clone());
        (
            Vec::from_iter((!is_listed).then_some(BillKeyEvent::Listed {
                record,
                revision,
                marks,
            })),
            (),
        )
    };
    Ok(journal.open(id, decide).await?.0.facts)
}

fn near_duplicate(record: RecordId, other: &Document, shares: &str) -> Doubt {
    let described = other.record.revisions.last().map(|it| it.bill.describe()).unwrap_or_default();
    let state = match other.record.status() {
        Some(Status::Filed) => "is filed",
        Some(_) => "waits for review",
        None => "arrived at the same time",
    };
    let text = format!("It has {shares} as {record} ({described}), which {state}.");
    let matched = Some(Match { record, link: other.link() });
    Doubt { matched, ..Doubt::new(DoubtKind::NearDuplicate, text) }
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
