//! The bill defence: the same bill in other bytes, such as a photo and a PDF.
//!
//! Each key is a stream that lists, in order of arrival, the records that carry it. A record adds
//! itself before it looks at the others, so of two racing copies the later sees the earlier.
//! Nothing is taken off a list: each record on it is loaded, and judged as it stands now.

use std::collections::BTreeMap;

use docket_core::Fault;
use docket_core::bill::{Bill, Kind};

use docket_core::ids::{RecordId, hashed_key};
use docket_core::journal::{Journal, State, Stream};
use docket_core::money::Money;
use docket_core::names::{number_key, numbers_clearly_differ, vendor_key, vendors_clearly_differ};

use jiff::Timestamp;
use jiff::civil::Time;
use serde::{Deserialize, Serialize};

use crate::bounded::push_bounded;

use crate::record::RecordState;

/// Keeps the stream inside a DynamoDB item. Past it, the oldest record is forgotten.
const MEMBERS_MAX: usize = 500;

docket_core::identity!(BillKeyId);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BillKey {
    #[serde(rename = "carriers")]
    members: Vec<ListedRecord>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ListedRecord {
    record: RecordId,
    /// Fences the late write of a worker that held an earlier revision.
    revision: u32,
    /// Absent once withdrawn.
    marks: Option<BillMarks>,
}

/// What can tell two bills with one key apart.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BillMarks {
    kind: Kind,
    vendor: Option<String>,
    vendor_as_read: Option<String>,
    number: Option<String>,
    time: Option<Time>,
    shows_tax: Option<bool>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum BillKeyEvent {
    Listed {
        record: RecordId,
        revision: u32,
        marks: BillMarks,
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
    docket_core::compile_codec_here!();

    fn apply(&mut self, _: Timestamp, event: &BillKeyEvent) {
        let member = match event.clone() {
            BillKeyEvent::Listed { record, revision, marks } => {
                ListedRecord { record, revision, marks: Some(marks) }
            }
            BillKeyEvent::Withdrawn { record, revision } => {
                ListedRecord { record, revision, marks: None }
            }
        };
        // A changed record goes to the end, so that it is compared with all the others again.
        self.members.retain(|other| other.record != member.record);
        push_bounded(&mut self.members, member, MEMBERS_MAX);
    }
}

impl BillMarks {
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
        // So has the card slip beside a till's bill, which shows no tax.
        let may_be_its_slip = (self.kind, other.kind) == (Kind::Receipt, Kind::Receipt)
            && self.shows_tax.zip(other.shows_tax).is_some_and(|(one, other)| one != other);
        vendors_differ || are_two_sales && !may_be_its_receipt && !may_be_its_slip
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        [&self.vendor, &self.vendor_as_read].into_iter().flatten().map(String::as_str)
    }
}

struct KeyEvidence {
    marks: BillMarks,
    /// Completes "It has … as".
    shares: &'static str,
}

/// Missing fields form no key. A number is enough by itself, so its key carries no marks.
///
/// A renamed vendor keeps its keys under the name as read, which bills from before the rule carry.
fn keys_of(bill: &Bill, vendor_as_read: Option<&str>) -> BTreeMap<BillKeyId, KeyEvidence> {
    let marks = BillMarks {
        kind: bill.kind,
        vendor: bill.vendor.clone(),
        vendor_as_read: vendor_as_read.map(str::to_owned),
        number: bill.number.clone(),
        time: bill.time,
        shows_tax: Some(bill.shows_tax()),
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
            keys.insert(BillKeyId::new(id), KeyEvidence { marks: BillMarks::default(), shares });
        }
    }
    if let Some((date, money)) = bill.date.zip(bill.money()) {
        // A card slip adds its tip to the total of the till's bill.
        let before_tip = bill.tip.map(|tip| Money::new(money.amount - tip, money.currency));
        for Money { amount, currency } in before_tip.into_iter().chain([money]) {
            let id = BillKeyId::new(format!("total/{date}/{currency}/{amount}"));
            keys.insert(
                id,
                KeyEvidence { marks: marks.clone(), shares: "the same date and total" },
            );
        }
    }
    keys
}

fn keys_of_record(record: &RecordState) -> BTreeMap<BillKeyId, KeyEvidence> {
    record.bill().map(|bill| keys_of(bill, record.vendor_as_read())).unwrap_or_default()
}

/// What the record and the bill share, by its current revision. It completes "It has … as".
pub fn shared_with(
    bill: &Bill,
    vendor_as_read: Option<&str>,
    other: &RecordState,
) -> Option<&'static str> {
    let theirs = keys_of_record(other);
    let is_shared = |id: &BillKeyId, key: &KeyEvidence| {
        theirs.get(id).is_some_and(|it| !key.marks.set_apart_from(&it.marks))
    };
    keys_of(bill, vendor_as_read)
        .into_iter()
        .find(|(id, key)| is_shared(id, key))
        .map(|(_, key)| key.shares)
}

/// Lists the record under the bill's keys. Returns the others there that may be the same bill, each
/// with what it shares and whether it was listed earlier.
pub async fn list(
    journal: &Journal,
    id: &RecordId,
    record: &RecordState,
    bill: &Bill,
) -> Result<BTreeMap<RecordId, (&'static str, bool)>, Fault> {
    let mut suspects = BTreeMap::new();
    for (key_id, KeyEvidence { marks, shares }) in &keys_of(bill, record.vendor_as_read()) {
        let mut is_earlier = true;
        for member in join(journal, key_id, id, record.current_revision(), marks).await?.members {
            if member.record == *id {
                is_earlier = false;
            } else if member.marks.is_some_and(|theirs| !marks.set_apart_from(&theirs)) {
                suspects.entry(member.record).or_insert((*shares, false)).1 |= is_earlier;
            }
        }
    }
    Ok(suspects)
}

/// Which of two records was listed first, under the first of the bill's keys that they share.
pub async fn first_of(
    journal: &Journal,
    record: &RecordState,
    bill: &Bill,
    both: [&RecordId; 2],
) -> Result<Option<RecordId>, Fault> {
    for id in keys_of(bill, record.vendor_as_read()).keys() {
        let mut members = journal.load::<BillKey>(id).await?.facts.members;
        members.retain(|it| both.contains(&&it.record));
        if let [first, second] = &members[..]
            && let (Some(one), Some(other)) = (&first.marks, &second.marks)
            && !one.set_apart_from(other)
        {
            return Ok(Some(first.record.clone()));
        }
    }
    Ok(None)
}

/// The records that have been listed as this invoice of this vendor.
pub async fn invoices(
    journal: &Journal,
    vendor: &str,
    number: &str,
) -> Result<Vec<RecordId>, Fault> {
    let (vendor, number) = (Some(vendor.to_owned()), Some(number.to_owned()));
    let invoice = Bill { kind: Kind::Invoice, vendor, number, ..Bill::default() };
    let Some((id, _)) = keys_of(&invoice, None).pop_first() else { return Ok(Vec::new()) };
    Ok(journal.load::<BillKey>(&id).await?.facts.members.into_iter().map(|it| it.record).collect())
}

async fn join(
    journal: &Journal,
    id: &BillKeyId,
    record: &RecordId,
    revision: u32,
    marks: &BillMarks,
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
