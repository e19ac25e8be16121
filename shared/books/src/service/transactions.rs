//! Looking at the bank's transactions.

use docket_core::decision::{Cause, Denial};
use docket_core::ids::TransactionId;
use docket_core::journal::Query;
use docket_core::money::Currency;
use docket_core::text::one_line;
use docket_core::typed::{Mistyped, Period};
use docket_core::upload::Person;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::Serialize;

use super::statements::account_name;
use super::{Actor, Books, Error};
use crate::bank::accounts::{Bank, rule_words};
use crate::bank::transaction::{Allotment, Explanation, StatementLine, Transaction};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TransactionStatus {
    Matched,
    Suggested,
    /// It needs a document.
    Missing,
    NoDocument,
}

impl TransactionStatus {
    /// Spending that no document is linked to.
    pub const UNEXPLAINED: [Self; 2] = [Self::Suggested, Self::Missing];

    pub fn name(self) -> &'static str {
        match self {
            Self::Matched => "matched",
            Self::Suggested => "suggested",
            Self::Missing => "missing",
            Self::NoDocument => "not needed",
        }
    }
}

impl std::str::FromStr for TransactionStatus {
    type Err = Mistyped;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut all = [Self::Matched, Self::Suggested, Self::Missing, Self::NoDocument].into_iter();
        let advice = || Mistyped("Use matched, suggested, missing or no_document.".into());
        let is_typed = |name| rule_words(name) == rule_words(text);
        let by_json_name = is_typed("no_document").then_some(Self::NoDocument);
        all.find(|it| is_typed(it.name())).or(by_json_name).ok_or_else(advice)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct TransactionView {
    pub transaction: TransactionId,
    pub account: String,
    pub row: usize,
    pub date: Date,
    pub amount: Decimal,
    pub currency: Currency,
    pub description: String,
    pub status: TransactionStatus,
    pub bills: Vec<Allotment>,
    /// The bills of the likeliest explanation.
    pub suggested: Vec<Allotment>,
    /// Every explanation that it may have.
    pub alternatives: Vec<Explanation>,
    /// Why it was linked, or why it needs no document.
    pub reason: Option<String>,
    /// Null where Docket did that unaided.
    pub by: Option<String>,
}

/// The default matches every transaction.
#[derive(Debug, Clone, Default)]
pub struct TransactionFilter {
    pub account: Option<String>,
    pub period: Option<Period>,
    pub statuses: Vec<TransactionStatus>,
}

impl TransactionView {
    pub(super) fn of(id: TransactionId, facts: &Transaction) -> Option<Self> {
        let StatementLine { account, row, date, amount, currency, description, .. } =
            facts.live()?.clone();
        let (link, dismissal) = (facts.standing_links().next(), facts.dismissal.as_ref());
        let status = match link {
            Some(_) if !facts.is_open() => TransactionStatus::Matched,
            None if !facts.suggested.is_empty() => TransactionStatus::Suggested,
            _ if facts.is_open() && amount < Decimal::ZERO => TransactionStatus::Missing,
            _ => TransactionStatus::NoDocument,
        };
        Some(Self {
            transaction: id,
            bills: facts.standing_links().map(|it| it.allotment.clone()).collect(),
            suggested: facts.suggested.first().map(|it| it.bills.clone()).unwrap_or_default(),
            alternatives: facts.suggested.clone(),
            reason: link
                .map(|it| it.reason.words().to_owned())
                .or(dismissal.map(|it| it.reason.clone())),
            by: link
                .and_then(|it| it.by.as_ref())
                .or(dismissal.map(|it| &it.by))
                .map(ToString::to_string),
            account,
            row,
            date,
            amount,
            currency,
            description,
            status,
        })
    }
}

pub(super) fn no_transaction(id: &TransactionId) -> Denial {
    Cause::Unknown.because(format!("There is no transaction {}.", one_line(id.as_str(), 40)))
}

impl Books {
    /// By date. A card's holder sees that card's, and anyone else who is no reviewer none.
    pub async fn transactions(
        &self,
        actor: &Actor,
        filter: &TransactionFilter,
    ) -> Result<Vec<TransactionView>, Error> {
        let account = filter.account.as_deref().map(account_name).transpose()?;
        let accounts = Bank::load(self.journal()).await?.accounts;
        let is_theirs = |name: &String| {
            let holder = accounts.get(name).and_then(|it| it.holder.as_ref());
            actor.sees_all() || holder.is_some_and(|it| actor.person().is(&Person::slack(it)))
        };
        let only_open = !filter.statuses.is_empty()
            && filter.statuses.iter().all(|it| TransactionStatus::UNEXPLAINED.contains(it));
        let mut found = Vec::new();
        if only_open {
            let open = self.open_transactions(filter.period.unwrap_or(Period::ALL)).await?;
            found.extend(open.into_iter().map(|(id, state, _)| (id, state)));
        } else {
            let months = filter
                .period
                .map(|it| it.months().into_iter().map(Transaction::in_month).collect());
            for query in months.unwrap_or_else(|| vec![Query::all::<Transaction>()]) {
                found.extend(self.journal().list_all::<Transaction>(query).await?);
            }
        }
        let mut views: Vec<_> =
            found.into_iter().filter_map(|(id, it)| TransactionView::of(id, &it.facts)).collect();
        views.retain(|it| {
            is_theirs(&it.account)
                && account.as_ref().is_none_or(|account| *account == it.account)
                && filter.period.is_none_or(|period| period.contains(it.date))
                && (filter.statuses.is_empty() || filter.statuses.contains(&it.status))
        });
        for view in views.iter_mut().filter(|_| !actor.sees_all()) {
            (view.bills, view.suggested, view.alternatives) = Default::default();
        }
        views.sort_by(|a, b| (a.date, &a.account, a.row).cmp(&(b.date, &b.account, b.row)));
        Ok(views)
    }

    pub async fn transaction(
        &self,
        actor: &Actor,
        id: &TransactionId,
    ) -> Result<TransactionView, Error> {
        actor.ensure_sees_all()?;
        let facts = self.journal().load::<Transaction>(id).await?.facts;
        Ok(TransactionView::of(id.clone(), &facts).ok_or_else(|| no_transaction(id))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_is_typed_as_it_is_shown_or_as_json_gives_it() {
        for text in ["not needed", "no_document", "No-Document"] {
            assert_eq!(text.parse().ok(), Some(TransactionStatus::NoDocument), "{text}");
        }
    }
}
