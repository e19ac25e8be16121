//! The first pass: transactions that quote their bills' numbers.

use docket_core::typed::Period;
use rust_decimal::Decimal;

use super::names::NameMatch;
use super::numbers::{Numbers, Quote};
use super::{Matcher, PROMPT_DAYS, Proposal, Reason};

/// Of so many quoted bills, every combination is tried. Of more, only all together.
const COMBINED_MAX: usize = 8;
/// With fewer characters, a number needs the supplier's name beside it.
const ALONE_CHARS_MIN: usize = 7;

impl Matcher<'_> {
    pub(super) fn link_quoted(&mut self) {
        let mut numbers = Numbers::default();
        for (at, payable) in self.payables.iter().enumerate() {
            numbers.add(at, &payable.number, payable.date.year());
        }
        for row in 0..self.outlays.len() {
            let mut quoted = Vec::from_iter(
                numbers.in_text(&self.runs[row], |bill| &self.payables[bill].number),
            );
            quoted.retain(|(bill, quote)| {
                let payable = &self.payables[*bill];
                let is_named = self.named[row].contains_key(&payable.supplier);
                let stands_alone =
                    *quote == Quote::Whole && payable.number.len() >= ALONE_CHARS_MIN;
                let is_issued =
                    payable.date <= Period::around(self.outlays[row].date, 0, PROMPT_DAYS).last;
                self.may_pay(row, *bill) && is_issued && (is_named || stands_alone)
            });
            match self.explain_quoted(row, &quoted) {
                Some(proposal) => self.link(row, proposal),
                None => {
                    for (bill, _) in quoted.into_iter().filter(|(_, quote)| *quote > Quote::Short) {
                        self.suggest(row, self.loosely(row, bill, Reason::Number));
                    }
                }
            }
        }
    }

    fn explain_quoted(&self, row: usize, quoted: &[(usize, Quote)]) -> Option<Proposal> {
        let outlay = &self.outlays[row];
        let bills: Vec<_> = quoted.iter().map(|(bill, _)| *bill).collect();
        let is_sum = |bills: &[usize]| {
            let sum: Decimal = bills.iter().map(|bill| self.payables[*bill].open).sum();
            let mut moneys = [Some(outlay.paid), outlay.original].into_iter().flatten();
            moneys.any(|it| {
                it.amount == sum
                    && bills.iter().all(|bill| self.payables[*bill].total.currency == it.currency)
            })
        };
        if !bills.is_empty() && is_sum(&bills) {
            return Some(self.whole(&bills, Reason::Number));
        }
        let picked =
            |mask: usize| bills.iter().enumerate().filter(move |(at, _)| mask >> at & 1 == 1);
        let masks = 1..if bills.len() <= COMBINED_MAX { 1 << bills.len() } else { 0 };
        let sums = masks.map(|mask| picked(mask).map(|(_, bill)| *bill).collect::<Vec<_>>());
        match &sums.filter(|bills| is_sum(bills)).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => return Some(self.whole(only, Reason::Number)),
            _ => return None,
        }

        let best = quoted.iter().map(|(_, quote)| *quote).max()?;
        let [(bill, quote)] =
            quoted.iter().filter(|(_, quote)| *quote == best).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let payable = &self.payables[*bill];
        if self.named[row].get(&payable.supplier) != Some(&NameMatch::Full) {
            return None;
        }
        if self.is_discounted(row, *bill) {
            return Some(self.whole(&[*bill], Reason::Discount));
        }
        if self.is_exchanged(row, *bill) == Some(true) {
            return Some(self.whole(&[*bill], Reason::Exchange));
        }
        let paid = outlay.paid.amount;
        let is_part = outlay.paid.currency == payable.total.currency
            && paid > Decimal::ZERO
            && paid < payable.open;
        (is_part
            && payable.is_on_terms
            && !self.is_round_share_less(row, *bill)
            && *quote > Quote::Short)
            .then(|| Proposal { parts: vec![(*bill, paid)], reason: Reason::PartPayment })
    }
}
