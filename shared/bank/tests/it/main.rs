//! Statements in the shapes that banks give them. Every account and party is made up.
#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod formats;
mod fuzz;
mod tables;

use docket_bank::{Answers, Question, Statement, UnreadStatement};

fn read(file: impl AsRef<[u8]>) -> Statement {
    docket_bank::read(file.as_ref(), Answers::default()).unwrap()
}

fn outcome(file: impl AsRef<[u8]>) -> String {
    outcome_with(file, Answers::default())
}

/// The dates and amounts, or what is asked, or the refusal.
fn outcome_with(file: impl AsRef<[u8]>, answers: Answers) -> String {
    let topic = |question: &Question| match question {
        Question::DateOrder { .. } => "date order?",
        Question::Spending { .. } => "spending?",
        Question::Fees { .. } => "fees?",
        Question::Currency { .. } | Question::NoCurrency => "currency?",
    };
    let pieces: Vec<String> = match docket_bank::read(file.as_ref(), answers) {
        Ok(it) => it.transactions.iter().map(|it| format!("{} {}", it.date, it.amount)).collect(),
        Err(UnreadStatement::Open { questions, .. }) => {
            questions.iter().map(|it| topic(it).into()).collect()
        }
        Err(refusal) => vec![refusal.to_string()],
    };
    pieces.join(", ")
}

#[track_caller]
fn assert_refused(file: impl AsRef<[u8]>, start: &str) {
    let outcome = outcome(file);
    assert!(outcome.starts_with(start), "{outcome}");
}

/// What most of the samples hold.
const THREE: &str = "2026-01-05 -12.50, 2026-01-14 1200.00, 2026-01-20 -3.20";
