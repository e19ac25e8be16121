//! A blocking way to act on an office, and to look at it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use docket_books::{Actor, Books, Caller, Error, Filter};
use docket_core::correction::Correction;
use docket_core::decision::{Action, Answer, DecisionRequest};
use docket_core::ids::RequestId;
use docket_core::ports::Store;
use docket_core::reading::DoubtKind;
use docket_core::record::Record;
use docket_core::typed::Month;
use docket_core::upload::{Person, Route};
use docket_pipeline::VerifyReport;
use docket_simulation::chaos::{Mishap, Plan};
use docket_simulation::office::{Office, Setup};
use docket_simulation::papers::Paper;
use docket_standins::google::SHEET;
use docket_standins::slack::{BOOKKEEPER, Share};
use futures::executor::block_on;
use jiff::SignedDuration;
use jiff::civil::date;
use rust_decimal::Decimal;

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

pub fn total(amount: &str) -> Action {
    correct(Correction { total: amount.parse().ok(), ..Correction::default() })
}

pub fn number(text: &str) -> Action {
    correct(Correction { number: Some(Some(text.into())), ..Correction::default() })
}

pub fn vendor(name: &str) -> Action {
    correct(Correction { vendor: Some(name.into()), ..Correction::default() })
}

pub fn category(name: &str) -> Action {
    correct(Correction { category: Some(Some(name.into())), ..Correction::default() })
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

    /// Asks the books something, as that reviewer.
    pub fn ask_as<T: Send + 'static, Act: Future<Output = T> + Send + 'static>(
        &self,
        user: &str,
        act: impl FnOnce(Books, Actor) -> Act + Send + 'static,
    ) -> T {
        let caller = Caller::Member {
            person: Person::new(Route::Slack, user),
            is_admin: true,
            is_outsider: false,
        };
        self.run(|office| async move {
            let books = office.ports.books().await.unwrap();
            let actor = books.actor(caller).unwrap();
            act(books, actor).await
        })
    }

    pub fn ask<T: Send + 'static, Act: Future<Output = T> + Send + 'static>(
        &self,
        act: impl FnOnce(Books, Actor) -> Act + Send + 'static,
    ) -> T {
        self.ask_as(BOOKKEEPER, act)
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

    pub fn upload_each(&self, papers: &[&Paper]) {
        papers.iter().for_each(|paper| drop(self.upload(paper)));
    }

    pub fn reply(&self, ts: &str) -> String {
        self.office.outside.slack.reply(ts).shown()
    }

    pub fn record(&self, paper: &Paper) -> Record {
        self.office.record(&paper.record()).unwrap()
    }

    pub fn doubts(&self, paper: &Paper) -> Vec<DoubtKind> {
        self.record(paper).status.doubts().iter().map(|doubt| doubt.kind).collect()
    }

    pub fn status(&self, paper: &Paper) -> &'static str {
        self.record(paper).status.as_str()
    }

    /// On the current revision.
    pub fn request(&self, paper: &Paper, action: Action) -> DecisionRequest {
        let id = RequestId::new(self.requests.fetch_add(1, Ordering::SeqCst).to_string());
        DecisionRequest {
            id,
            record: paper.record(),
            revision: self.record(paper).revision,
            action,
            reason: None,
        }
    }

    /// Returns before any destination has followed.
    pub fn submit(&self, user: &str, request: &DecisionRequest) -> Answer {
        let request = request.clone();
        self.ask_as(user, |books, actor| async move {
            books.decide(&actor, &request).await.map_err(|error| match error {
                Error::Denied(denial) => denial,
                Error::Fault(fault) => panic!("{fault}"),
            })
        })
    }

    pub fn send(&self, request: &DecisionRequest) -> Answer {
        let answer = self.submit(BOOKKEEPER, request);
        self.rest();
        answer
    }

    pub fn decide(&self, paper: &Paper, action: Action) {
        self.send(&self.request(paper, action)).unwrap();
    }

    pub fn refusal(&self, paper: &Paper, action: Action) -> String {
        self.send(&self.request(paper, action)).unwrap_err().reason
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
        (total * Decimal::ONE_HUNDRED).try_into().unwrap()
    }

    /// What `docket totals` gives for March 2026, in cents.
    pub fn totalled_cents(&self) -> i64 {
        let month = Month::of(date(2026, 3, 1));
        let totals = self.ask(move |books, actor| async move {
            books.totals(&actor, &Filter::in_period(month)).await
        });
        let total: Decimal = totals.unwrap().currencies.iter().map(|it| it.sum.total).sum();
        (total * Decimal::ONE_HUNDRED).try_into().unwrap()
    }

    /// Writes to the store behind Docket's back.
    pub fn replace_file(&self, key: &str, bytes: Option<&'static str>) {
        let store = &self.office.outside.store;
        block_on(store.delete(key)).unwrap();
        if let Some(bytes) = bytes {
            block_on(store.create(key, bytes.into(), "application/pdf")).unwrap();
        }
    }

    pub fn readings(&self) -> usize {
        self.office.outside.reader.0.all().len()
    }

    pub fn verify(&self, repair: bool) -> VerifyReport {
        self.run(|office| async move { office.verify(repair).await })
    }
}
