//! Random sequences of uploads and decisions, against the model.

use std::collections::BTreeSet;
use std::io::{Cursor, Read};

use docket_core::decision::{Action, Verb};
use docket_core::ids::RecordId;
use docket_core::typed::Month;
use docket_export::Pack;
use docket_simulation::ledger::totals_in;
use docket_simulation::office::Setup;
use docket_simulation::papers::Paper;
use jiff::civil::date;
use rust_decimal::Decimal;

use crate::model::{Bill, Model, Move};
use crate::story::{Story, number, total};

const NUMBERS: [&str; 3] = ["1001", "2468", "7730"];
const ACCOUNTS: [Option<&str>; 4] = [None, Some("DE-1"), Some("DE-1"), Some("DE-2")];

/// A record shows at most five matches.
const BILLS_MAX: usize = 5;

#[test]
fn the_ledgers_totals_export_and_verify_agree_with_the_model_after_every_step() {
    let seeds = std::env::var("SEQUENCES").map_or(8, |count| count.parse().unwrap());
    (0..seeds).for_each(play);
}

fn play(seed: u64) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let story =
        Story::with(Setup { seed, has_ledger: true, has_events: false, ..Setup::default() });
    let (mut model, mut papers, mut steps) = (Model::default(), Vec::<Paper>::new(), Vec::new());
    for _ in 0..20 {
        let (some_number, cents) =
            (NUMBERS[rng.usize(..3).min(rng.usize(..3))], rng.i64(1..4) * 1050);
        if papers.len() < 2 || papers.len() < BILLS_MAX && rng.u8(..3) == 0 {
            let bill = Bill::new(some_number, cents, ACCOUNTS[rng.usize(..4)], rng.u8(..4) == 0);
            steps.push(format!("upload {bill:?}"));
            papers.push(paper_of(&bill, papers.len()));
            story.upload(&papers[papers.len() - 1]);
            model.upload(bill);
        } else {
            let (it, any) = (rng.usize(..papers.len()), rng.usize(..papers.len()));
            let other = rng.choice(model.bills[it].matches()).unwrap_or(any);
            let choices = [
                (Move::Approve, Action::Approve),
                (Move::SetTotal(cents), total(&Decimal::new(cents, 2).to_string())),
                (Move::SetNumber(some_number), number(some_number)),
                (Move::Reject, Action::Reject),
                (Move::Void, Action::Void),
                (Move::Reopen, Action::Reopen),
                (Move::SameBill(other), Action::SameBill { of: papers[other].record() }),
                (Move::Replace(other), Action::Replace { earlier: papers[other].record() }),
            ];
            let (verbs, is_careless) = (model.bills[it].verbs(), rng.u8(..8) == 0);
            let offered =
                choices.into_iter().filter(|(_, it)| is_careless || verbs.contains(&it.verb()));
            let (change, action) = rng.choice(Vec::from_iter(offered)).unwrap();
            steps.push(format!("{it}: {change:?}"));
            let answer = story.send(&story.request(&papers[it], action));
            assert_eq!(
                answer.is_ok(),
                model.decide(it, change),
                "seed {seed}: {answer:?} {steps:#?}"
            );
        }
        compare(&story, &model, &papers, &format!("seed {seed}: {steps:#?}"));
    }
}

fn paper_of(bill: &Bill, scan: usize) -> Paper {
    let paper = Paper::invoice("Acme Gas", bill.number, &Decimal::new(bill.cents, 2).to_string())
        .with(|read| read.iban = bill.account.map(str::to_owned));
    let paper = Paper { scan: scan as u32, ..paper };
    if bill.has_doubtful_total { paper.doubtful() } else { paper }
}

fn compare(story: &Story, model: &Model, papers: &[Paper], steps: &str) {
    for (bill, paper) in model.bills.iter().zip(papers) {
        let mut record = story.record(paper);
        record.actions.retain(|verb| !matches!(verb, Verb::Split | Verb::Join));
        let matches: BTreeSet<_> =
            bill.matches().into_iter().map(|at| papers[at].record()).collect();
        assert_eq!(
            (record.status.as_str(), record.status.matches().cloned().collect(), &record.actions),
            (bill.status(), matches, &bill.verbs()),
            "{record:?} {steps}"
        );
    }
    let booked = model.bills.iter().zip(papers).filter(|(bill, _)| bill.is_booked());
    let rows = sorted(
        booked.clone().map(|(bill, it)| (it.record(), Decimal::new(bill.cents, 2))).collect(),
    );
    let cents: i64 = booked.map(|(bill, _)| bill.cents).sum();
    assert_eq!(sorted(story.office.outside.ledger.as_ref().unwrap().totals()), rows, "{steps}");
    assert_eq!(sorted(exported(story)), rows, "{steps}");
    assert_eq!((story.booked_cents(), story.totalled_cents()), (cents, cents), "{steps}");
    let report = story.verify(false);
    assert!(report.is_sound(), "{report:?} {steps}");
}

fn sorted(mut rows: Vec<(RecordId, Decimal)>) -> Vec<(RecordId, Decimal)> {
    rows.sort();
    rows
}

fn exported(story: &Story) -> Vec<(RecordId, Decimal)> {
    let ((books, actor), mut zip) = (story.office.true_books(), Cursor::new(Vec::new()));
    let (store, month) = (story.office.outside.store.as_ref(), Month::of(date(2026, 3, 1)));
    let pack = Pack { books: &books, actor: &actor, store, period: month.into() };
    futures::executor::block_on(pack.write(&mut zip)).unwrap();
    let mut ledger = Vec::new();
    zip::ZipArchive::new(zip)
        .unwrap()
        .by_name("ledger.csv")
        .unwrap()
        .read_to_end(&mut ledger)
        .unwrap();
    totals_in(&ledger)
}
