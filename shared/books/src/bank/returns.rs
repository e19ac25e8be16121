//! A payment that comes back has paid nothing, so its bills are owed again.

use docket_core::Fault;
use docket_core::ids::TransactionId;
use docket_core::journal::{Journal, State};
use docket_core::ports::Queue;
use docket_core::upload::Person;
use jiff::ToSpan;
use rust_decimal::Decimal;

use super::links::settle;
use super::matching::names::{mentions, share_a_word};
use super::overlap::ranked;
use super::transaction::{Dismissal, StatementLine, Transaction, TransactionEvent};

/// A direct debit can be called back for eight weeks.
const DAYS_MAX: usize = 56;

/// If the line is a return, dismisses it and the payment that it undoes. False if it finds none.
pub async fn cancel(
    journal: &Journal,
    queue: &dyn Queue,
    id: &TransactionId,
    line: &StatementLine,
) -> Result<bool, Fault> {
    if line.amount <= Decimal::ZERO || !(line.is_reversal || mentions(&line.text(), "returned")) {
        return Ok(false);
    }
    let dismissed = |reason: String| TransactionEvent::Dismissed {
        dismissal: Dismissal { reason, by: Person::docket(), rule: None },
    };
    let reason = format!("returned by {id}");
    for date in line.date.series(-1.day()).take(DAYS_MAX) {
        for (payment, seen) in
            ranked(journal, &StatementLine { date, amount: -line.amount, ..line.clone() }).await?
        {
            let undo = |State { facts, .. }: &State<Transaction>| match &facts.dismissal {
                Some(dismissal) => (Vec::new(), dismissal.reason == reason),
                None if facts.is_kept
                    || !facts.live().is_some_and(|it| share_a_word(&it.text(), &line.text())) =>
                {
                    (Vec::new(), false)
                }
                None => (
                    vec![
                        TransactionEvent::Released {
                            records: facts.linked(),
                            frees: true,
                            by: None,
                        },
                        dismissed(reason.clone()),
                    ],
                    true,
                ),
            };
            if let (state, true) = journal.update_from(&payment, seen, undo).await? {
                settle(journal, queue, &payment, state).await?;
                let dismiss = |state: &State<Transaction>| {
                    state.facts.is_free().then(|| dismissed(format!("returns {payment}")))
                };
                return journal.append_if(id, dismiss).await.map(|_| true);
            }
        }
    }
    Ok(false)
}
