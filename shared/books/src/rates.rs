//! The ECB's reference rates, in a stream for each month. A day's rate never changes once it is here.

use std::collections::{BTreeMap, BTreeSet};

use docket_bank::DailyRates;
use docket_core::Fault;
use docket_core::journal::{Journal, State, Stream};
use docket_core::money::Currency;
use docket_core::typed::{Month, Period};
use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

/// The ECB's longest holiday is five days.
const AGE_DAYS_MAX: i32 = 7;

docket_core::identity!(RatesId);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Rates {
    days: DailyRates,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum RatesEvent {
    Published { days: DailyRates },
}

impl Stream for Rates {
    const KIND: &'static str = "rates";
    type Id = RatesId;
    type Event = RatesEvent;
    docket_core::compile_codec_here!();

    fn apply(&mut self, _: Timestamp, RatesEvent::Published { days }: &RatesEvent) {
        for (day, rates) in days {
            let known = self.days.entry(*day).or_default();
            rates.iter().for_each(|(currency, rate)| _ = known.entry(*currency).or_insert(*rate));
        }
    }
}

impl Rates {
    /// Enough to convert on each of these days.
    pub(crate) async fn load(journal: &Journal, days: BTreeSet<Date>) -> Result<Self, Fault> {
        let months = days.into_iter().flat_map(|day| Period::around(day, AGE_DAYS_MAX, 0).months());
        let mut all = Self::default();
        for month in months.collect::<BTreeSet<_>>() {
            all.days
                .extend(journal.load::<Self>(&RatesId::new(month.to_string())).await?.facts.days);
        }
        Ok(all)
    }

    /// Returns how many days had anything new.
    pub(crate) async fn add(journal: &Journal, days: DailyRates) -> Result<usize, Fault> {
        let (mut by_month, mut added) = (BTreeMap::<Month, DailyRates>::new(), 0);
        for (day, rates) in days {
            by_month.entry(Month::of(day)).or_default().insert(day, rates);
        }
        for (month, days) in by_month {
            let publish = |state: &State<Self>| {
                let mut days = days.clone();
                days.retain(|day, rates| {
                    state
                        .facts
                        .days
                        .get(day)
                        .is_none_or(|known| rates.keys().any(|it| !known.contains_key(it)))
                });
                let count = days.len();
                (Vec::from_iter((count > 0).then_some(RatesEvent::Published { days })), count)
            };
            added += journal.update(&RatesId::new(month.to_string()), publish).await?.1;
        }
        Ok(added)
    }

    /// Units of `to` for one of `from`, by the latest rates on or before that day, with their date.
    pub fn between(&self, from: Currency, to: Currency, day: Date) -> Option<(Decimal, Date)> {
        let recent = self.days.range(Period::around(day, AGE_DAYS_MAX, 0).first..=day);
        recent.rev().find_map(|(day, rates)| {
            let for_a_euro = |it: Currency| {
                if it.code() == "EUR" { Some(Decimal::ONE) } else { rates.get(&it).copied() }
            };
            Some((for_a_euro(to)?.checked_div(for_a_euro(from)?)?, *day))
        })
    }
}

/// Whether a bill has wanted a rate since they were last fetched.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RateFetches {
    pub is_wanted: bool,
    pub tried_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum RateFetchEvent {
    Wanted,
    Tried,
    Fetched,
}

impl Stream for RateFetches {
    const KIND: &'static str = "rate-fetches";
    type Id = RatesId;
    type Event = RateFetchEvent;

    fn apply(&mut self, at: Timestamp, event: &RateFetchEvent) {
        match event {
            RateFetchEvent::Wanted => self.is_wanted = true,
            RateFetchEvent::Tried => self.tried_at = Some(at),
            RateFetchEvent::Fetched => self.is_wanted = false,
        }
    }
}

impl RateFetches {
    pub fn id() -> RatesId {
        RatesId::new("ecb")
    }
}
