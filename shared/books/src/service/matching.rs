//! One run of the matcher, over the days that are wanted.

use std::collections::{BTreeMap, BTreeSet};

use docket_core::Fault;
use docket_core::ids::TransactionId;
use docket_core::journal::{Lease, Query, State};
use docket_core::money::Money;
use docket_core::record::Record;
use docket_core::typed::Period;
use futures::{StreamExt, TryStreamExt, stream};
use jiff::SignedDuration;

use super::{Books, CALLS_AT_ONCE};
use crate::bank::accounts::Bank;
use crate::bank::matching::{self, LATE_DAYS, MatchVerdict, Outlay, Proposal};
use crate::bank::runs::{MatchingEvent, MatchingRuns};
use crate::bank::transaction::{
    Dismissal, Explanation, StatementLine, Transaction, TransactionEvent,
};
use crate::bank::{links, returns};
use crate::document::Document;
use crate::rates::Rates;
use crate::suppliers::register::Register;

/// By then an index nearly always shows what was written.
const INDEX_LAG: SignedDuration = SignedDuration::from_secs(30);
/// No limit on that lag is promised, so the latest transactions are also matched daily.
const REPEAT_EVERY: SignedDuration = SignedDuration::from_hours(24);
const REPEATED_DAYS: i32 = 120;
/// Between two looks at the time that is left.
const ROWS_AT_ONCE: usize = 200;

type Open = (TransactionId, State<Transaction>, StatementLine);

impl Books {
    /// Brings a transaction's links and their records into agreement.
    pub async fn settle(
        &self,
        id: &TransactionId,
        state: State<Transaction>,
    ) -> Result<State<Transaction>, Fault> {
        links::settle(self.journal(), self.ports.queue.as_ref(), id, state).await
    }

    /// The sweep's part: a run may have missed what an index did not show yet.
    pub async fn match_again(&self) -> Result<(), Fault> {
        let journal = self.journal();
        let has_passed = |wait, since| journal.now().duration_since(since).abs() >= wait;
        let again = |State { facts: runs, .. }: &State<MatchingRuns>| {
            if let Some((_, at)) = runs.unconfirmed {
                return has_passed(INDEX_LAG, at).then_some(MatchingEvent::WantedAgain);
            }
            let days = Period::around(runs.covered?.last, REPEATED_DAYS, 0);
            let is_due = runs.repeated_at.is_none_or(|at| has_passed(REPEAT_EVERY, at));
            is_due.then_some(MatchingEvent::Repeated { days })
        };
        match journal.append_if(&MatchingRuns::id(), again).await? {
            (state, true) => self.wake(&MatchingRuns::id(), &state).await,
            (_, false) => Ok(()),
        }
    }

    pub async fn work_on_matching(&self, lease: &mut Lease<MatchingRuns>) -> Result<(), Fault> {
        while let Some(days) = lease.facts().wanted {
            let requests = lease.facts().requests;
            let (bank, mut open) = (
                Bank::load(self.journal()).await?,
                self.open_transactions(days.widened(LATE_DAYS, LATE_DAYS)).await?,
            );
            open.retain(|(_, state, _)| state.facts.is_free());
            let bills = self.bills_for(&open).await?;
            let verdicts = self.verdicts(&open, &bills).await?;
            // Those outside the wanted days are here only as rivals.
            let wanted: Vec<_> = open
                .iter()
                .zip(&verdicts)
                .filter(|((.., line), _)| days.contains(line.date))
                .collect();
            for chunk in wanted.chunks(ROWS_AT_ONCE) {
                lease.ensure_time()?;
                let calls: Vec<_> = chunk
                    .iter()
                    .map(|(open, verdict)| self.follow(open, verdict, &bills, &bank))
                    .collect();
                stream::iter(calls).buffer_unordered(CALLS_AT_ONCE).try_collect::<()>().await?;
            }
            lease.record([MatchingEvent::Ran { requests }]).await?;
        }
        Ok(())
    }

    /// By date.
    pub(super) async fn open_transactions(&self, days: Period) -> Result<Vec<Open>, Fault> {
        let before = Some(days.widened(0, 1).last.to_string());
        let (mut pages, mut open) = (
            self.journal().pages(Query { before, descending: true, ..Transaction::open() }),
            BTreeMap::new(),
        );
        'pages: while let Some(page) = pages.next::<Transaction>().await? {
            for (id, state) in page {
                match state.facts.live().cloned() {
                    Some(line) if line.date < days.first => break 'pages,
                    Some(line) if state.facts.is_matchable() => {
                        _ = open.insert((line.date, line.row, id.clone()), (id, state, line))
                    }
                    _ => {}
                }
            }
        }
        Ok(open.into_values().collect())
    }

    /// The booked bills that these could pay.
    async fn bills_for(&self, open: &[Open]) -> Result<Vec<Record>, Fault> {
        let days: BTreeSet<_> = open.iter().map(|(.., line)| line.date).collect();
        let mut months: BTreeSet<_> = days
            .iter()
            .flat_map(|day| Period::around(*day, LATE_DAYS, LATE_DAYS).months())
            .collect();
        // A late bill counts in the first open month, whatever its date.
        months.extend(self.closed_through().await?.map(|closed| closed.next()));
        let queries = months.into_iter().map(Document::in_month).chain([Document::payable()]);
        let queries: Vec<_> = queries.filter(|_| !open.is_empty()).collect();
        let is_open =
            |record: &Record| record.settlement().is_some_and(|it| !it.unbanked().is_zero());
        self.read(&self.docket_itself(), queries, |_| true, is_open).await
    }

    async fn verdicts(&self, open: &[Open], bills: &[Record]) -> Result<Vec<MatchVerdict>, Fault> {
        let outlay = |(_, state, line): &Open| Outlay {
            date: line.date,
            paid: Money { amount: line.paid(), currency: line.currency },
            original: line.original.map(|it| Money::new(-it.amount, it.currency)),
            text: line.text(),
            refused: state.facts.refused.clone(),
        };
        let currencies: BTreeSet<_> = bills
            .iter()
            .filter_map(|it| it.bill.currency)
            .chain(open.iter().map(|it| it.2.currency))
            .collect();
        let days = open.iter().map(|(.., line)| line.date).filter(|_| currencies.len() > 1);
        let rates = Rates::load(self.journal(), days.collect()).await?;
        let (mut register, mut bank_names) = (Register::new(self.journal()), BTreeMap::new());
        for id in bills
            .iter()
            .filter_map(|it| it.supplier.as_ref())
            .map(|it| &it.id)
            .collect::<BTreeSet<_>>()
        {
            let names = register
                .family(id)
                .await?
                .into_iter()
                .flat_map(|(_, it)| it.bank_names.into_iter().chain(it.name));
            bank_names.insert(id, names.collect::<Vec<_>>());
        }
        let names_of = |record: &Record| {
            record.supplier.as_ref().map(|it| bank_names[&it.id].clone()).unwrap_or_default()
        };
        Ok(matching::propose(&open.iter().map(outlay).collect::<Vec<_>>(), bills, names_of, &rates))
    }

    async fn follow(
        &self,
        (id, seen, line): &Open,
        verdict: &MatchVerdict,
        bills: &[Record],
        bank: &Bank,
    ) -> Result<(), Fault> {
        let explain = |Proposal { parts, reason }: &Proposal| {
            let parts = parts.iter().map(|(bill, settles)| (&bills[*bill], *settles));
            Explanation {
                bills: links::allot(Money { amount: line.paid(), currency: line.currency }, parts),
                reason: *reason,
            }
        };
        let decide = |State { facts, .. }: &State<Transaction>| {
            let is_allowed = |it: &Explanation| {
                it.bills.iter().all(|bill| !facts.refused.contains(&bill.record))
            };
            let explanations: Vec<_> =
                verdict.suggestions.iter().map(explain).filter(is_allowed).collect();
            let event = match (
                verdict.link.as_ref().map(explain).filter(is_allowed),
                bank.rule_for(line),
            ) {
                _ if !facts.is_free() => None,
                (Some(explanation), _) => Some(TransactionEvent::Linked { explanation, by: None }),
                (None, _) if facts.dismissal.is_some() => None,
                (None, Some(rule)) if !facts.is_kept => {
                    let dismissal = Dismissal {
                        reason: rule.reason.clone(),
                        by: rule.by.clone(),
                        rule: Some(rule.words.clone()),
                    };
                    Some(TransactionEvent::Dismissed { dismissal })
                }
                _ => (explanations != facts.suggested)
                    .then_some(TransactionEvent::Suggested { explanations }),
            };
            (Vec::from_iter(event), ())
        };
        if verdict.link.is_none()
            && seen.facts.is_open()
            && !seen.facts.is_kept
            && returns::cancel(self.journal(), self.ports.queue.as_ref(), id, line).await?
        {
            return Ok(());
        }
        let (state, ()) = self.journal().update_from(id, seen.clone(), decide).await?;
        self.settle(id, state).await.map(drop)
    }
}
