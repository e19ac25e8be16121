use docket_core::FaultKind;
use docket_core::journal::Journal;
use docket_models::{DailyCap, Day, Exhibit, Usage};
use docket_standins::models::{INPUT_TOKENS, OUTPUT_TOKENS, Reply};
use docket_testkit::memory_journal;
use jiff::SignedDuration;
use jiff::tz::TimeZone;

use crate::{Bench, jpeg};

async fn worker(journal: &Journal, calls_max: u32) -> Bench {
    let bench = Bench::of("anthropic:claude-haiku-5-5").await;
    let cap = DailyCap::new(journal.clone(), calls_max, TimeZone::get("Europe/Berlin").unwrap());
    Bench { vision: bench.vision.with_daily_cap(cap), ..bench }
}

async fn usage(journal: &Journal) -> Usage {
    journal.load::<Usage>(&Day::new("2026-04-01")).await.unwrap().facts
}

#[tokio::test]
async fn workers_share_one_cap_that_lifts_at_the_users_midnight() {
    let (journal, clock) = memory_journal();
    let (one, another) = (worker(&journal, 2).await, worker(&journal, 2).await);
    one.ask().await.unwrap();
    another.ask().await.unwrap();

    let fault = one.ask().await.unwrap_err();
    let until_midnight = SignedDuration::from_hours(13);
    assert_eq!((fault.kind, fault.retry_after), (FaultKind::Throttled, Some(until_midnight)));
    assert_eq!(one.stand_in.calls().len(), 1);
    let (input_tokens, output_tokens) = (2 * INPUT_TOKENS, 2 * OUTPUT_TOKENS);
    assert_eq!(usage(&journal).await, Usage { calls: 2, input_tokens, output_tokens });

    clock.advance(until_midnight);
    assert!(one.ask().await.is_ok());
}

#[tokio::test]
async fn a_call_counts_unless_it_was_certainly_turned_away() {
    let (journal, _) = memory_journal();
    let bench = worker(&journal, 5).await;
    bench.stand_in.script([
        Reply::Throttles,
        Reply::IsOverloaded,
        Reply::LosesResponse,
        Reply::Fails(408, "The model timed out.".into()),
        Reply::Fails(424, "The model produced an invalid sequence.".into()),
        Reply::Fails(504, "The gateway timed out.".into()),
    ]);
    for calls in [0, 0, 1, 2, 3, 4] {
        assert!(!bench.ask().await.is_ok_and(|reply| reply.extraction.is_ok()));
        assert_eq!(usage(&journal).await.calls, calls);
    }
}

#[tokio::test]
async fn a_first_reading_is_not_paid_for_when_the_second_would_not_fit() {
    let (journal, _) = memory_journal();
    let bench = worker(&journal, 2).await;
    bench.ask().await.unwrap();

    let fault = bench.show(&Exhibit::Pages(vec![jpeg()]), true).await.unwrap_err();
    assert_eq!((fault.kind, bench.stand_in.calls().len()), (FaultKind::Throttled, 1));
}
