//! What people and other systems do during a run, and what they remember of it.

use std::sync::Arc;

use bytes::Bytes;
use docket_core::bill::Field;
use docket_core::ids::RecordId;
use docket_core::ports::Store;
use docket_core::record::Record;
use docket_standins::slack::{BOOKKEEPER, Form, Message, OWNER, Share};
use futures::FutureExt;
use futures::future::{BoxFuture, join_all};
use http::{Request, StatusCode};
use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::figures::Quarter;
use crate::office::Office;
use crate::papers::Paper;
use crate::services::Kept;

/// Everything begins within this time.
pub const BUSY_TIME: SignedDuration = SignedDuration::from_mins(8);

#[derive(Default)]
pub struct Diary {
    pub papers: Kept<Paper>,
    /// Each message's `ts`, and how many files it had.
    pub messages: Kept<(String, usize)>,
    /// Each decision that was tried, by the name of its button.
    pub clicks: Kept<(RecordId, String)>,
    /// The records whose originals were spoilt.
    pub damaged: Kept<RecordId>,
    /// Each event's message, and a 202's body.
    pub receipts: Kept<(String, Bytes)>,
    /// Every result that the claim was said to have.
    pub claim_results: Kept<Value>,
    pub quarter: Quarter,
}

#[derive(Clone)]
pub struct Cast {
    pub office: Arc<Office>,
    pub diary: Arc<Diary>,
    pub api_key: String,
}

impl Cast {
    /// Each kind of work once, one after another.
    pub async fn tour(self) {
        let (gas, taxi) = (
            Paper::invoice("Acme Gas", "0042", "119.00"),
            Paper::receipt("Blue Cab", "23.50").doubtful(),
        );
        for paper in [&gas, &gas, &gas.photographed(), &taxi] {
            self.upload(std::slice::from_ref(paper), Form::Upload);
            self.office.come_to_rest().await;
        }
        self.decide(&gas.photographed(), "same_bill", "Kept").await;
        self.decide(&taxi, "approve", "Filed").await;
        self.decide(&gas, "edit", ".25 EUR").await;
        self.decide(&taxi, "void", "Voided").await;
        self.file_by_command(Paper::invoice("Corner Press", "7", "12.00").paid_into("DE-1")).await;
        self.clone().send_event().await;
        self.consume(0).await;
    }

    /// Presses the button until Slack shows no error. From then on the decision must take effect.
    async fn decide(&self, paper: &Paper, action: &str, effect: &str) {
        let reply = || {
            let mut replies = self.office.outside.replies().into_iter();
            replies.find(|post| record_of(post) == Some(paper.record()))
        };
        let has_effect = || {
            reply()
                .is_some_and(|post| post.shown().lines().take(1).any(|line| line.contains(effect)))
        };
        while let Some(post) =
            reply().filter(|post| !has_effect() && post.action_ids().contains(&action))
        {
            let was_taken = self.press(OWNER, &post, action).await;
            self.office.come_to_rest().await;
            if was_taken {
                break;
            }
        }
        if !has_effect() {
            self.office.complaints.keep(format!("{action} on {} had no effect", paper.record()));
        }
    }

    /// A few of everything, all at once. Small runs collide more often than large ones.
    pub async fn improvise(self) {
        let chaos = &self.office.chaos;
        let mut parts: Vec<BoxFuture<()>> = Vec::new();
        for (number, vendor) in ["Acme Gas", "Blue Cab", "Corner Press"]
            .into_iter()
            .enumerate()
            .take(1 + chaos.below(3))
        {
            let paper =
                Paper::invoice(vendor, &format!("7{number}"), &format!("{}.50", 100 + number));
            let paper = match chaos.below(3) {
                0 => {
                    let next = Paper::invoice(vendor, "5301", &format!("{}.50", 300 + number));
                    // With a tax id, the two bills race for two of the supplier's streams.
                    let tax_id = (chaos.below(2) == 0).then(|| format!("DE13669597{number}"));
                    let taxed = |paper: Paper| paper.with(|it| it.vendor_tax_id = tax_id.clone());
                    let next = taxed(next).paid_into(["DE-1", "DE-2"][chaos.below(2)]);
                    let next = match chaos.below(3) {
                        0 => next.unsure_of(Field::Vendor, &[(vendor, 700)]),
                        _ => next,
                    };
                    parts.push(self.clone().send_copies(vec![next]).boxed());
                    taxed(paper).paid_into("DE-1")
                }
                _ => paper,
            };
            let paper = match chaos.below(8) {
                0 | 1 => paper.doubtful(),
                2 => paper.not_a_bill(),
                _ => paper,
            };
            let twin = (chaos.below(3) == 0).then(|| paper.photographed());
            let copies = std::iter::repeat_n(paper, 1 + chaos.below(2)).chain(twin).collect();
            parts.push(self.clone().send_copies(copies).boxed());
        }
        parts.extend(
            (0..chaos.below(3))
                .map(|reviewer| self.clone().review([OWNER, BOOKKEEPER][reviewer]).boxed()),
        );
        parts.extend((chaos.below(3) == 0).then(|| self.clone().review_by_command().boxed()));
        parts.extend((chaos.below(6) == 0).then(|| self.clone().damage_an_original().boxed()));
        if self.office.setup.has_mailbox() {
            parts.extend((0..chaos.below(3)).map(|_| self.clone().renumber_the_mail().boxed()));
        }
        if self.office.setup.has_events {
            parts.extend((0..chaos.below(3)).map(|_| self.clone().send_event().boxed()));
            parts.extend(
                (0..chaos.below(2) * 3).map(|consumer| self.clone().consume(consumer).boxed()),
            );
        }
        join_all(parts).await;
    }

    pub(crate) async fn dawdle(&self, longest: SignedDuration) {
        self.office.scheduler.wait(self.office.chaos.up_to(longest)).await;
    }

    fn upload(&self, papers: &[Paper], form: Form) {
        let attach = |share: Share, paper: &Paper| share.and("bill.pdf", paper.bytes());
        let event = self.office.share(papers.iter().fold(Share::default(), attach).sent_as(form));
        self.diary.messages.keep((event.ts, papers.len()));
        papers.iter().for_each(|paper| self.diary.papers.keep(paper.clone()));
    }

    fn mail(&self, paper: &Paper) {
        self.office.outside.inbox.receive(paper, self.office.true_books().0.today());
        self.diary.papers.keep(paper.clone());
        // Beside the sweep that is due, so that two pollers meet.
        self.office.start_sweep(SignedDuration::ZERO);
    }

    async fn renumber_the_mail(self) {
        self.dawdle(BUSY_TIME).await;
        self.office.outside.inbox.renumber();
    }

    async fn send_copies(self, copies: Vec<Paper>) {
        let chaos = &self.office.chaos;
        for papers in copies.chunks(1 + chaos.below(2)) {
            if chaos.below(2) == 0 {
                self.dawdle(BUSY_TIME / 4).await;
            }
            if self.office.setup.has_mailbox() && chaos.below(2) == 0 {
                papers.iter().for_each(|paper| self.mail(paper));
                continue;
            }
            match [Form::Upload, Form::Stub, Form::Forward, Form::Email].get(chaos.below(5)) {
                Some(form) => self.upload(papers, *form),
                None => {
                    drop(join_all(papers.iter().map(|it| self.file_by_command(it.clone()))).await)
                }
            }
        }
    }

    /// Spoils or deletes the original of a bill that has its copy, which is then the last good one.
    async fn damage_an_original(self) {
        self.dawdle(BUSY_TIME).await;
        let (office, store) = (&self.office, &self.office.outside.store);
        let has_copy =
            |record: &Record| record.path.as_ref().is_some_and(|it| store.files().contains_key(it));
        let papers = self.diary.papers.all();
        let record =
            papers.iter().filter_map(|paper| office.record(&paper.record())).find(has_copy);
        // A late request could take the copy too, and no design survives the loss of both.
        let Some(record) = record.filter(|_| !office.chaos.has_stragglers()) else { return };
        let key = record.original.store_key();
        store.delete(&key).await.unwrap();
        if office.chaos.below(2) == 0 {
            store.create(&key, "%PDF-rot".into(), "application/pdf").await.unwrap();
        }
        self.diary.damaged.keep(record.id);
    }

    /// Presses buttons at random, on replies that may have changed since they were read.
    async fn review(self, user: &str) {
        let chaos = &self.office.chaos;
        for _ in 0..3 {
            self.dawdle(BUSY_TIME / 3).await;
            let mut posts = self.office.outside.replies();
            posts.retain(|post| !post.action_ids().is_empty());
            let Some(post) = posts.get(chaos.below(posts.len().max(1))) else { continue };
            let action = post.action_ids()[chaos.below(post.action_ids().len())];
            self.dawdle(SignedDuration::from_secs(10)).await;
            for _ in 0..=chaos.below(2) {
                self.press(user, post, action).await;
            }
        }
    }

    /// Whether the person was left believing that it went through.
    async fn press(&self, user: &str, post: &Message, action: &str) -> bool {
        let (office, slack) = (&self.office, &self.office.outside.slack);
        if let Some(record) = record_of(post) {
            self.diary.clicks.keep((record, action.to_owned()));
        }
        slack.workspace().modals.remove(user);
        let mut answer = office.request(slack.click(user, post, action).to("")).await;
        if action == "edit" {
            if slack.modal(user).is_none() {
                return false;
            }
            let total = format!("{}.25", 200 + office.chaos.below(2));
            answer = office.request(slack.submit(user, &[("total", &total)]).to("")).await;
        }
        answer.is_some_and(|answer| answer.status().is_success() && answer.body().is_empty())
    }

    /// Sends until there is an answer that is not a 5xx, as a careful caller does.
    async fn post(&self, path: &str, body: &Value) -> (StatusCode, Bytes) {
        loop {
            let request =
                Request::post(path).header("authorization", format!("Bearer {}", self.api_key));
            let request =
                request.header("content-type", "application/json").body(body.to_string().into());
            match self.office.request(request.unwrap()).await {
                Some(answer)
                    if !answer.status().is_server_error()
                        && answer.status() != StatusCode::TOO_MANY_REQUESTS =>
                {
                    return (answer.status(), answer.into_body());
                }
                _ => self.dawdle(SignedDuration::from_mins(2)).await,
            }
        }
    }

    async fn send_event(self) {
        let message = "The order was paid".to_owned();
        let (status, receipt) =
            self.post("/v1/events", &json!({ "event": "order.paid", "message": message })).await;
        assert_eq!(status, StatusCode::ACCEPTED, "{receipt:?}");
        self.diary.receipts.keep((message, receipt));
    }

    /// Claims the one piece of work, sometimes holding it past its expiry, until it has a result.
    async fn consume(self, consumer: usize) {
        let parse = |body: Bytes| serde_json::from_slice::<Value>(&body).unwrap();
        loop {
            let (mut status, body) =
                self.post("/v1/claims", &json!({ "id": "job", "ttl_seconds": 60 })).await;
            let mut claim = parse(body);
            if status == StatusCode::CREATED {
                self.dawdle(SignedDuration::from_secs(80)).await;
                let path = format!("/v1/claims/{}/complete", claim["claim_id"].as_str().unwrap());
                let (completed, body) =
                    self.post(&path, &json!({ "token": claim["token"], "result": consumer })).await;
                (status, claim) = (completed, parse(body));
            }
            if status == StatusCode::OK {
                return self.diary.claim_results.keep(claim["result"].clone());
            }
            assert_eq!(status, StatusCode::CONFLICT, "{claim}");
            self.dawdle(SignedDuration::from_secs(60)).await;
        }
    }
}

/// The record that a reply is about, which is the last one that it names.
pub fn record_of(post: &Message) -> Option<RecordId> {
    post.shown().split_whitespace().rev().find_map(RecordId::parse)
}
