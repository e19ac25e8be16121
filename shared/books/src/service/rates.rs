//! Taking in the ECB's rates.

use bytes::Bytes;
use docket_bank::{RATES_BYTES_MAX, read_rates};
use docket_core::Fault;
use docket_core::decision::Cause;
use docket_core::journal::State;
use docket_core::ports::{Http, HttpLimits};
use docket_core::typed::Period;
use jiff::SignedDuration;

use super::{Actor, Books, Error};
use crate::rates::{RateFetchEvent, RateFetches, Rates};

const ORIGIN: &str = "https://www.ecb.europa.eu";
/// The whole history, so that the request tells nothing of the books' dates or currencies.
const PATH: &str = "/stats/eurofxref/eurofxref-hist.zip";
const FETCH_EVERY: SignedDuration = SignedDuration::from_hours(6);

impl Books {
    /// From the ECB's CSV file or zip. Returns how many days were new.
    pub async fn import_rates(&self, actor: &Actor, file: &[u8]) -> Result<usize, Error> {
        actor.ensure_reviewer()?;
        let mut days =
            read_rates(file).map_err(|unread| Cause::Invalid.because(unread.to_string()))?;
        days.retain(|day, _| {
            Period { last: self.today(), ..Period::ALL }.widened(0, 1).contains(*day)
        });
        let added = Rates::add(self.journal(), days).await?;
        if added > 0 {
            self.want_matching(Period::ALL).await?;
        }
        Ok(added)
    }

    pub async fn fetch_rates(&self, actor: &Actor, http: &dyn Http) -> Result<usize, Error> {
        actor.ensure_reviewer()?;
        if self.settings().is_turned_off("rates-url") {
            return Err(Cause::Forbidden.because("DOCKET_RATES_URL is none, so nothing is fetched. Import the ECB's file instead.").into());
        }
        let origin = self.settings().text("rates-url").unwrap_or(ORIGIN).trim_end_matches('/');
        let request = http::Request::get(format!("{origin}{PATH}")).body(Bytes::new());
        let request = request.map_err(|_| {
            Fault::misconfigured(format!("DOCKET_RATES_URL is no address. Write it like {ORIGIN}."))
        })?;
        let limits = HttpLimits { response_bytes_max: RATES_BYTES_MAX, ..HttpLimits::API };
        let failed = |why: String| {
            Fault::outage(format!(
                "The ECB's rates were not fetched: {why}. Try again, or import its file."
            ))
        };
        let response =
            http.send(request, limits).await.map_err(|error| failed(error.to_string()))?;
        if !response.status().is_success() {
            return Err(failed(format!("it answered {}", response.status())).into());
        }
        self.import_rates(actor, response.body()).await
    }

    pub(super) async fn want_rates(&self) -> Result<(), Fault> {
        let want =
            |state: &State<RateFetches>| (!state.facts.is_wanted).then_some(RateFetchEvent::Wanted);
        self.journal().append_if(&RateFetches::id(), want).await.map(drop)
    }

    /// The sweep's part. Only a foreign bill makes it fetch, and seldom.
    pub async fn fetch_rates_if_wanted(&self, http: &dyn Http) -> Result<(), Fault> {
        let (journal, id) = (self.journal(), RateFetches::id());
        let start = |State { facts, .. }: &State<RateFetches>| {
            let is_time = facts
                .tried_at
                .is_none_or(|at| journal.now().duration_since(at).abs() >= FETCH_EVERY);
            (facts.is_wanted && is_time).then_some(RateFetchEvent::Tried)
        };
        if self.settings().is_turned_off("rates-url") || !journal.append_if(&id, start).await?.1 {
            return Ok(());
        }
        self.fetch_rates(&self.docket_itself(), http).await?;
        journal
            .append_if(&id, |_: &State<RateFetches>| Some(RateFetchEvent::Fetched))
            .await
            .map(drop)
    }
}
