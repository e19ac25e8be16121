use docket_standins::samples::email;

use crate::emails::{letter, unpacked};
use crate::{GAS_BILL, analyser, assert_outcome, gas_bill, outcome, read};

const POSTMARK: &str = "From billing@acme.example Wed Mar  4 10:00:00 2026";

fn mailbox(postmark: &str, emails: &[&str]) -> String {
    let escaped = emails.iter().map(|email| email.replace("\nFrom ", "\n>From "));
    escaped.map(|email| format!("{postmark}\r\n{email}\r\n")).collect()
}

#[tokio::test]
async fn each_email_comes_out_as_it_went_in() {
    let attached = String::from_utf8(email(&[("gas.pdf", &gas_bill().pdf())])).unwrap();
    let emails =
        [&attached, "From: a@b.example\r\nTo: c\r\n\r\nFrom us all\r\n", &letter("Hi\r\n")];
    let takeout = "From 1790@xxx Wed Mar 04 10:00:00 +0000 2026";
    for postmark in [POSTMARK, takeout, "From - Wed Mar 04 10:00:00 2026", "From "] {
        let expected = emails.iter().enumerate();
        let expected = expected.map(|(at, it)| (format!("email {}", at + 1), it.as_bytes().into()));
        assert_eq!(unpacked(mailbox(postmark, &emails)).await, expected.collect::<Vec<_>>());
    }
}

#[tokio::test]
async fn one_email_is_no_mailbox_whatever_its_lines_start_with() {
    let text = format!(
        "{}\nFrom Leeds Wed 4 Mar 2026 10:00\nTo: York\nSubject: Gas\n\nFrom all of us, thanks.\n",
        crate::emails::RECEIPT
    );
    for email in [letter(&text), format!("{POSTMARK}\n{}", letter(&text))] {
        assert_eq!(unpacked(email.clone()).await, []);
        assert_eq!(outcome(&read(&analyser(), email.as_bytes()).await), GAS_BILL);
    }
}

#[tokio::test]
async fn one_email_past_the_limit_refuses_the_mailbox() {
    let note = letter("Hello.\r\n");
    let with = |count| mailbox(POSTMARK, &vec![note.as_str(); count]);
    assert_eq!(unpacked(with(100)).await.len(), 100);
    assert_eq!(unpacked(with(101)).await, []);
    let reading = read(&analyser(), with(101).as_bytes()).await;
    assert_outcome(&reading, "refused", "more than 100 emails");
}

#[tokio::test]
async fn a_mailbox_is_never_read_as_its_first_email() {
    let receipt = letter(crate::emails::RECEIPT);
    let mailbox = mailbox(POSTMARK, &[&receipt, &receipt]);
    let reading = read(&analyser(), mailbox.as_bytes()).await;
    assert_outcome(&reading, "refused", "could not be taken out");

    let attached = email(&[("post.mbox", mailbox.as_bytes())]);
    let as_forward =
        String::from_utf8_lossy(&attached).replace("application/pdf", "message/rfc822");
    for email in [attached, as_forward.into_bytes()] {
        assert_eq!(unpacked(email).await, [("post.mbox".into(), mailbox.clone().into_bytes())]);
    }
}
