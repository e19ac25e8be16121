//! A bookkeeper's quarter: linked bills, stacks, overlapping statements, decisions and a close, all at once.

use std::sync::Arc;

use docket_app::Finishing;
use docket_bank::Answers;
use docket_books::{Calendar, Error, Import, TransactionFilter};
use docket_core::correction::Correction;
use docket_core::decision::{Action, DecisionRequest, Verb};
use docket_core::ids::RequestId;
use docket_core::journal::StreamKey;
use docket_core::reading::Piece;
use docket_core::summary::{Outcome, Summary};
use docket_core::typed::Month;
use futures::FutureExt;
use futures::executor::block_on;
use futures::future::{BoxFuture, join_all};
use jiff::SignedDuration;
use jiff::civil::date;
use rust_decimal::Decimal;

use crate::figures::{Cost, Spending, figures_of};
use crate::papers::Paper;
use crate::workload::{BUSY_TIME, Cast};

fn cost(amount: i64, papers: &[&Paper]) -> Cost {
    Cost { papers: papers.iter().map(|paper| (*paper).clone()).collect(), amount: amount.into() }
}

fn spending(day: i8, text: &str, amount: i64, vendor: Option<&str>) -> Spending {
    let (date, text) = (date(2026, 1, day), text.to_owned());
    Spending {
        date,
        text,
        amount: Decimal::new(amount * 100, 2),
        vendor: vendor.map(str::to_owned),
    }
}

/// Each is the papers to send, the costs that they stand for, and what the bank shows of those.
fn situations(pick: impl Fn(usize) -> usize) -> Vec<(Vec<Paper>, Vec<Cost>, Vec<Spending>)> {
    let invoice = |vendor, number, total, day| Paper::invoice(vendor, number, total).dated(1, day);
    let hosting = invoice("Nimbus Hosting", "NH-1001", "49", 5);
    let quoted = (pick(2) == 0).then(|| "NH-1001".to_owned());
    let receipt =
        Paper::receipt("Nimbus Hosting", "49").dated(1, 8).with(|it| it.quoted_invoice = quoted);
    let deposit = invoice("Oakleaf Floors", "70001", "300", 2).with(|it| it.is_deposit = true);
    let last =
        invoice("Oakleaf Floors", "70002", "1000", 20).with(|it| it.prepaid = Some(300.into()));
    let original = invoice("Marlin Press", "MP-0057", "600", 6);
    let reissue = invoice("Marlin Press", "MP-0058", "660", 9)
        .with(|it| it.preceding_invoice = Some("MP-57".into()));
    let coffee = |number: &str| {
        Paper::receipt("Kestrel Coffee", "3")
            .dated(1, 12)
            .with(|it| it.number = Some(number.into()))
    };
    let coffees = [coffee("11"), coffee("12")];
    let stack = Paper::stack(&coffees, pick(2) == 0);
    let at_the_till = spending(13, "SQ *KESTREL COFFEE", 3, Some("Kestrel Coffee"));
    vec![
        (
            vec![hosting.clone(), receipt.clone()],
            vec![cost(49, &[&hosting, &receipt])],
            vec![spending(9, "NIMBUS HOSTING", 49, Some("Nimbus Hosting"))],
        ),
        (
            vec![deposit.clone(), last.clone()],
            vec![cost(1000, &[&deposit, &last])],
            [(4, "70001", 300), (25, "70002", 700)]
                .map(|(day, number, amount)| {
                    spending(
                        day,
                        &format!("OAKLEAF FLOORS {number}"),
                        amount,
                        Some("Oakleaf Floors"),
                    )
                })
                .into(),
        ),
        (
            vec![original.clone(), reissue.clone()],
            vec![cost(660, &[&original, &reissue])],
            vec![spending(21, "MARLIN PRESS MP-0058", 660, Some("Marlin Press"))],
        ),
        (
            vec![stack.clone()],
            vec![cost(6, &[&stack, &coffees[0], &coffees[1]])],
            vec![at_the_till.clone(), at_the_till],
        ),
    ]
}

fn as_csv(rows: &[Spending], title: usize) -> String {
    let lines = rows.iter().map(|it| format!("{},{},{},,EUR\n", it.date, it.text, it.amount));
    format!(
        "Statement {title}\nDate,Description,Money out,Money in,Currency\n{}",
        lines.collect::<String>()
    )
}

impl Cast {
    /// Runs a command until it ends with no fault. A denial is an end.
    async fn insist<T: Send + 'static, Work: Future<Output = Result<T, Error>> + Send>(
        &self,
        work: impl Fn(Arc<Finishing>) -> Work + Clone + Send + 'static,
    ) -> Option<T> {
        loop {
            let (office, work) = (self.office.clone(), work.clone());
            let command = async move {
                let command = Arc::new(office.command().await?);
                let result = work(command.clone()).await;
                command.follow_up().await;
                result
            };
            match self.office.process(command).await {
                Some(Ok(result)) => return Some(result),
                Some(Err(Error::Denied(_))) => return None,
                _ => self.dawdle(SignedDuration::from_mins(6)).await,
            }
        }
    }

    /// Each kind of bookkeeping once, one after another.
    pub async fn tour_the_books(self) {
        let (papers, costs, rows) = situations(|_| 0).swap_remove(3);
        costs.into_iter().for_each(|cost| self.diary.quarter.costs.keep(cost));
        self.send(papers[0].clone()).await;
        self.import(rows, 0, false).await;
        self.close().await;
    }

    pub async fn keep_books(self) {
        let (chaos, quarter) = (&self.office.chaos, &self.diary.quarter);
        let (mut parts, mut rows) =
            (Vec::<BoxFuture<()>>::new(), vec![spending(28, "ACCOUNT FEE", 9, None)]);
        let (mut all, this) = (situations(|count| chaos.below(count)), &self);
        for _ in 0..=chaos.below(2) {
            let (papers, costs, spendings) = all.swap_remove(chaos.below(all.len()));
            costs.into_iter().for_each(|cost| quarter.costs.keep(cost));
            rows.extend(spendings);
            let is_at_once = chaos.below(2) == 0;
            parts.extend(papers.into_iter().map(|paper| {
                async move {
                    this.dawdle(if is_at_once { SignedDuration::ZERO } else { BUSY_TIME / 2 })
                        .await;
                    this.send(paper).await;
                }
                .boxed()
            }));
        }
        rows.sort_by_key(|row| row.date);
        for title in 0..chaos.below(4) {
            let first = rows[chaos.below(rows.len())].date;
            let (rows, is_undone) = (
                rows.iter().filter(|it| it.date >= first || title == 0).cloned().collect(),
                chaos.below(4) == 0,
            );
            parts.push(
                async move {
                    this.dawdle(BUSY_TIME / 2).await;
                    this.import(rows, title, is_undone).await
                }
                .boxed(),
            );
        }
        parts.extend((0..chaos.below(3)).map(|reviewer| self.decide_at_random(reviewer).boxed()));
        parts.extend((chaos.below(3) == 0).then(|| self.match_at_random().boxed()));
        parts.extend((chaos.below(2) == 0).then(|| {
            async {
                this.dawdle(BUSY_TIME / 2).await;
                this.close().await
            }
            .boxed()
        }));
        join_all(parts).await;
    }

    async fn send(&self, paper: Paper) {
        loop {
            let (office, paper) = (self.office.clone(), paper.clone());
            let printed =
                self.office.process(async move { office.file("bill.pdf", &paper).await }).await;
            let is_done = |it: &Summary| it.outcome.is_some_and(|it| it != Outcome::Failed);
            if printed.and_then(Result::ok).is_some_and(|lines| lines.iter().all(is_done)) {
                return;
            }
            self.dawdle(SignedDuration::from_mins(6)).await;
        }
    }

    async fn import(&self, rows: Vec<Spending>, title: usize, is_undone: bool) {
        let (store, file) = (self.office.ports.store.clone(), as_csv(&rows, title));
        let import = move |it: Arc<Finishing>| {
            let (store, file) = (store.clone(), file.clone());
            async move {
                let (id, _) = it
                    .books
                    .import_statement(
                        &it.actor,
                        &*store,
                        ("bank.csv", file.into()),
                        "main",
                        Answers::default(),
                    )
                    .await?;
                it.finisher.finish(&StreamKey::of::<Import>(&id), || ()).await?;
                Ok(id)
            }
        };
        let id = self.insist(import).await.unwrap();
        if !is_undone {
            return self.diary.quarter.statements.keep(rows);
        }
        self.dawdle(BUSY_TIME / 4).await;
        let undo = move |it: Arc<Finishing>| {
            let id = id.clone();
            async move { it.books.undo_import(&it.actor, &id).await }
        };
        self.insist(undo).await;
    }

    async fn close(&self) {
        let month = Month::of(date(2026, 1, 1));
        let close = move |it: Arc<Finishing>| async move {
            it.books.close(&it.actor, month).await?;
            Ok(it.finisher.finish(&StreamKey::of::<Calendar>(&Calendar::id()), || ()).await?)
        };
        self.insist(close).await.unwrap();
        self.diary.quarter.closed.keep((month, figures_of(&self.office, month)));
    }

    async fn decide_at_random(&self, reviewer: usize) {
        let (chaos, quarter) = (&self.office.chaos, &self.diary.quarter);
        for turn in 0..4 {
            self.dawdle(BUSY_TIME / 4).await;
            let papers: Vec<_> =
                quarter.costs.all().into_iter().flat_map(|cost| cost.papers).collect();
            let paper = &papers[chaos.below(papers.len())];
            let Some(record) = self.office.record(&paper.record()) else { continue };
            let total = record
                .bill
                .total
                .map(|total| total - Decimal::ONE)
                .filter(|it| *it > Decimal::ZERO);
            let verb = record.actions.get(chaos.below(record.actions.len().max(1)));
            let action = match (verb, record.status.matches().next().cloned()) {
                (Some(Verb::Approve), _) => Action::Approve,
                (Some(Verb::Correct), _) => Action::Correct {
                    changes: Box::new(Correction { total, ..Correction::default() }),
                },
                (Some(Verb::Reject), _) => Action::Reject,
                (Some(Verb::Void), _) => Action::Void,
                (Some(Verb::Reopen), _) => Action::Reopen,
                (Some(Verb::SameBill), Some(of)) => Action::SameBill { of },
                (Some(Verb::Replace), Some(earlier)) => Action::Replace { earlier },
                (Some(Verb::Split), _) => {
                    Action::Split { pieces: [1, 2].map(|page| Piece::Pages(vec![page])).into() }
                }
                _ => continue,
            };
            // Another total makes it another cost, as far as anything on the papers shows.
            let is_anyway = action == Action::Approve && record.status.matches().next().is_some();
            if is_anyway || action.verb() == Verb::Correct {
                quarter.filed_anyway.keep(record.id.clone());
            }
            quarter.decided.keep(record.id.clone());
            let id = RequestId::new(format!("{reviewer}/{turn}"));
            let request = DecisionRequest {
                id,
                record: record.id,
                revision: record.revision,
                action,
                reason: None,
            };
            self.dawdle(SignedDuration::from_secs(5)).await;
            let decide = move |it: Arc<Finishing>| {
                let request = request.clone();
                async move { it.decide(&request).await }
            };
            self.insist(decide).await;
        }
    }

    async fn match_at_random(&self) {
        let chaos = &self.office.chaos;
        for _ in 0..3 {
            self.dawdle(BUSY_TIME / 3).await;
            let (books, actor) = self.office.true_books();
            let all = block_on(books.transactions(&actor, &TransactionFilter::default())).unwrap();
            let Some(id) = all.get(chaos.below(all.len().max(1))).map(|it| it.transaction.clone())
            else {
                continue;
            };
            let papers: Vec<_> =
                self.diary.quarter.costs.all().into_iter().flat_map(|cost| cost.papers).collect();
            let (record, unmatches) =
                (papers[chaos.below(papers.len())].record(), chaos.below(3) == 0);
            self.diary.quarter.decided.keep(record.clone());
            let decide = move |it: Arc<Finishing>| {
                let (id, records) = (id.clone(), [record.clone()]);
                async move {
                    match unmatches {
                        true => it.books.unmatch_transaction(&it.actor, &id, &[]).await,
                        false => it.books.match_transaction(&it.actor, &id, &records, false).await,
                    }
                }
            };
            self.insist(decide).await;
        }
    }
}
