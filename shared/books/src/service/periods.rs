//! Closing the books up to a month, and reopening them.

use std::collections::BTreeSet;

use docket_core::Fault;
use docket_core::bill::Bill;
use docket_core::decision::Cause;
use docket_core::ids::RecordId;
use docket_core::journal::{Lease, Query, State};
use docket_core::record::{Record, Status};
use docket_core::typed::{Month, Period};
use futures::{StreamExt, TryStreamExt, stream};
use jiff::SignedDuration;

use super::{
    Actor, Books, CALLS_AT_ONCE, Error, TransactionFilter, TransactionStatus, TransactionView,
    Waiting,
};
use crate::calendar::{Calendar, CalendarEvent};
use crate::document::Document;
use crate::event::{Closed, DocumentEvent};
use crate::rates::Rates;
use crate::value::valuation;

/// Between two looks at the time that is left.
const RECORDS_AT_ONCE: usize = 200;

/// What a bookkeeper would want settled before a close. None of it stands in the way.
#[derive(Debug, Clone, Default)]
pub struct LooseEnds {
    pub open: Vec<Waiting>,
    pub unmatched: Vec<TransactionView>,
    pub uncategorised: Vec<Record>,
    pub without_rate: Vec<Record>,
    /// Their tax counts as not reclaimable only because `own-tax-id` is not set.
    pub tax_unclaimed: Vec<Record>,
}

/// The listings that hold every record after `closed`, up to the end of `month`.
fn listings(closed: Option<Month>, month: Month) -> Vec<Query> {
    let after = |closed: Month| {
        Period { first: closed.next().first_day(), last: month.last_day() }.months()
    };
    closed.map_or_else(
        || vec![Query::all::<Document>()],
        |it| after(it).into_iter().map(Document::in_month).collect(),
    )
}

impl Books {
    pub async fn calendar(&self, actor: &Actor) -> Result<Calendar, Error> {
        actor.ensure_sees_all()?;
        Ok(Calendar::load(self.journal()).await?)
    }

    /// In the months that closing up to this one would close.
    pub async fn loose_ends(&self, actor: &Actor, month: Month) -> Result<LooseEnds, Error> {
        let closed = self.calendar(actor).await?.closed;
        let first = closed.map_or(Period::ALL.first, |closed| closed.next().first_day());
        let days = Period { first, last: month.last_day() };
        let is_booked = |it: &Record| it.status == Status::Filed && days.contains(it.day());
        let booked = self.read(actor, listings(closed, month), |_| true, is_booked).await?;
        let mut open = self.waiting(actor).await?;
        open.retain(|it| !matches!(it, Waiting::Record(it) if it.bill.date.is_some_and(|date| date > days.last)));
        let filter = TransactionFilter {
            period: Some(days),
            statuses: TransactionStatus::UNEXPLAINED.into(),
            account: None,
        };
        let lacks_rate =
            |it: &&Record| self.settings().home_currency.is_some() && it.valuation.home.is_none();
        let is_unclaimed = |it: &&Record| it.valuation.shares.iter().any(|it| it.is_unassessed);
        Ok(LooseEnds {
            tax_unclaimed: booked.iter().filter(is_unclaimed).cloned().collect(),
            unmatched: self.transactions(actor, &filter).await?,
            without_rate: booked.iter().filter(lacks_rate).cloned().collect(),
            uncategorised: booked.into_iter().filter(|it| it.bill.category.is_none()).collect(),
            open,
        })
    }

    /// From now on nothing is booked up to that month's end, and nothing there can be changed. A
    /// worker then fixes each bill's figures. False if it was closed already.
    pub async fn close(&self, actor: &Actor, month: Month) -> Result<bool, Error> {
        actor.ensure_reviewer()?;
        if month > Month::of(self.today()) {
            return Err(Cause::Invalid.because(format!("{} has not begun.", month.name())).into());
        }
        let close = |state: &State<Calendar>| {
            (Some(month) > state.facts.closed)
                .then(|| CalendarEvent::Closed { month, by: actor.person().clone() })
        };
        Ok(self.append_and_wake(&Calendar::id(), close).await?)
    }

    /// Reopens that month and every later one. False if it was open.
    pub async fn reopen_period(&self, actor: &Actor, month: Month) -> Result<bool, Error> {
        actor.ensure_reviewer()?;
        let reopen = |state: &State<Calendar>| {
            (Some(month) <= state.facts.closed)
                .then(|| CalendarEvent::Reopened { month, by: actor.person().clone() })
        };
        Ok(self.append_and_wake(&Calendar::id(), reopen).await?)
    }

    /// Writes the close into each record that it holds, with the figures as they stand.
    pub async fn work_on_close(&self, lease: &mut Lease<Calendar>) -> Result<(), Fault> {
        while let calendar @ Calendar { closed: Some(month), held, closings: closing, .. } =
            lease.facts().clone()
            && held < Some(month)
        {
            let mut ids = BTreeSet::from_iter(calendar.latest_bookings.iter().cloned());
            for query in listings(held, month).into_iter().chain([Document::open()]) {
                let mut pages = self.journal().pages(query);
                while let Some(page) = pages.next::<Document>().await? {
                    let is_due = |it: &Document| {
                        it.view()
                            .is_some_and(|it| it.day() <= month.last_day() || it.status.is_open())
                    };
                    let is_held = |it: &Document| {
                        it.record.closed.as_ref().is_some_and(|it| it.closing == closing)
                    };
                    ids.extend(
                        page.into_iter()
                            .filter(|(_, it)| is_due(&it.facts) && !is_held(&it.facts))
                            .map(|(id, _)| id),
                    );
                }
            }
            for chunk in Vec::from_iter(ids).chunks(RECORDS_AT_ONCE) {
                lease.ensure_time()?;
                let calls: Vec<_> = chunk.iter().map(|id| self.hold(id, &calendar)).collect();
                stream::iter(calls).buffer_unordered(CALLS_AT_ONCE).try_collect::<()>().await?;
            }
            lease.record([CalendarEvent::Held { month, closing }]).await?;
        }
        Ok(())
    }

    async fn hold(&self, id: &RecordId, calendar: &Calendar) -> Result<(), Fault> {
        let (seen, settings) = (self.journal().load::<Document>(id).await?, self.settings());
        let foreign = seen
            .facts
            .record
            .bill()
            .filter(|it| settings.home_currency.is_some_and(|home| it.currency != Some(home)));
        let rates =
            Rates::load(self.journal(), foreign.and_then(|it| it.date).into_iter().collect())
                .await?;
        let revision = seen.facts.record.current_revision();
        let decide = |State { facts: Document { record, .. }, .. }: &State<Document>| {
            let booked = record.booked().map(|(_, it)| &it.bill);
            let is_in = |bill: &&Bill| bill.day().is_some_and(|day| calendar.is_closed(day));
            // What was accepted before the close wins, so it is waited for.
            let is_unchecked = record.reading.is_some()
                && record.status().is_none()
                && (record.failure.is_none() || booked.is_some());
            if (is_unchecked || record.current_revision() != revision)
                && booked.iter().chain(&record.bill()).any(is_in)
            {
                return (Vec::new(), false);
            }
            let is_new = |bill: &&Bill| bill.day().map(Month::of) > calendar.held;
            let closed = booked.filter(is_in).filter(is_new).map(|bill| Closed {
                closing: calendar.closings,
                valuation: valuation(bill, &record.valid_payments(), settings, &rates),
            });
            let is_later =
                |it: &Closed| record.closed.as_ref().is_none_or(|known| known.closing < it.closing);
            (Vec::from_iter(closed.filter(is_later).map(DocumentEvent::Closed)), true)
        };
        let (state, is_held) = self.journal().update_from(id, seen, decide).await?;
        if is_held {
            return Ok(());
        }
        self.wake(id, &state).await?;
        Err(Fault::busy(
            format!("The close waits for Docket to finish with {id}."),
            SignedDuration::from_secs(1),
        ))
    }
}
