//! A queue consumer that issues one invoice for each order, however often the order arrives.
//!
//! Run it with `cargo run -p docket-core --example sqs_consumer`. It uses a journal in memory; in
//! a Lambda function, build the `Journal` on DynamoDB and call `handle` for each SQS record.

use std::collections::BTreeMap;
use std::sync::Mutex;

use docket_core::Fault;
use docket_core::claims::{self, ClaimId, ClaimKey, Processed};
use docket_core::journal::Journal;
use jiff::SignedDuration;

/// Longer than the function's timeout, so that a live consumer is never replaced.
const HOLD: SignedDuration = SignedDuration::from_secs(90);

/// Stands for a table with a unique `claim_id` column.
#[derive(Default)]
struct Invoices(Mutex<BTreeMap<ClaimId, String>>);

impl Invoices {
    /// `INSERT ... ON CONFLICT (claim_id) DO UPDATE ... RETURNING number`
    fn upsert(&self, claim: ClaimId) -> String {
        let mut rows = self.0.lock().expect("no holder of the lock panics");
        let next = format!("INV-{}", rows.len() + 1);
        rows.entry(claim).or_insert(next).clone()
    }
}

/// After `Later` or an error, list the message in `batchItemFailures`.
async fn handle(
    journal: &Journal,
    invoices: &Invoices,
    order_id: &str,
) -> Result<Processed<String>, Fault> {
    let key = ClaimKey::id(order_id).from_sender(Some("shop"));
    claims::process(journal, &key, "invoicer", HOLD, async |claim| Ok(invoices.upsert(claim))).await
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Fault> {
    let (journal, clock) = docket_testkit::memory_journal();
    let invoices = Invoices::default();

    let first = handle(&journal, &invoices, "order-1").await?;
    let again = handle(&journal, &invoices, "order-1").await?;
    println!("order-1 arrives twice: {first:?}, then {again:?}");
    assert_eq!(
        (first, again),
        (Processed::Now("INV-1".into()), Processed::Earlier("INV-1".into()))
    );

    // A consumer claims the next order, writes its row, and dies before it records the result.
    let key = ClaimKey::id("order-2").from_sender(Some("shop"));
    claims::take(&journal, &key, "invoicer", HOLD).await?;
    invoices.upsert(key.claim_id());

    let too_soon = handle(&journal, &invoices, "order-2").await?;
    clock.advance(HOLD);
    let after_expiry = handle(&journal, &invoices, "order-2").await?;
    println!("order-2 outlives its consumer: {too_soon:?}, then {after_expiry:?}");
    assert!(matches!(too_soon, Processed::Later { .. }));
    assert_eq!(after_expiry, Processed::Now("INV-2".into()), "the repeat met the same row");
    Ok(())
}

#[test]
fn each_order_gets_one_invoice() -> Result<(), Fault> {
    main()
}
