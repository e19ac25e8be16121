//! The guarantees about money: a cost and a transaction count once, and closed figures stay.

use std::collections::{BTreeMap, BTreeSet};

use docket_books::{Filter, TransactionFilter, TransactionStatus, TransactionView};
use docket_core::ids::RecordId;
use docket_core::payment::Proof;
use docket_core::record::{Record, Status};
use docket_core::typed::Month;
use futures::executor::block_on;
use jiff::civil::Date;
use rust_decimal::Decimal;

use crate::office::Office;
use crate::oracle::{Broken, Promise};
use crate::papers::Paper;
use crate::services::Kept;

/// Papers that together stand for one cost.
#[derive(Clone)]
pub struct Cost {
    pub papers: Vec<Paper>,
    pub amount: Decimal,
}

/// A transaction as it truly was.
#[derive(Debug, Clone, PartialEq)]
pub struct Spending {
    pub date: Date,
    pub text: String,
    pub amount: Decimal,
    /// The vendor of the bills that it pays.
    pub vendor: Option<String>,
}

/// What the bookkeeper remembers.
#[derive(Default)]
pub struct Quarter {
    pub costs: Kept<Cost>,
    /// Each statement that stands imported.
    pub statements: Kept<Vec<Spending>>,
    /// Records that a person decided about.
    pub decided: Kept<RecordId>,
    pub filed_anyway: Kept<RecordId>,
    /// The month, and its figures when its close was reported done.
    pub closed: Kept<(Month, Vec<(RecordId, Decimal)>)>,
}

pub fn figures_of(office: &Office, month: Month) -> Vec<(RecordId, Decimal)> {
    let booked = records(office)
        .into_iter()
        .filter(|it| it.status == Status::Filed && Month::of(it.day()) <= month);
    booked.map(|it| (it.id, it.bill.total.unwrap())).collect()
}

/// Read from the heads, past any index.
fn records(office: &Office) -> Vec<Record> {
    let ids = office
        .database
        .heads()
        .into_iter()
        .filter_map(|head| head.key.id::<docket_books::Document>());
    ids.collect::<BTreeSet<_>>().iter().filter_map(|id| office.record(id)).collect()
}

pub fn judge(office: &Office, quarter: &Quarter) -> Broken {
    if quarter.costs.all().is_empty() {
        return Broken::new();
    }
    let (books, actor) = office.true_books();
    let records = block_on(books.search(&actor, &Filter::default())).unwrap();
    let transactions = block_on(books.transactions(&actor, &TransactionFilter::default())).unwrap();
    let mut broken = Broken::new();
    costs_count_once(quarter, &records, &mut broken);
    transactions_count_once(quarter, &transactions, &mut broken);
    links_agree(quarter, &records, &transactions, &mut broken);
    for (month, figures) in quarter.closed.all() {
        let now = figures_of(office, month);
        if now != figures {
            broken.push((
                Promise::ClosedFiguresStay,
                format!("{month} closed as {figures:?}, and is {now:?}"),
            ));
        }
    }
    broken
}

fn costs_count_once(quarter: &Quarter, records: &[Record], broken: &mut Broken) {
    for Cost { papers, amount } in quarter.costs.all() {
        let ids: Vec<_> = papers.iter().map(Paper::record).collect();
        let held: Vec<_> = records.iter().filter(|it| ids.contains(&it.id)).collect();
        let booked: Decimal = held
            .iter()
            .filter(|it| it.status == Status::Filed)
            .filter_map(|it| it.bill.total)
            .sum();
        let states: Vec<_> =
            held.iter().map(|it| (it.bill.describe(), it.status.as_str())).collect();
        let is_among = |kept: &Kept<RecordId>| kept.all().iter().any(|it| ids.contains(it));
        if booked > amount && !is_among(&quarter.filed_anyway) {
            broken.push((
                Promise::CostOnce,
                format!("a cost of {amount} is booked at {booked}: {states:?}"),
            ));
        }
        let waits = held.iter().any(|it| matches!(it.status, Status::Review { .. }));
        let is_unfinished =
            held.iter().any(|it| matches!(it.status, Status::InProgress | Status::Failed { .. }));
        if is_unfinished || booked < amount && !waits && !is_among(&quarter.decided) {
            broken.push((
                Promise::NothingLost,
                format!("a cost of {amount} is booked at {booked}: {states:?}"),
            ));
        }
    }
}

fn transactions_count_once(
    quarter: &Quarter,
    transactions: &[TransactionView],
    broken: &mut Broken,
) {
    fn counted(rows: impl Iterator<Item = (Date, Decimal)>) -> BTreeMap<(Date, Decimal), usize> {
        let mut counts = BTreeMap::new();
        rows.for_each(|row| *counts.entry(row).or_default() += 1);
        counts
    }
    let mut wanted = BTreeMap::new();
    for statement in quarter.statements.all() {
        for (row, count) in counted(statement.iter().map(|it| (it.date, -it.amount))) {
            let most = wanted.entry(row).or_insert(count);
            *most = count.max(*most);
        }
    }
    let found = counted(transactions.iter().map(|it| (it.date, it.amount)));
    if found != wanted {
        broken.push((
            Promise::TransactionOnce,
            format!("the statements show {wanted:?}, and the books {found:?}"),
        ));
    }
}

fn links_agree(
    quarter: &Quarter,
    records: &[Record],
    transactions: &[TransactionView],
    broken: &mut Broken,
) {
    let mut complain = |story: String| broken.push((Promise::TransactionOnce, story));
    let of_bank = transactions
        .iter()
        .flat_map(|it| it.bills.iter().map(|bill| (&it.transaction, &bill.record, bill.settles)));
    let of_bills = records.iter().flat_map(|record| {
        record.payments.iter().filter_map(move |it| match &it.proof {
            Proof::Transaction(id) => Some((id, &record.id, it.settles)),
            _ => None,
        })
    });
    let (of_bank, of_bills) = (BTreeSet::from_iter(of_bank), BTreeSet::from_iter(of_bills));
    if of_bank != of_bills {
        complain(format!(
            "the transactions pay {of_bank:?}, and the bills are paid by {of_bills:?}"
        ));
    }
    for record in records {
        let paid: Decimal = of_bank.iter().filter(|it| *it.1 == record.id).map(|it| it.2).sum();
        if paid > record.bill.total.unwrap_or_default() {
            complain(format!("{} is paid {paid}", record.bill.describe()));
        }
    }
    let truths = quarter.statements.all().concat();
    for transaction in transactions.iter().filter(|it| it.by.is_none()) {
        let vendor = truths
            .iter()
            .find(|it| it.text == transaction.description)
            .and_then(|it| it.vendor.clone());
        let is_owed_it = |record: &Record| {
            // A transfer that quotes a deposit's number waits for that invoice, and pays no other.
            let text = &transaction.description;
            let is_for_it = !text.contains(|c: char| c.is_ascii_digit())
                || record.bill.number.as_ref().is_some_and(|number| text.contains(number));
            record.bill.vendor == vendor
                && is_for_it
                && record.settlement().is_some_and(|it| it.unbanked() == -transaction.amount)
        };
        let is_missed =
            transaction.status == TransactionStatus::Missing && records.iter().any(is_owed_it);
        // A person's match teaches a name, and a person's refusal leaves a transaction open.
        if (transaction.bills.iter().any(|bill| bill.vendor != vendor) || is_missed)
            && quarter.decided.all().is_empty()
        {
            complain(format!("{transaction:?} is for {vendor:?}"));
        }
    }
}
