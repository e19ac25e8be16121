use docket_core::ids::UserId;
use docket_slack_app::Settings;
use docket_standins::slack::{BOOKKEEPER, BYSTANDER, GUEST, OUTSIDER, OWNER};

use crate::office::{Office, assert_says, doubtful, gas};

fn with_reviewers(ids: &[&str]) -> Office {
    let reviewers = ids.iter().copied().map(UserId::new).collect();
    Office::with(Settings { reviewers, ..Settings::default() })
}

/// Tries everything, and checks that the person changes nothing and learns nothing.
async fn assert_shut_out(office: &Office, user: &str, reason: &str) {
    let file = doubtful(gas());
    let reply = office.upload("gas.pdf", file.clone()).await;
    let record = office.record(&file).await.id;

    office.press(user, &reply, "approve").await;
    office.press(user, &reply, "edit").await;
    office.send(office.slack.submit(user, &[("total", "500")])).await;
    for command in
        ["search acme", "review", "totals march", "export march", &format!("why {record}")]
    {
        office.ask(user, command).await;
    }
    office.send(office.slack.open_home(user)).await;

    let answers: Vec<_> =
        office.slack.told(user).into_iter().chain(office.slack.home(user)).collect();
    assert_eq!(answers.len(), 8);
    for answer in answers {
        assert_says(&answer.shown(), reason);
        assert!(!answer.shown().contains("Acme"));
    }
    assert_eq!(office.record(&file).await.revision, 0);
    assert_eq!(office.slack.files_sent_to(user), []);
}

#[tokio::test]
async fn by_default_only_full_members_of_the_intake_channel_may() {
    assert_shut_out(&Office::open(), OUTSIDER, "organisation").await;
    assert_shut_out(&Office::open(), "U0UNKNOWN", "organisation").await;
    assert_shut_out(&Office::open(), BYSTANDER, "Only members of").await;
    assert_shut_out(&Office::open(), GUEST, "Guests").await;
}

#[tokio::test]
async fn a_list_of_reviewers_shuts_out_everyone_else() {
    assert_shut_out(&with_reviewers(&[BOOKKEEPER]), OWNER, "Only Docket's reviewers").await;
}

#[tokio::test]
async fn the_list_can_admit_a_guest_but_never_another_organisation() {
    assert_shut_out(&with_reviewers(&[OUTSIDER]), OUTSIDER, "organisation").await;
    let office = with_reviewers(&[GUEST]);
    let reply = office.upload("gas.pdf", doubtful(gas())).await;
    assert_says(&office.press(GUEST, &reply, "approve").await.shown(), "Approved by A Guest");
}

#[tokio::test]
async fn when_slack_will_not_say_who_someone_is_they_learn_why_and_decide_nothing() {
    let (office, file) = (Office::open(), doubtful(gas()));
    let reply = office.upload("gas.pdf", file.clone()).await;
    office.slack.workspace().withheld_scopes.insert("users:read".into());
    office.press(OWNER, &reply, "approve").await;
    assert_says(&office.last_told(OWNER), "lacks the scope users:read");
    assert_eq!(office.record(&file).await.revision, 0);
}

#[tokio::test]
async fn anyone_may_read_the_help() {
    assert_says(&Office::open().ask(BYSTANDER, "").await.shown(), "/docket search");
}
