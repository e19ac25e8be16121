//! The first four guarantees, judged by what Slack, the store, Drive, the ledgers and the receivers hold.

use std::collections::{BTreeMap, BTreeSet};

use docket_core::bill::Field;
use docket_core::ids::{ContentHash, RecordId};
use docket_core::reading::Verdict;
use docket_core::record::Status;
use docket_standins::google::{FOLDER, SHEET};
use docket_standins::slack::Message;
use rust_decimal::Decimal;
use serde_json::Value;

use crate::office::{ALERTS_CHANNEL, Office};
use crate::papers::Paper;
use crate::workload::{Diary, record_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Promise {
    NothingLost,
    OneReply,
    /// The reply, the copies and the rows tell one story.
    OneFileOneRow,
    NothingDoubtfulFiled,
    Explained,
    EventsOnce,
    CostOnce,
    TransactionOnce,
    ClosedFiguresStay,
}

pub type Broken = Vec<(Promise, String)>;

pub struct Oracle<'a> {
    office: &'a Office,
    diary: &'a Diary,
    posts: Vec<Message>,
    broken: Broken,
}

impl<'a> Oracle<'a> {
    pub fn judge(office: &'a Office, diary: &'a Diary) -> Broken {
        let mut oracle =
            Self { office, diary, posts: office.outside.slack.posts(), broken: Vec::new() };
        for complaint in
            office.complaints.all().into_iter().chain(office.outside.slack.violations())
        {
            oracle.broken.push((Promise::NothingLost, complaint));
        }
        oracle.every_upload_has_one_reply();
        let papers: BTreeMap<_, _> =
            diary.papers.all().into_iter().map(|paper| (paper.record(), paper)).collect();
        let booked: Vec<_> = papers
            .iter()
            .filter(|(record, paper)| oracle.is_booked_as_told(record, paper))
            .collect();
        oracle.only_a_person_books_what_is_doubtful(&papers, &booked);
        oracle.only_a_person_accepts_a_second_account(&papers);
        oracle.a_sound_bill_is_booked(&papers, &booked);
        if office.setup.has_events {
            oracle.events_have_one_effect(&booked);
        }
        oracle.broken
    }

    fn expect(&mut self, holds: bool, promise: Promise, story: impl FnOnce() -> String) {
        if !holds {
            self.broken.push((promise, story()));
        }
    }

    fn every_upload_has_one_reply(&mut self) {
        for (ts, files) in self.diary.messages.all() {
            let replies = self.office.outside.slack.replies(&ts);
            let markers: BTreeSet<_> =
                replies.iter().map(|reply| format!("{:?}", reply.metadata)).collect();
            let story = || format!("message {ts} has {files} files and {} replies", replies.len());
            self.expect(markers.len() >= files, Promise::NothingLost, story);
            self.expect(replies.len() <= files, Promise::OneReply, story);
        }
        let markers: Vec<_> =
            self.posts.iter().flat_map(|it| &it.metadata).map(Value::to_string).collect();
        self.expect(
            BTreeSet::from_iter(&markers).len() == markers.len(),
            Promise::OneReply,
            || format!("a message was posted twice: {markers:?}"),
        );
    }

    /// Checks that the reply and each destination agree with the books, and says whether it is booked.
    fn is_booked_as_told(&mut self, record: &RecordId, paper: &Paper) -> bool {
        let (outside, has_google) = (&self.office.outside, self.office.setup.has_google);
        let Some(held) = self.office.record(record) else {
            self.broken.push((Promise::NothingLost, format!("the books lack {record}")));
            return false;
        };
        let (is_filed, is_kept) =
            (held.status == Status::Filed, matches!(held.status, Status::SameBill { .. }));
        let is_final = held.failure.is_none()
            && !matches!(held.status, Status::Failed { .. } | Status::InProgress);
        self.expect(is_final, Promise::NothingLost, || format!("{record} was left as {held:?}"));
        let amount = held.bill.total.unwrap_or_default();
        let headline = format!("{} at {amount}", held.status.as_str());

        if held.origin.message.is_some() {
            let about_it =
                outside.replies().into_iter().filter(|it| record_of(it) == Some(held.id.clone()));
            let told = about_it.map(|it| it.shown()).find(|told| !told.contains("Already here"));
            let word = match held.status {
                Status::Filed => "Filed:",
                Status::SameBill { .. } => "Kept",
                Status::Review { .. } => "Needs review",
                Status::Voided => "Voided",
                Status::Rejected => "Rejected",
                _ => "",
            };
            let is_current =
                told.as_ref().and_then(|told| told.lines().next()).is_some_and(|line| {
                    line.contains(word) && (!is_filed || line.contains(&format!(" {amount} ")))
                });
            self.expect(is_current, Promise::OneReply, || {
                format!("{record} is \"{headline}\", and its reply says {told:?}")
            });
        }
        if let Some(ledger) = &outside.ledger {
            let rows: Vec<_> = ledger.totals().into_iter().filter(|(id, _)| id == record).collect();
            let wanted = Vec::from_iter(is_filed.then(|| (record.clone(), amount)));
            self.expect(rows == wanted, Promise::OneFileOneRow, || {
                format!("{record} is \"{headline}\", and ledger.csv has {rows:?}")
            });
        }

        let files = outside.store.files();
        let is_stored = files
            .iter()
            .any(|(key, bytes)| key.starts_with("originals/") && *bytes == paper.bytes());
        self.expect(is_stored, Promise::NothingLost, || {
            format!("the original of {record} is not stored")
        });
        let in_store = files.iter().filter(|(key, _)| key.contains(record.as_str()));
        let mut places = vec![
            in_store
                .map(|(key, bytes)| (key.clone(), ContentHash::of(bytes).to_string()))
                .collect::<Vec<_>>(),
        ];
        if has_google {
            let in_drive = outside
                .google
                .files(FOLDER)
                .into_iter()
                .filter(|file| file.name.contains(record.as_str()));
            places.push(in_drive.map(|file| (file.path, file.sha256)).collect());
        }
        for copies in places {
            let is_current = |path: &String| {
                !path.to_lowercase().starts_with("voided") && path.contains(&format!(" {amount} "))
            };
            let is_right = match &copies[..] {
                [] => !is_filed && !is_kept,
                [(path, hash)] => {
                    is_current(path) == (is_filed || is_kept)
                        && *hash == ContentHash::of(&paper.bytes()).to_string()
                }
                _ => false,
            };
            self.expect(is_right, Promise::OneFileOneRow, || {
                format!("{record} is \"{headline}\", with the copies {copies:?}")
            });
        }

        let mut rows = outside.google.rows(SHEET);
        rows.retain(|row| row.values().any(|cell| cell == record.as_str()));
        let sum: Decimal = rows
            .iter()
            .filter_map(|row| row.get("Total")?.to_string().parse::<Decimal>().ok())
            .sum();
        let rows_max = 1 + 2 * self.diary.clicks.all().len();
        let is_right =
            sum == if is_filed { amount } else { Decimal::ZERO } && rows.len() <= rows_max;
        self.expect(is_right || !has_google, Promise::OneFileOneRow, || {
            format!("{record} is \"{headline}\", with the rows {rows:?}")
        });
        is_filed
    }

    fn was_pressed(&self, record: &RecordId, actions: &[&str]) -> bool {
        self.diary
            .clicks
            .all()
            .iter()
            .any(|(on, action)| on == record && actions.contains(&action.as_str()))
    }

    fn only_a_person_books_what_is_doubtful(
        &mut self,
        papers: &BTreeMap<RecordId, Paper>,
        booked: &[(&RecordId, &Paper)],
    ) {
        for (index, (record, Paper { reading, .. })) in booked.iter().enumerate() {
            let is_sound = reading.doubts.is_empty() && reading.verdict == Verdict::Bill;
            let was_vouched_for =
                self.was_pressed(record, &["approve", "edit", "file_anyway", "replace"]);
            let is_precedent = |(id, other): (&RecordId, &Paper)| {
                id != *record
                    && other.reading.bill.vendor == reading.bill.vendor
                    && self.office.was_ever_booked(id)
            };
            let is_familiar = reading.verdict == Verdict::Bill
                && reading.doubts.iter().all(|it| it.field == Some(Field::Vendor))
                && papers.iter().any(is_precedent);
            self.expect(
                is_sound || was_vouched_for || is_familiar,
                Promise::NothingDoubtfulFiled,
                || format!("{record} was booked unreviewed"),
            );
            for (twin, _) in booked[..index].iter().filter(|(_, other)| other.reading == *reading) {
                let was_meant = self.was_pressed(record, &["file_anyway"])
                    || self.was_pressed(twin, &["file_anyway"]);
                self.expect(was_meant, Promise::OneFileOneRow, || {
                    format!("{record} and {twin} are one bill, booked twice")
                });
            }
        }
    }

    /// Whatever is voided meanwhile, a vendor has one account that nobody has vouched for.
    fn only_a_person_accepts_a_second_account(&mut self, papers: &BTreeMap<RecordId, Paper>) {
        let mut accounts = BTreeMap::<_, BTreeSet<_>>::new();
        let account =
            |paper: &Paper| paper.reading.bill.vendor.clone().zip(paper.reading.bill.iban.clone());
        let vouched_for: Vec<_> = papers
            .iter()
            .filter(|(record, _)| self.was_pressed(record, &["approve", "file_anyway", "replace"]))
            .filter_map(|(_, paper)| account(paper))
            .collect();
        for (record, paper) in papers {
            let status = self.office.record(record).map(|it| it.status);
            let was_booked = matches!(status, Some(Status::Filed | Status::Voided));
            if let Some((vendor, iban)) =
                account(paper).filter(|it| was_booked && !vouched_for.contains(it))
            {
                accounts.entry(vendor).or_default().insert(iban);
            }
        }
        self.expect(
            accounts.values().all(|it| it.len() == 1),
            Promise::NothingDoubtfulFiled,
            || format!("these accounts were all booked unreviewed: {accounts:?}"),
        );
    }

    /// Sending everything to review would keep every other promise.
    fn a_sound_bill_is_booked(
        &mut self,
        papers: &BTreeMap<RecordId, Paper>,
        booked: &[(&RecordId, &Paper)],
    ) {
        for (record, paper) in papers {
            let is_sound =
                paper.reading.doubts.is_empty() && paper.reading.verdict == Verdict::Bill;
            let bill = &paper.reading.bill;
            let stands_in_its_way = |(id, other): (&RecordId, &Paper)| {
                // A replacement that fails at its last step has given the vendor a history, and
                // no booked bill with the account.
                let failed_to_replace =
                    self.was_pressed(id, &["replace"]) && booked.iter().all(|(it, _)| *it != id);
                let casts_doubt = other.reading.bill.iban != bill.iban
                    || self.was_pressed(id, &["void", "edit"])
                    || failed_to_replace && bill.iban.is_some();
                // Two copies that nobody has touched must not wait for each other.
                let is_touched =
                    |it: &RecordId| self.diary.clicks.all().iter().any(|(on, _)| on == it);
                let has_a_claim =
                    is_touched(id) || is_touched(record) || booked.iter().any(|(it, _)| *it == id);
                other.reading == paper.reading && has_a_claim
                    || other.reading.bill.vendor == bill.vendor && casts_doubt
            };
            let is_alone = !papers.iter().filter(|(id, _)| *id != record).any(stands_in_its_way);
            let should_be = is_sound && is_alone && !self.was_pressed(record, &["void"]);
            let is_booked = booked.iter().any(|(other, _)| *other == record);
            let office = self.office;
            self.expect(is_booked || !should_be, Promise::NothingLost, || {
                format!("{record} is sound, and is {:?}", office.record(record).map(|it| it.status))
            });
        }
    }

    fn events_have_one_effect(&mut self, booked: &[(&RecordId, &Paper)]) {
        let outside = &self.office.outside;
        // A receiver drops a repeat of an id, so only distinct ids are effects.
        let webhooks: BTreeMap<_, _> = outside.webhooks.all().into_iter().collect();
        let calls_about = |texts: &[&str]| {
            webhooks.values().filter(|body| texts.iter().all(|text| body.contains(text))).count()
        };

        let receipts: BTreeSet<_> = self.diary.receipts.all().into_iter().collect();
        self.expect(receipts.len() <= 1, Promise::EventsOnce, || {
            format!("one event got several answers: {receipts:?}")
        });
        if let Some((message, _)) = receipts.first() {
            let posts = self
                .posts
                .iter()
                .filter(|post| post.channel == ALERTS_CHANNEL && post.shown().contains(message))
                .count();
            let texts = outside.texts.all().iter().filter(|text| text.contains(message)).count();
            let calls = calls_about(&["order.paid"]);
            let story = || format!("an event made {posts} posts, {texts} texts and {calls} calls");
            self.expect(posts > 0, Promise::NothingLost, story);
            self.expect(posts < 2, Promise::OneReply, story);
            // Three attempts can all fail, and a text of unknown fate is not sent again.
            self.expect(
                texts <= 1 && (calls == 1 || calls == 0 && self.a_run_failed()),
                Promise::EventsOnce,
                story,
            );
        }
        for (record, _) in booked {
            let calls = calls_about(&["document.filed", &format!("\"record\":\"{record}\"")]);
            let was_left_alone = self.diary.clicks.all().is_empty();
            let is_right =
                calls == 1 || calls == 0 && self.a_run_failed() || calls > 1 && !was_left_alone;
            self.expect(is_right, Promise::EventsOnce, || {
                format!("{record} was announced as filed {calls} times")
            });
        }
        let results: BTreeSet<_> =
            self.diary.claim_results.all().iter().map(Value::to_string).collect();
        self.expect(results.len() <= 1, Promise::EventsOnce, || {
            format!("one claim has the results {results:?}")
        });
    }

    /// Whether `docket runs` would show a failure to retry.
    fn a_run_failed(&self) -> bool {
        let mut heads =
            self.office.database.heads().into_iter().filter(|head| head.key.kind() == "run");
        heads.any(|head| head.listings.iter().any(|listing| listing.partition.contains("failed")))
    }
}
