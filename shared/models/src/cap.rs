//! The daily cap on calls. It lives in the journal, so that every worker shares one count.

use docket_core::journal::{Journal, State, Stream};
use docket_core::{Fault, identity};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// Well above a small business's busiest day, and a few dollars on the default model.
pub const DAILY_CALLS_DEFAULT: u32 = 500;

identity!(
    /// A calendar date in the user's time zone.
    Day
);

/// One day's use of the model.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub calls: u32,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum UsageEvent {
    /// Written before the call, so one whose outcome is never learnt still counts.
    Calling,
    TurnedAway,
    Answered {
        input_tokens: u64,
        output_tokens: u64,
    },
}

impl Stream for Usage {
    const KIND: &'static str = "model_usage";
    type Id = Day;
    type Event = UsageEvent;

    fn apply(&mut self, _: Timestamp, event: &UsageEvent) {
        match event {
            UsageEvent::Calling => self.calls = self.calls.saturating_add(1),
            UsageEvent::TurnedAway => self.calls = self.calls.saturating_sub(1),
            UsageEvent::Answered { input_tokens, output_tokens } => {
                self.input_tokens = self.input_tokens.saturating_add(*input_tokens);
                self.output_tokens = self.output_tokens.saturating_add(*output_tokens);
            }
        }
    }
}

#[derive(Clone)]
pub struct DailyCap {
    journal: Journal,
    calls_max: u32,
    time_zone: TimeZone,
}

/// One counted call.
pub(crate) struct CallTicket {
    day: Day,
    seen: State<Usage>,
}

impl DailyCap {
    /// With a cap of zero, documents that need the model wait until it is raised.
    pub fn new(journal: Journal, calls_max: u32, time_zone: TimeZone) -> Self {
        // A document can need two calls on one day; with a cap of one it would never finish.
        let calls_max = if calls_max == 1 { 2 } else { calls_max };
        Self { journal, calls_max, time_zone }
    }

    /// Counts one call, if there is room for `room` of them.
    pub(crate) async fn take(&self, room: u32) -> Result<CallTicket, Fault> {
        let now = self.journal.now();
        let local = now.to_zoned_datetime(self.time_zone.clone());
        let day = Day::new(local.date().to_string());
        let count = |state: &State<Usage>| {
            let fits = state.facts.calls.saturating_add(room) <= self.calls_max;
            (fits.then_some(UsageEvent::Calling).into_iter().collect(), fits)
        };
        if let (seen, true) = self.journal.update(&day, count).await? {
            return Ok(CallTicket { day, seen });
        }
        let midnight = local.tomorrow().and_then(|tomorrow| tomorrow.start_of_day());
        let wait = midnight
            .map_or(SignedDuration::from_hours(1), |then| then.timestamp().duration_since(now));
        let message = format!(
            "Today's cap of {} model calls is reached, so reading resumes after midnight. \
             DOCKET_MODEL_DAILY_CAP sets the cap.",
            self.calls_max
        );
        Err(Fault::throttled(message, wait))
    }

    /// Never fails: an answer that was paid for is worth more than its tally.
    pub(crate) async fn settle(&self, ticket: CallTicket, event: UsageEvent) {
        let record = |_: &State<Usage>| (vec![event.clone()], ());
        if let Err(fault) = self.journal.update_from(&ticket.day, ticket.seen, record).await {
            tracing::warn!(%fault, "a model call's outcome is missing from the day's usage");
        }
    }
}
