//! A blocking way to act on an office, and to look at it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use docket_core::decision::{Action, Answer, Correction, DecisionRequest};
use docket_core::ids::RequestId;
use docket_core::record::Record;
use docket_core::upload::{Person, Route};
use docket_pipeline::Report;
use docket_simulation::chaos::{Mishap, Plan};
use docket_simulation::office::{Office, Setup};
use docket_simulation::papers::Paper;
use docket_standins::google::SHEET;
use docket_standins::slack::{BOOKKEEPER, Share};
use jiff::SignedDuration;

pub struct Story {
    pub office: Arc<Office>,
    requests: AtomicU32,
}

pub fn gas() -> Paper {
    Paper::invoice("Acme Gas", "0042", "119.00")
}

pub fn correct(changes: Correction) -> Action {
    Action::Correct { changes: Box::new(changes) }
}

pub fn bookkeeper() -> Person {
    Person::new(Route::Slack, BOOKKEEPER)
}

impl Story {
    pub fn begin() -> Self {
        Self::with(Setup::default())
    }

    pub fn with(setup: Setup) -> Self {
        let office = Office::open(setup);
        office.sweep_on_schedule();
        Self { office, requests: AtomicU32::new(0) }
    }

    pub fn run<T: Send + 'static, Act: Future<Output = T> + Send + 'static>(
        &self,
        act: impl FnOnce(Arc<Office>) -> Act,
    ) -> T {
        self.office.scheduler.block_on(act(self.office.clone()))
    }

    pub fn rest(&self) {
        assert!(
            self.run(|office| async move { office.come_to_rest().await }),
            "{:?}",
            self.office.owing()
        );
    }

    pub fn wait_minutes(&self, minutes: i64) {
        self.run(|office| async move {
            office.scheduler.wait(SignedDuration::from_mins(minutes)).await
        });
    }

    pub fn at_next(&self, call: &'static str, mishap: Mishap) {
        self.office.chaos.follow(Plan { at_next: Some((call, mishap)), ..Plan::default() });
    }

    pub fn block(&self, call: Option<&'static str>) {
        self.office.chaos.follow(Plan { blocked: call, ..Plan::default() });
    }

    /// Returns the message's `ts` at once.
    pub fn drop_in(&self, paper: &Paper) -> String {
        self.office.share(Share::of("bill.pdf", paper.bytes())).ts
    }

    /// Returns the message's `ts` once all is done.
    pub fn upload(&self, paper: &Paper) -> String {
        let ts = self.drop_in(paper);
        self.rest();
        ts
    }

    pub fn reply(&self, ts: &str) -> String {
        self.office.outside.slack.reply(ts).shown()
    }

    pub fn record(&self, paper: &Paper) -> Record {
        let record = paper.record();
        self.run(|office| async move { office.desk.record(&record).await.unwrap().unwrap() })
    }

    pub fn status(&self, paper: &Paper) -> &'static str {
        self.record(paper).status.as_str()
    }

    /// By the bookkeeper, on the current revision.
    pub fn request(&self, paper: &Paper, action: Action) -> DecisionRequest {
        let id = RequestId::new(self.requests.fetch_add(1, Ordering::SeqCst).to_string());
        DecisionRequest {
            id,
            record: paper.record(),
            revision: self.record(paper).revision,
            by: bookkeeper(),
            action,
        }
    }

    pub fn send(&self, request: &DecisionRequest) -> Answer {
        let request = request.clone();
        let answer = self.run(|office| async move { office.desk.decide(&request).await.unwrap() });
        self.rest();
        answer
    }

    pub fn decide(&self, paper: &Paper, action: Action) {
        let answer = self.send(&self.request(paper, action));
        assert!(matches!(answer, Answer::Accepted { .. }), "{answer:?}");
    }

    pub fn files(&self, folder: &str) -> Vec<String> {
        self.office
            .outside
            .store
            .files()
            .into_keys()
            .filter(|key| key.starts_with(folder))
            .collect()
    }

    /// The Sheet's sum, in cents.
    pub fn booked_cents(&self) -> i64 {
        let total =
            self.office.outside.google.totals(SHEET).get("EUR").copied().unwrap_or_default();
        (total * rust_decimal::Decimal::ONE_HUNDRED).try_into().unwrap()
    }

    pub fn readings(&self) -> usize {
        self.office.outside.reader.0.all().len()
    }

    pub fn verify(&self, repair: bool) -> Report {
        self.run(|office| async move {
            docket_pipeline::verify(&office.services, &office.workers[0], repair).await.unwrap()
        })
    }
}
