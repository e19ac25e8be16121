//! Which transactions pay which bills. It is pure, and works in passes over everything that is open,
//! so the order of arrival does not matter.
//!
//! A link needs the supplier or the number, an amount that is explained, and no rival. Anything less
//! is a suggestion.

mod equal;
mod explained;
pub(crate) mod names;
mod numbers;
mod payable;
mod quoted;

use std::collections::{BTreeMap, BTreeSet};

use docket_core::ids::RecordId;
use docket_core::money::Money;
use docket_core::record::Record;
use docket_core::typed::Period;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use self::names::{NameMatch, Names};
use self::numbers::NumberParts;
pub use self::payable::LATE_DAYS;
use self::payable::PROMPT_DAYS;
use self::payable::Payable;
use crate::rates::Rates;

const SUGGESTIONS_MAX: usize = 3;

/// A transaction that pays nothing yet.
pub struct Outlay {
    pub date: Date,
    /// Money out is positive, as on a bill.
    pub paid: Money,
    /// What was charged in another currency.
    pub original: Option<Money>,
    pub text: String,
    /// The bills that a person has said it does not pay.
    pub refused: BTreeSet<RecordId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Number,
    SupplierAndAmount,
    Tip,
    Exchange,
    Discount,
    PartPayment,
    SeveralBills,
    Supplier,
    Amount,
    Person,
}

impl Reason {
    pub fn words(self) -> &'static str {
        match self {
            Self::Number => "quotes the number",
            Self::SupplierAndAmount => "same supplier and amount",
            Self::Tip => "with a tip",
            Self::Exchange => "at the day's exchange rate",
            Self::Discount => "less a discount",
            Self::PartPayment => "part payment",
            Self::SeveralBills => "several bills at once",
            Self::Supplier => "same supplier",
            Self::Amount => "same amount",
            Self::Person => "matched by hand",
        }
    }
}

/// One way in which a transaction could be explained: how much of which bills it settles.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Proposal {
    pub parts: Vec<(usize, Decimal)>,
    pub reason: Reason,
}

#[derive(Debug, Clone, Default)]
pub struct MatchVerdict {
    pub link: Option<Proposal>,
    pub suggestions: Vec<Proposal>,
}

struct Matcher<'a> {
    outlays: &'a [Outlay],
    /// By date.
    payables: Vec<Payable>,
    by_supplier: Vec<Vec<usize>>,
    rates: &'a Rates,
    named: Vec<BTreeMap<usize, NameMatch>>,
    runs: Vec<NumberParts>,
    verdicts: Vec<MatchVerdict>,
}

/// A verdict for each of the `outlays`, which are in order of date. Its parts index `bills`.
/// `bank_names` gives what statements call a bill's supplier.
pub fn propose(
    outlays: &[Outlay],
    bills: &[Record],
    bank_names: impl Fn(&Record) -> Vec<String>,
    rates: &Rates,
) -> Vec<MatchVerdict> {
    let (mut suppliers, mut names, mut payables) =
        (BTreeMap::new(), Vec::<BTreeSet<String>>::new(), Vec::new());
    for (at, record) in bills.iter().enumerate() {
        let next = suppliers.len();
        let supplier = *suppliers.entry(record.supplier.as_ref().map(|it| &it.id)).or_insert(next);
        names.resize(suppliers.len(), BTreeSet::new());
        let own = [
            record.bill.vendor.as_deref(),
            record.bill.trading_name.as_deref(),
            record.supplier_name(),
        ];
        names[supplier]
            .extend(own.into_iter().flatten().map(str::to_owned).chain(bank_names(record)));
        payables.extend(Payable::of(record, supplier).map(|payable| (at, payable)));
    }
    payables
        .sort_by(|(_, one), (_, other)| (one.date, &one.record).cmp(&(other.date, &other.record)));
    let (places, payables): (Vec<_>, Vec<_>) = payables.into_iter().unzip();
    let mut by_supplier = vec![Vec::new(); names.len()];
    payables.iter().enumerate().for_each(|(at, payable)| by_supplier[payable.supplier].push(at));

    let names = Names::new(&names);
    let mut matcher = Matcher {
        named: outlays.iter().map(|it| names.in_text(&it.text)).collect(),
        runs: outlays.iter().map(|it| NumberParts::of(&it.text)).collect(),
        verdicts: vec![MatchVerdict::default(); outlays.len()],
        outlays,
        payables,
        by_supplier,
        rates,
    };
    matcher.link_quoted();
    matcher.link_equal();
    matcher.link_explained();
    matcher.suggest_the_rest();

    let Matcher { mut verdicts, payables, .. } = matcher;
    for MatchVerdict { link, suggestions } in &mut verdicts {
        let is_open = |it: &Proposal| {
            it.parts.iter().all(|(at, settles)| settles.abs() <= payables[*at].open.abs())
        };
        suggestions.retain(|it| link.is_none() && is_open(it));
        suggestions.truncate(SUGGESTIONS_MAX);
        let parts = link.iter_mut().chain(suggestions).flat_map(|it| &mut it.parts);
        parts.for_each(|(at, _)| *at = places[*at]);
    }
    verdicts
}

impl Matcher<'_> {
    fn unlinked(&self) -> Vec<usize> {
        (0..self.outlays.len()).filter(|row| self.verdicts[*row].link.is_none()).collect()
    }

    /// Whether the bill is open, and no person has refused it for this row.
    fn may_pay(&self, row: usize, bill: usize) -> bool {
        let (outlay, payable) = (&self.outlays[row], &self.payables[bill]);
        !payable.open.is_zero() && !outlay.refused.contains(&payable.record)
    }

    /// A transfer that quotes another of the supplier's numbers is for another bill.
    fn is_for_another(&self, row: usize, bill: usize) -> bool {
        let payable = &self.payables[bill];
        payable.is_on_terms && self.runs[row].has_other_like(&payable.number)
    }

    /// The part of `bills`, which are by date, that a payment on this row's day could be for.
    fn around<'a>(&self, row: usize, bills: &'a [usize]) -> &'a [usize] {
        let days = Period::around(self.outlays[row].date, LATE_DAYS, LATE_DAYS);
        let start = bills.partition_point(|it| self.payables[*it].date < days.first);
        &bills[start..bills.partition_point(|it| self.payables[*it].date <= days.last)]
    }

    /// The open bills of the suppliers that the row names at least so well.
    fn of_named(&self, row: usize, least: NameMatch) -> Vec<usize> {
        let suppliers = self.named[row].iter().filter(|(_, naming)| **naming >= least);
        let bills =
            suppliers.flat_map(|(supplier, _)| self.around(row, &self.by_supplier[*supplier]));
        let is_possible =
            |bill: &usize| self.payables[*bill].possible.contains(self.outlays[row].date);
        bills.copied().filter(|bill| self.may_pay(row, *bill) && is_possible(bill)).collect()
    }

    fn link(&mut self, row: usize, proposal: Proposal) {
        let fits =
            |(bill, settles): &(usize, Decimal)| settles.abs() <= self.payables[*bill].open.abs();
        if self.verdicts[row].link.is_none() && proposal.parts.iter().all(fits) {
            proposal.parts.iter().for_each(|(bill, settles)| self.payables[*bill].open -= settles);
            self.verdicts[row].link = Some(proposal);
        }
    }

    fn suggest(&mut self, row: usize, proposal: Proposal) {
        let suggestions = &mut self.verdicts[row].suggestions;
        if suggestions.len() < 4 * SUGGESTIONS_MAX
            && suggestions.iter().all(|it| it.parts != proposal.parts)
        {
            suggestions.push(proposal);
        }
    }

    fn whole(&self, bills: &[usize], reason: Reason) -> Proposal {
        Proposal {
            parts: bills.iter().map(|bill| (*bill, self.payables[*bill].open)).collect(),
            reason,
        }
    }
}
