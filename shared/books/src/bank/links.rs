//! Carrying a transaction's links over to their records. Every step can be repeated, and a serial
//! fences it, so it needs no lease.

use docket_core::Fault;
use docket_core::ids::{RecordId, TransactionId};
use docket_core::journal::{Journal, State};
use docket_core::money::Money;
use docket_core::payment::{Payment, Proof};
use docket_core::ports::Queue;
use docket_core::record::Record;
use docket_core::typed::Period;
use rust_decimal::Decimal;

use super::matching::LATE_DAYS;
use super::runs::MatchingRuns;
use super::transaction::{Allotment, Link, Stage, StatementLine, Transaction, TransactionEvent};
use crate::document::Document;
use crate::event::DocumentEvent;

/// Returns the transaction once it owes nothing.
pub async fn settle(
    journal: &Journal,
    queue: &dyn Queue,
    id: &TransactionId,
    mut state: State<Transaction>,
) -> Result<State<Transaction>, Fault> {
    while let Some(link) = state.facts.links.iter().find(|it| it.stage != Stage::Confirmed).cloned()
        && let Some(line) = state.facts.line.clone()
    {
        let is_accepted = tell_record(journal, id, &line, &link).await?;
        if link.stage == (Stage::Releasing { frees: true }) {
            MatchingRuns::want(journal, queue, Period::around(line.date, LATE_DAYS, LATE_DAYS))
                .await?;
        }
        let conclude = |State { facts, .. }: &State<Transaction>| {
            let (record, serial) = (link.allotment.record.clone(), link.serial);
            // Bills that were linked together stand or fall together.
            let together = facts.links.iter().filter(|it| it.serial == serial);
            let records = together.map(|it| it.allotment.record.clone()).collect();
            let event = match is_accepted {
                true => TransactionEvent::Settled { record, serial },
                false => TransactionEvent::Released { records, frees: false, by: None },
            };
            (Vec::from_iter(facts.links.contains(&link).then_some(event)), ())
        };
        state = journal.update_from(id, state, conclude).await?.0;
    }
    Ok(state)
}

/// False if the record refuses a link that is reserved.
async fn tell_record(
    journal: &Journal,
    id: &TransactionId,
    line: &StatementLine,
    link: &Link,
) -> Result<bool, Fault> {
    let Link {
        allotment: Allotment { record, amount, settles, total, .. }, by, serial, stage, ..
    } = link;
    let proof = Proof::Transaction(id.clone());
    let payment = (*stage == Stage::Reserved).then(|| Payment {
        proof: proof.clone(),
        date: line.date,
        settles: *settles,
        charged: Some(Money::new(*amount, line.currency)),
        by: by.clone(),
    });
    let decide = |State { facts: Document { record, .. }, .. }: &State<Document>| match record
        .payment_by(&proof)
    {
        Some((known, pays)) if known >= *serial => {
            (Vec::new(), payment.is_none() || pays && known == *serial)
        }
        _ if payment.as_ref().is_some_and(|it| !record.takes(it, *total)) => (Vec::new(), false),
        _ => (
            vec![DocumentEvent::Paid {
                proof: proof.clone(),
                serial: *serial,
                payment: payment.clone(),
            }],
            true,
        ),
    };
    Ok(journal.update(record, decide).await?.1)
}

/// Lets go of a record, for the transaction's worker to finish.
pub async fn release(
    journal: &Journal,
    id: &TransactionId,
    record: &RecordId,
) -> Result<State<Transaction>, Fault> {
    let release = |state: &State<Transaction>| {
        let records = vec![record.clone()];
        state.facts.linked().contains(record).then_some(TransactionEvent::Released {
            records,
            frees: true,
            by: None,
        })
    };
    Ok(journal.append_if(id, release).await?.0)
}

/// Shares `paid` among the bills, each with what it settles. The last takes any difference.
pub fn allot<'a>(
    paid: Money,
    parts: impl IntoIterator<Item = (&'a Record, Decimal)>,
) -> Vec<Allotment> {
    let parts: Vec<_> = parts
        .into_iter()
        .filter_map(|(it, settles)| Some((it, it.bill.money()?, settles)))
        .collect();
    let (settled, mut rest) = (parts.iter().map(|it| it.2).sum::<Decimal>(), paid.amount);
    let mut allotments = Vec::new();
    for (at, (record, total, settles)) in parts.iter().enumerate() {
        let amount = match () {
            () if at + 1 == parts.len() => rest,
            () if total.currency == paid.currency => *settles,
            () => {
                Money::new(
                    settles.checked_div(settled).unwrap_or_default().saturating_mul(paid.amount),
                    paid.currency,
                )
                .amount
            }
        };
        rest -= amount;
        let (vendor, number) =
            (record.supplier_name().map(str::to_owned), record.bill.number.clone());
        let settles = Money::new(*settles, total.currency).amount;
        allotments.push(Allotment {
            record: record.id.clone(),
            vendor,
            number,
            amount,
            settles,
            total: *total,
        });
    }
    allotments
}
