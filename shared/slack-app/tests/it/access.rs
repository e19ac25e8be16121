//! The table "Who may do what" in `docs/slack.md`, cell by cell.

use docket_core::bill::Bill;
use docket_standins::slack::{
    BOOKKEEPER, BYSTANDER, GUEST, Message, OUTSIDER, OWNER, Share, Trouble,
};

use crate::office::{Office, assert_says, doubtful, gas, several_bills, sound};

const MANUAL: &str = include_str!("../../../../docs/slack.md");

/// Who acts, and who sent the bill, under the `reviewers` setting. One list for each column.
fn casts() -> [Vec<(&'static str, &'static str, &'static str)>; 4] {
    [
        vec![("", OWNER, BYSTANDER), ("", BOOKKEEPER, BYSTANDER), (GUEST, GUEST, BYSTANDER)],
        vec![("", BYSTANDER, BYSTANDER), ("", GUEST, GUEST), (BOOKKEEPER, OWNER, OWNER)],
        vec![("", BYSTANDER, OWNER), (BOOKKEEPER, OWNER, BYSTANDER)],
        vec![("", OUTSIDER, OUTSIDER), (OUTSIDER, OUTSIDER, OWNER), ("", "U0UNKNOWN", OWNER)],
    ]
}

struct Scene {
    office: Office,
    user: &'static str,
    sender: &'static str,
    reviewer: &'static str,
}

impl Scene {
    async fn sent(&self, file: &bytes::Bytes) -> Message {
        let event = self.office.share(Share::of("bill.pdf", file.clone()).by(self.sender)).await;
        self.office.slack.reply(&event.ts)
    }

    /// Whether pressing the button changed the record. If not, the person is told.
    async fn presses(&self, file: &bytes::Bytes, button: &str) -> bool {
        let Self { office, user, reviewer, .. } = self;
        let before = office.record(file).await;
        let card = office.ask(reviewer, &format!("why {}", before.id)).await;
        office.press(user, &card, button).await;
        if button == "edit" {
            office.send(office.slack.submit(user, &[("total", "119.10")])).await;
        }
        let has_changed = office.record(file).await != before;
        if !has_changed {
            assert_says(&office.last_told(user), "Only ");
        }
        has_changed
    }

    async fn reads(&self, command: &str, words: &str) -> bool {
        self.office.ask(self.user, command).await.shown().contains(words)
    }

    async fn can(&self, action: &str) -> bool {
        let Self { office, user, reviewer, .. } = self;
        let is_of_filed = ["Void", "`void`", "Reopen", "`totals`", "`export`"].contains(&action);
        let file = if is_of_filed { sound(gas()) } else { doubtful(gas()) };
        office.reader.set_down(action == "Retry");
        self.sent(&file).await;
        office.reader.set_down(false);
        let (id, copy) = (office.record(&file).await.id, sound(Bill { tax: None, ..gas() }));
        match action {
            "Approve" | "Edit" | "Reject" | "Retry" | "Void" => {
                self.presses(&file, &action.to_lowercase()).await
            }
            "Reopen" => {
                office.ask(reviewer, &format!("void {id}")).await;
                self.presses(&file, "reopen").await
            }
            "File anyway" | "Same bill" | "Replace" => {
                self.sent(&copy).await;
                self.presses(&copy, &action.to_lowercase().replace(' ', "_")).await
            }
            "`reject`" | "`void`" => {
                office.ask(user, &format!("{} {id} No", action.trim_matches('`'))).await;
                office.record(&file).await.revision == 1
            }
            "`search`" => self.reads("search gas", "119.00").await,
            "`review`" => self.reads("review", "119.00").await,
            "`totals`" => self.reads("totals march", "119.00").await,
            "`why`: the record" => self.reads(&format!("why {id}"), "119.00").await,
            "`why`: its trail" => self.reads(&format!("why {id}"), "came from").await,
            "`export`" => {
                office.ask(user, "export march").await;
                !office.slack.files_sent_to(user).is_empty()
            }
            "`channels`" => self.reads("channels", "#bills").await,
            "`channels add`, `channels remove`" => {
                office.ask(user, "channels remove").await;
                office.books().await.settings().is_turned_off("intake-channels")
            }
            "`help`" => self.reads("help", "/docket search").await,
            "App Home: the record" | "App Home: notifications" => {
                office.send(office.slack.open_home(user)).await;
                let words = if action.ends_with("record") { "119.00" } else { "Notifications" };
                office.slack.home(user).unwrap().shown().contains(words)
            }
            other => panic!("the manual has a row that is not tested: {other}"),
        }
    }
}

#[tokio::test]
async fn everyone_may_do_what_the_manual_says_and_no_more() {
    let table = MANUAL.lines().skip_while(|line| !line.starts_with("| Action | Reviewer |"));
    let rows: Vec<_> = table.skip(2).take_while(|line| line.starts_with('|')).collect();
    assert_eq!(rows.len(), 22);
    for row in rows {
        let cells: Vec<_> = row.trim_matches('|').split('|').map(str::trim).collect();
        for (cell, casts) in cells[1..].iter().zip(casts()) {
            for (reviewers, user, sender) in casts {
                let office = Office::with(&[("reviewers", reviewers)]);
                let reviewer = if reviewers.is_empty() { OWNER } else { reviewers };
                let reviewer = if reviewer == OUTSIDER { BOOKKEEPER } else { reviewer };
                if reviewers == OUTSIDER {
                    office.set("reviewers", Some(&format!("{OUTSIDER} {BOOKKEEPER}"))).await;
                }
                let can = Scene { office, user, sender, reviewer }.can(cells[0]).await;
                let cast = format!("{user}, on {sender}'s bill, with reviewers {reviewers:?}");
                assert_eq!(can, cell.starts_with("Yes"), "{}: {cast}", cells[0]);
            }
        }
    }
}

#[tokio::test]
async fn a_sender_cannot_approve_a_doubt_about_the_whole_document() {
    let (office, file) = (Office::open(), several_bills(gas()));
    let event = office.share(Share::of("gas.pdf", file.clone()).by(BYSTANDER)).await;
    office.press(BYSTANDER, &office.slack.reply(&event.ts), "approve").await;
    assert_says(&office.last_told(BYSTANDER), "Only Docket's reviewers");
    assert_eq!(office.record(&file).await.revision, 0);
}

#[tokio::test]
async fn a_senders_sums_say_that_they_are_not_the_whole_books() {
    let office = Office::open();
    for command in ["totals", "search acme", "review"] {
        assert_says(&office.ask(GUEST, command).await.shown(), "only the documents that you sent");
        assert!(!office.ask(OWNER, command).await.shown().contains("that you sent"));
    }
}

#[tokio::test]
async fn when_slack_will_not_say_who_someone_is_they_learn_why_and_decide_nothing() {
    let (office, file) = (Office::open(), doubtful(gas()));
    let reply = office.upload("gas.pdf", file.clone()).await;
    office.slack.fail("users.info", Trouble::Error("missing_scope".into()), u32::MAX);
    office.press(OWNER, &reply, "approve").await;
    assert_says(&office.last_told(OWNER), "lacks the scope");
    assert_eq!(office.record(&file).await.revision, 0);
}
