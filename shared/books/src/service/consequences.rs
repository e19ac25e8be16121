//! What a change to one record means for the rest of the books. Each part can be repeated.

use docket_core::Fault;
use docket_core::ids::RecordId;
use docket_core::journal::State;
use docket_core::payment::{Payment, Proof};
use docket_core::typed::{Month, Period};

use super::Books;
use crate::bank::links;
use crate::bank::matching::LATE_DAYS;
use crate::bank::runs::MatchingRuns;
use crate::document::Document;
use crate::event::DocumentEvent;
use crate::exports::{ExportEvent, MonthExports};
use crate::record::RecordState;

/// An invoice may be paid this late, if the payment quotes its number.
const QUOTED_DAYS_MAX: i32 = 365;

impl Books {
    pub async fn draw_consequences(
        &self,
        id: &RecordId,
        record: &RecordState,
    ) -> Result<(), Fault> {
        for transaction in record.outdated_transactions() {
            self.wake(&transaction, &links::release(self.journal(), &transaction, id).await?)
                .await?;
        }
        for (invoice, settles) in record.settled_invoices() {
            self.mark_as_paid(&invoice, id, record, settles).await?;
        }
        self.admit_successors(id, record).await?;
        let Some(bill) = record.booked().map(|(_, it)| &it.bill) else { return Ok(()) };
        if let Some(month) = record.exported.and_then(|it| it.booked_on).map(Month::of)
            && Some(month) != bill.day().map(Month::of)
        {
            let depart = |state: &State<MonthExports>| {
                (!state.facts.departed.contains(id))
                    .then(|| ExportEvent::Departed { record: id.clone() })
            };
            self.journal().append_if(&MonthExports::id(month), depart).await?;
        }
        if self.settings().home_currency.is_some_and(|home| bill.currency != Some(home)) {
            self.want_rates().await?;
        }
        let days = Period::around(bill.date.unwrap_or_default(), LATE_DAYS, QUOTED_DAYS_MAX);
        self.want_matching(days).await
    }

    pub(super) async fn want_matching(&self, days: Period) -> Result<(), Fault> {
        MatchingRuns::want(self.journal(), self.ports.queue.as_ref(), days).await
    }

    /// Or takes the mark back, if the receipt no longer `settles` the invoice.
    async fn mark_as_paid(
        &self,
        invoice: &RecordId,
        id: &RecordId,
        receipt: &RecordState,
        settles: bool,
    ) -> Result<(), Fault> {
        let (proof, serial) = (Proof::Receipt(id.clone()), receipt.current_revision());
        let mark = |State { facts: Document { record, .. }, .. }: &State<Document>| {
            let payment =
                receipt.bill().zip(record.bill()).filter(|_| settles).and_then(|(ours, theirs)| {
                    let money = ours.money().filter(|it| {
                        Some(it.currency) == theirs.currency && theirs.kind != ours.kind
                    })?;
                    Some(Payment {
                        proof: proof.clone(),
                        date: ours.date?,
                        settles: money.amount,
                        charged: None,
                        by: None,
                    })
                });
            let is_news = match record.payment_by(&proof) {
                Some((known, pays)) => known <= serial && pays != payment.is_some(),
                None => payment.is_some() && record.has_room_for_a_payment(),
            };
            is_news.then(|| DocumentEvent::Paid { proof: proof.clone(), serial, payment })
        };
        self.journal().append_if(invoice, mark).await.map(drop)
    }
}
