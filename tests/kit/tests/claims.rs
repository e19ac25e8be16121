//! What a claim costs in calls to the database.

use std::sync::Arc;

use docket_core::Fault;
use docket_core::claims::{self, ClaimKey, Processed};
use docket_core::journal::Journal;
use docket_testkit::{ManualClock, MemoryJournal, SeededEntropy};
use futures::executor::block_on;
use jiff::SignedDuration;

#[test]
fn a_first_arrival_costs_two_calls_and_a_repeat_one() {
    let store = Arc::new(MemoryJournal::default());
    let (clock, entropy) = (Arc::new(ManualClock::default()), Arc::new(SeededEntropy::new(1)));
    let journal = Journal::new(store.clone(), clock, entropy);
    let (key, hold) = (ClaimKey::id("order-1"), SignedDuration::from_secs(60));
    let process = || claims::process(&journal, &key, "shop", hold, async |_| Ok::<_, Fault>(7));

    assert_eq!((block_on(process()), store.take_calls()), (Ok(Processed::Now(7)), 2));
    assert_eq!((block_on(process()), store.take_calls()), (Ok(Processed::Earlier(7)), 1));
}
