//! Measures splitting, on stacks that are made of single bills' pages.

use docket_core::reading::{Piece, Reading};
use docket_reader::{Page, Text, rules};

use crate::document::{Document, outcome};

const BILLS_IN_A_STACK: std::ops::RangeInclusive<usize> = 2..=5;

/// The counts are of bills.
#[derive(Debug, Default)]
pub struct Score {
    pub bills: usize,
    pub split_whole: usize,
    pub offered_whole: usize,
    /// Split unaided into a piece that is not exactly this bill's pages.
    pub split_wrongly: usize,
    /// The stacks of which something was filed that is not exactly one bill.
    pub filed_wrongly: Vec<String>,
}

/// Shuffles the bills into stacks, once for each round.
pub fn measure(bills: &[&Document], rounds: u64) -> Score {
    let mut score = Score::default();
    for seed in 0..rounds {
        let (mut random, mut left) = (fastrand::Rng::with_seed(seed), bills.to_vec());
        random.shuffle(&mut left);
        while !left.is_empty() {
            let size = random.usize(BILLS_IN_A_STACK).min(left.len());
            let mut stack = left.split_off(left.len() - size);
            // Samples repeat one bill in several layouts, and two copies are not two bills.
            stack.sort_by_key(|it| (it.label.total, it.label.date));
            stack.dedup_by_key(|it| (it.label.total, it.label.date));
            random.shuffle(&mut stack);
            if stack.len() > 1 {
                add(&mut score, &stack);
            }
        }
    }
    score
}

fn add(score: &mut Score, stack: &[&Document]) {
    let read = |pages: Vec<Page>| -> Reading {
        rules::read(&Text { pages, pages_unread: 0 }, stack[0].context())
    };
    let (mut pages, mut bills) = (Vec::new(), Vec::new());
    for bill in stack {
        let start = pages.len() as u16;
        pages.extend(bill.text.pages.iter().cloned());
        bills.push(Piece::Pages((start + 1..=pages.len() as u16).collect()));
    }
    let reading = read(pages.clone());
    let whole = bills.iter().filter(|bill| reading.pieces.contains(bill)).count();
    score.bills += bills.len();
    let is_filed_wrongly = if reading.splits_surely {
        score.split_whole += whole;
        score.split_wrongly += bills.len() - whole;
        reading.pieces.iter().filter(|piece| !bills.contains(piece)).any(|piece| {
            let Piece::Pages(numbers) = piece else { return true };
            let own = numbers.iter().map(|number| pages[usize::from(*number) - 1].clone());
            outcome(&read(own.collect())) == "filed"
        })
    } else {
        score.offered_whole += whole;
        outcome(&reading) == "filed"
    };
    let files = || stack.iter().map(|it| it.label.file.as_str()).collect::<Vec<_>>().join(" + ");
    score.filed_wrongly.extend(is_filed_wrongly.then(files));
}
