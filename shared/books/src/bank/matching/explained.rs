//! The last passes: amounts that an exchange rate, a tip, a discount or a sum explains, and then
//! what can only be suggested.

use std::collections::{BTreeMap, HashMap};

use docket_core::money::Money;
use docket_core::typed::Period;
use rust_decimal::{Decimal, dec};

use super::names::{NameMatch, mentions};
use super::{Matcher, Proposal, Reason};

/// A bank's margin, and the rate's drift over some days.
const EXCHANGE_TOLERANCE: Decimal = dec!(0.06);
const TIP_SHARE_MAX: Decimal = dec!(0.25);
const TIP_DAYS: i32 = 7;
const DISCOUNT_PERCENTS: [Decimal; 7] =
    [dec!(1), dec!(1.5), dec!(2), dec!(2.5), dec!(3), dec!(4), dec!(5)];
const DISCOUNT_DAYS: i32 = 21;
/// Among more open bills than this, some sum would fit by chance.
const SUMMED_AMONG_MAX: usize = 24;
const SUMMED_MAX: usize = 4;
const AMOUNT_ALONE_DAYS: i32 = 7;

impl Matcher<'_> {
    pub(super) fn link_explained(&mut self) {
        self.link_unrivalled(|matcher, row, bills| {
            let reason = |bill: usize| {
                let payable = &matcher.payables[bill];
                let is_prompt = payable.likely().contains(matcher.outlays[row].date);
                match () {
                    () if is_prompt && matcher.is_exchanged(row, bill) == Some(true) => {
                        Some(Reason::Exchange)
                    }
                    () if payable.is_tipped && matcher.is_tip(row, bill) => Some(Reason::Tip),
                    () => matcher.is_discounted(row, bill).then_some(Reason::Discount),
                }
            };
            bills.iter().filter_map(|bill| Some(matcher.whole(&[*bill], reason(*bill)?))).collect()
        });
        self.link_unrivalled(Self::sums);
    }

    /// Links each row that has one explanation, unless another row wants one of its bills too.
    fn link_unrivalled(&mut self, explain: impl Fn(&Self, usize, &[usize]) -> Vec<Proposal>) {
        let (mut explained, mut wanted) = (Vec::new(), HashMap::<usize, usize>::new());

        for row in self.unlinked() {
            let mut bills = self.of_named(row, NameMatch::Full);
            bills.retain(|bill| !self.is_for_another(row, *bill));
            let proposals = explain(self, row, &bills);
            proposals
                .iter()
                .flat_map(|it| &it.parts)
                .for_each(|(bill, _)| *wanted.entry(*bill).or_default() += 1);
            explained.push((row, proposals));
        }
        for (row, proposals) in explained {
            // An earlier pass may have found a likelier bill, which only lacks proof.
            let is_open = |it: &Proposal| {
                it.parts.iter().all(|(bill, _)| !self.payables[*bill].open.is_zero())
            };
            let has_rival = self.verdicts[row]
                .suggestions
                .iter()
                .any(|it| is_open(it) && proposals.iter().all(|own| own.parts != it.parts));
            match &proposals[..] {
                [only] if !has_rival && only.parts.iter().all(|(bill, _)| wanted[bill] == 1) => {
                    self.link(row, only.clone())
                }
                _ => proposals.into_iter().for_each(|it| self.suggest(row, it)),
            }
        }
    }

    /// `None` in the same currency, or with no rate.
    pub(super) fn is_exchanged(&self, row: usize, bill: usize) -> Option<bool> {
        let (outlay, payable) = (&self.outlays[row], &self.payables[bill]);
        let from = Some(payable.total.currency).filter(|it| *it != outlay.paid.currency)?;
        if let Some(original) = outlay.original.filter(|it| it.currency == from) {
            return Some(original.amount == payable.open);
        }
        let expected = payable
            .open
            .checked_mul(self.rates.between(from, outlay.paid.currency, outlay.date)?.0)?;
        Some((outlay.paid.amount - expected).abs() <= expected.abs() * EXCHANGE_TOLERANCE)
    }

    fn is_tip(&self, row: usize, bill: usize) -> bool {
        let (outlay, payable) = (&self.outlays[row], &self.payables[bill]);
        let tip = outlay.paid.amount - payable.open;
        outlay.paid.currency == payable.total.currency
            && Period::around(payable.date, 0, TIP_DAYS).contains(outlay.date)
            && tip > Decimal::ZERO
            && tip <= payable.open * TIP_SHARE_MAX
    }

    /// A round share less may also be a retention or a credit, so one side must speak of a discount.
    pub(super) fn is_discounted(&self, row: usize, bill: usize) -> bool {
        self.is_round_share_less(row, bill)
            && (self.payables[bill].offers_discount
                || mentions(&self.outlays[row].text, "discount"))
    }

    pub(super) fn is_round_share_less(&self, row: usize, bill: usize) -> bool {
        let (outlay, payable) = (&self.outlays[row], &self.payables[bill]);
        let less =
            |percent| Money::new(payable.open * percent / dec!(100), payable.total.currency).amount;
        let is_less =
            |percent| (payable.open - less(percent) - outlay.paid.amount).abs() <= dec!(0.01);
        payable.is_on_terms
            && payable.open == payable.total.amount
            && outlay.paid.currency == payable.total.currency
            && Period::around(payable.date, 0, DISCOUNT_DAYS).contains(outlay.date)
            && DISCOUNT_PERCENTS.into_iter().any(is_less)
    }

    /// Each set of a few of the bills that adds up to the row.
    fn sums(&self, row: usize, bills: &[usize]) -> Vec<Proposal> {
        let paid = self.outlays[row].paid;
        let is_summed = |bill: &usize| {
            let payable = &self.payables[*bill];
            payable.total.currency == paid.currency
                && (payable.is_on_terms || payable.open < Decimal::ZERO)
        };
        let bills: Vec<_> = bills.iter().copied().filter(is_summed).collect();
        let (mut sets, mut found) = (vec![(Vec::new(), 0, Decimal::ZERO)], Vec::new());
        while let Some((set, from, sum)) = sets.pop().filter(|_| bills.len() <= SUMMED_AMONG_MAX) {
            if set.len() > 1 && sum == paid.amount {
                found.push(self.whole(&set, Reason::SeveralBills));
            }
            for at in (from..bills.len()).filter(|_| set.len() < SUMMED_MAX) {
                sets.push((
                    [&set[..], &[bills[at]]].concat(),
                    at + 1,
                    sum + self.payables[bills[at]].open,
                ));
            }
        }
        found
    }

    /// The whole bill or, if the row is for less, that part of it.
    pub(super) fn loosely(&self, row: usize, bill: usize, reason: Reason) -> Proposal {
        let (paid, payable) = (self.outlays[row].paid, &self.payables[bill]);
        let rate =
            self.rates.between(paid.currency, payable.total.currency, self.outlays[row].date);
        let converted = rate
            .map(|(rate, _)| Money::new(paid.amount.saturating_mul(rate), payable.total.currency));
        let paid = converted.filter(|_| paid.currency != payable.total.currency).unwrap_or(paid);
        let is_less = paid.currency == payable.total.currency
            && paid.amount > Decimal::ZERO
            && paid.amount < payable.open;
        Proposal { parts: vec![(bill, if is_less { paid.amount } else { payable.open })], reason }
    }

    pub(super) fn suggest_the_rest(&mut self) {
        let mut by_amount = BTreeMap::<_, Vec<usize>>::new();
        for (at, payable) in self.payables.iter().enumerate() {
            by_amount.entry((payable.total.currency, payable.open)).or_default().push(at);
        }
        for row in self.unlinked() {
            let outlay = &self.outlays[row];
            let mut proposals = Vec::new();
            for bill in self.of_named(row, NameMatch::Partial).into_iter().rev() {
                let payable = &self.payables[bill];
                let is_foreign = payable.total.currency != outlay.paid.currency;
                let is_same_way =
                    payable.open.is_sign_negative() == outlay.paid.amount.is_sign_negative();
                let reason = match () {
                    () if !is_foreign && payable.open == outlay.paid.amount => {
                        Reason::SupplierAndAmount
                    }
                    () if self.is_round_share_less(row, bill) => Reason::Discount,
                    () if self.is_tip(row, bill) => Reason::Tip,
                    () if is_foreign
                        && is_same_way
                        && payable.likely().contains(outlay.date)
                        && self.is_exchanged(row, bill) != Some(false) =>
                    {
                        Reason::Supplier
                    }
                    () => continue,
                };
                proposals.push(self.whole(&[bill], reason));
            }
            let equal = by_amount
                .get(&(outlay.paid.currency, outlay.paid.amount))
                .map_or(&[][..], Vec::as_slice);
            let days = Period::around(outlay.date, AMOUNT_ALONE_DAYS, AMOUNT_ALONE_DAYS);
            let is_near = |bill: &&usize| {
                days.contains(self.payables[**bill].date) && self.may_pay(row, **bill)
            };
            proposals.extend(
                self.around(row, equal)
                    .iter()
                    .filter(is_near)
                    .map(|bill| self.whole(&[*bill], Reason::Amount)),
            );
            proposals.into_iter().for_each(|proposal| self.suggest(row, proposal));
        }
    }
}
