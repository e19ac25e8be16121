//! The second pass: the supplier and the exact amount.

use std::collections::{BTreeMap, BTreeSet};

use docket_core::money::Currency;
use rust_decimal::Decimal;

use super::names::NameMatch;
use super::{Matcher, Proposal, Reason};

/// A supplier and a sum.
type SupplierSum = (usize, Currency, Decimal);
/// Each row, with the bills that it could be for.
type Choices = Vec<(usize, Vec<usize>)>;

impl Matcher<'_> {
    pub(super) fn link_equal(&mut self) {
        let mut bills = BTreeMap::<SupplierSum, Vec<usize>>::new();
        for (at, payable) in self.payables.iter().enumerate() {
            let amounts = payable.expected.iter().map(|(amount, _)| *amount).chain([payable.open]);
            for amount in
                amounts.filter(|it| it.abs() <= payable.open.abs()).collect::<BTreeSet<_>>()
            {
                bills
                    .entry((payable.supplier, payable.total.currency, amount))
                    .or_default()
                    .push(at);
            }
        }
        let mut rows = BTreeMap::<SupplierSum, Vec<usize>>::new();
        for row in self.unlinked() {
            let outlay = &self.outlays[row];
            let suppliers =
                self.named[row].iter().filter(|(_, naming)| **naming == NameMatch::Full);
            let moneys = |supplier: usize| {
                outlay
                    .original
                    .into_iter()
                    .chain([outlay.paid])
                    .map(move |it| (supplier, it.currency, it.amount))
            };
            let groups = suppliers
                .flat_map(|(supplier, _)| moneys(*supplier))
                .filter(|it| bills.contains_key(it));
            // With two suppliers that fit, each is the other's rival.
            if let [group] = groups.collect::<Vec<_>>()[..] {
                rows.entry(group).or_default().push(row);
            }
        }
        for (group, rows) in rows {
            self.link_group(&rows, &bills[&group], group.2);
        }
    }

    fn link_group(&mut self, rows: &[usize], bills: &[usize], amount: Decimal) {
        let proposal =
            |bill| Proposal { parts: vec![(bill, amount)], reason: Reason::SupplierAndAmount };
        let possible = self.choices(rows, bills, amount, true);
        let mut pairs =
            pair_off(&self.choices(rows, bills, amount, false), |row| self.outlays[row].date);
        // An older bill that no other payment explains is a rival to the nearest.
        let paired: BTreeSet<_> = pairs.iter().map(|(_, bill)| *bill).collect();
        let rivalled =
            possible.iter().filter(|(_, bills)| bills.iter().any(|bill| !paired.contains(bill)));
        let rivalled: BTreeSet<_> = rivalled.map(|(row, _)| *row).collect();
        pairs.retain(|(row, _)| !rivalled.contains(row));
        pairs.into_iter().for_each(|(row, bill)| self.link(row, proposal(bill)));

        let possible = self.choices(rows, bills, amount, true);
        for (row, bill) in pair_off(&possible, |row| self.outlays[row].date) {
            self.link(row, proposal(bill));
        }
        for (row, bills) in possible {
            bills.into_iter().rev().for_each(|bill| self.suggest(row, proposal(bill)));
        }
    }

    fn choices(&self, rows: &[usize], bills: &[usize], amount: Decimal, is_wide: bool) -> Choices {
        let fits = |row: usize, bill: usize| {
            let (payable, day) = (&self.payables[bill], self.outlays[row].date);
            let likely = payable
                .expected
                .iter()
                .find(|it| it.0 == amount)
                .map_or(payable.likely(), |it| it.1);
            (likely.contains(day) || is_wide && payable.possible.contains(day))
                && amount.abs() <= payable.open.abs()
                && self.may_pay(row, bill)
                && !self.is_for_another(row, bill)
        };
        let open = rows.iter().copied().filter(|row| self.verdicts[*row].link.is_none());
        let choices = open.map(|row| {
            (row, self.around(row, bills).iter().copied().filter(|it| fits(row, *it)).collect())
        });
        choices.filter(|(_, bills): &(_, Vec<_>)| !bills.is_empty()).collect()
    }
}

/// Pairs in order of date wherever a run of rows has just as many bills. Then every one of those is
/// paid, whichever row paid it. Rows of one day are as good as one another, so they may be more.
fn pair_off<T: PartialEq>(choices: &Choices, day_of: impl Fn(usize) -> T) -> Vec<(usize, usize)> {
    let (mut pairs, mut start) = (Vec::new(), 0);
    // The earliest bill that any later row could be for.
    let mut wanted = vec![usize::MAX; choices.len() + 1];
    for at in (0..choices.len()).rev() {
        wanted[at] = wanted[at + 1].min(choices[at].1[0]);
    }
    let mut bills = BTreeSet::<usize>::new();
    for (at, (_, own)) in choices.iter().enumerate() {
        bills.extend(own);
        if bills.last().is_some_and(|last| *last >= wanted[at + 1]) {
            continue;
        }
        let run = &choices[start..=at];
        let is_one_day = day_of(run[0].0) == day_of(run[run.len() - 1].0);
        let is_even = run.len() == bills.len() || is_one_day && run.len() > bills.len();
        if is_even && run.iter().zip(&bills).all(|((_, own), bill)| own.contains(bill)) {
            pairs.extend(run.iter().zip(&bills).map(|((row, _), bill)| (*row, *bill)));
        }
        (start, bills) = (at + 1, BTreeSet::new());
    }
    pairs
}
