//! How far the books are closed.
//!
//! A booking joins this stream to learn its day, so a race with a close has one winner. The close
//! then writes itself into each record that it holds, where it meets any decision.

use docket_core::Fault;
use docket_core::ids::RecordId;
use docket_core::journal::{Journal, State, Stream};
use docket_core::typed::Month;
use docket_core::upload::Person;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::bounded::push_bounded;
use crate::record::RecordState;

/// Those that an index may not show yet.
const BOOKINGS_MAX: usize = 100;
const CHANGES_MAX: usize = 240;

docket_core::identity!(CalendarId);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Calendar {
    /// The last closed month.
    pub closed: Option<Month>,
    /// The last month whose records all know that they are closed.
    pub(crate) held: Option<Month>,
    /// How many times the books have been closed.
    pub(crate) closings: u32,
    /// Oldest first.
    pub changes: Vec<PeriodChange>,
    pub(crate) latest_bookings: Vec<RecordId>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PeriodChange {
    pub at: Timestamp,
    pub by: Person,
    pub month: Month,
    pub reopens: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum CalendarEvent {
    Booking {
        record: RecordId,
    },
    /// Up to the end of this month.
    Closed {
        month: Month,
        by: Person,
    },
    Held {
        month: Month,
        closing: u32,
    },
    /// From the start of this month.
    Reopened {
        month: Month,
        by: Person,
    },
}

impl Stream for Calendar {
    const KIND: &'static str = "calendar";
    type Id = CalendarId;
    type Event = CalendarEvent;
    docket_core::compile_codec_here!();

    fn apply(&mut self, at: Timestamp, event: &CalendarEvent) {
        let (month, by, reopens) = match event.clone() {
            CalendarEvent::Booking { record } => {
                return push_bounded(&mut self.latest_bookings, record, BOOKINGS_MAX);
            }
            CalendarEvent::Held { month, closing } if closing == self.closings => {
                return self.held = Some(month).min(self.closed);
            }
            CalendarEvent::Held { .. } => return,
            CalendarEvent::Closed { month, by } => {
                (self.closed, self.closings) = (Some(month), self.closings + 1);
                (month, by, false)
            }
            CalendarEvent::Reopened { month, by } => {
                self.closed = Some(month.previous());
                self.held = self.held.min(self.closed);
                (month, by, true)
            }
        };
        push_bounded(&mut self.changes, PeriodChange { at, by, month, reopens }, CHANGES_MAX);
    }

    fn owes_work(&self) -> bool {
        self.held < self.closed
    }
}

impl PeriodChange {
    pub fn words(&self) -> String {
        let (by, month) = (&self.by, self.month.name());
        match self.reopens {
            true => format!("{by} reopened the books from {month}."),
            false => format!("{by} closed the books up to the end of {month}."),
        }
    }
}

impl Calendar {
    pub fn id() -> CalendarId {
        CalendarId::new("books")
    }

    pub(crate) async fn load(journal: &Journal) -> Result<Self, Fault> {
        Ok(journal.load::<Self>(&Self::id()).await?.facts)
    }

    /// The calendar as it stood when the record had joined it.
    pub(crate) async fn join(journal: &Journal, record: &RecordId) -> Result<Self, Fault> {
        let booking =
            |_: &State<Self>| (vec![CalendarEvent::Booking { record: record.clone() }], ());
        Ok(journal.update(&Self::id(), booking).await?.0.facts)
    }

    pub fn is_closed(&self, day: Date) -> bool {
        Some(Month::of(day)) <= self.closed
    }

    /// That day, or else the first open one.
    pub(crate) fn open_day(&self, day: Date) -> Date {
        self.closed.map_or(day, |closed| day.max(closed.next().first_day()))
    }

    /// Why the record cannot change, if it cannot. It may know of a later close than this does.
    pub(crate) fn lock_on(&self, record: &RecordState) -> Option<String> {
        let day = record.booked()?.1.bill.day()?;
        let is_held = record.closed.as_ref().is_some_and(|it| it.closing > self.closings);
        let month = Month::of(day);
        (is_held || self.is_closed(day)).then(|| {
            format!("{} is closed. To change this bill, first reopen it with `docket close --undo {month}`.", month.name())
        })
    }
}
