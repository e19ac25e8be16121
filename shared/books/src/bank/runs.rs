//! The days whose transactions are to be matched again. Many requests make one run.

use docket_core::Fault;
use docket_core::journal::{Journal, State, Stream};
use docket_core::ports::Queue;
use docket_core::typed::Period;
use docket_jobs::wake;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

docket_core::identity!(MatchingId);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct MatchingRuns {
    /// The days that statements have covered.
    pub(crate) covered: Option<Period>,
    pub(crate) wanted: Option<Period>,
    pub(crate) requests: u32,
    /// What has been asked for since the sweep last had it matched again, and when last. An index
    /// may have lagged behind the first run.
    pub(crate) unconfirmed: Option<(Period, Timestamp)>,
    /// When the sweep last asked for its daily run.
    pub(crate) repeated_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum MatchingEvent {
    Covered { days: Period },
    Wanted { days: Period },
    WantedAgain,
    Repeated { days: Period },
    Ran { requests: u32 },
}

fn joined(known: Option<Period>, days: Period) -> Period {
    known.map_or(days, |known| known.with(days))
}

impl Stream for MatchingRuns {
    const KIND: &'static str = "matching";
    type Id = MatchingId;
    type Event = MatchingEvent;

    fn apply(&mut self, at: Timestamp, event: &MatchingEvent) {
        let days = match *event {
            MatchingEvent::Covered { days } => {
                return self.covered = Some(joined(self.covered, days));
            }
            MatchingEvent::Ran { requests } => {
                return self.wanted = self.wanted.filter(|_| requests < self.requests);
            }
            MatchingEvent::WantedAgain => self.unconfirmed.take().map(|(days, _)| days),
            MatchingEvent::Repeated { days } => {
                self.repeated_at = Some(at);
                Some(days)
            }
            MatchingEvent::Wanted { days } => {
                self.unconfirmed = Some((joined(self.unconfirmed.map(|it| it.0), days), at));
                Some(days)
            }
        };
        self.wanted = days.map(|days| joined(self.wanted, days)).or(self.wanted);
        self.requests += 1;
    }

    fn owes_work(&self) -> bool {
        self.wanted.is_some()
    }
}

impl MatchingRuns {
    pub fn id() -> MatchingId {
        MatchingId::new("bank")
    }

    /// With no statement for those days, this costs one read.
    pub(crate) async fn want(
        journal: &Journal,
        queue: &dyn Queue,
        days: Period,
    ) -> Result<(), Fault> {
        let want = |state: &State<Self>| {
            Some(MatchingEvent::Wanted { days: state.facts.covered?.overlap(days)? })
        };
        match journal.append_if(&Self::id(), want).await? {
            (state, true) => wake(queue, &Self::id(), &state).await,
            (_, false) => Ok(()),
        }
    }
}
