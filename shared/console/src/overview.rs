//! What waits, what was spent, what is due and what failed.

use std::collections::BTreeMap;

use docket_books::{Filter, Owed, Totals, TransactionFilter, TransactionStatus, Waiting};
use docket_core::money::{Currency, Money};
use docket_core::record::{Record, Status};
use docket_core::typed::{Month, Period};
use jiff::ToSpan;
use maud::{Markup, html};
use rust_decimal::Decimal;

use crate::charts::{self, Bar};
use crate::due;
use crate::form::{FormValues, url};
use crate::layout::Section;
use crate::parts::{choice, counted, empty, heading, money, name_of, record_path, total};
use crate::visit::{PageResult, Visit};

const ROWS_MAX: usize = 6;
const CATEGORIES_MAX: usize = 7;
const PERIODS: [(&str, &str); 5] = [
    ("", "Last 12 months"),
    ("this quarter", "This quarter"),
    ("last quarter", "Last quarter"),
    ("this year", "This year"),
    ("last year", "Last year"),
];

pub async fn page(visit: Visit, query: FormValues) -> PageResult {
    let Visit { books, actor, .. } = &visit;
    let month = Month::of(books.today());
    let period = match query.filled("period") {
        Some(text) => books.period(text)?,
        None => Period { first: month.first_day().saturating_sub(11.months()), ..month.into() },
    };
    let mut filed = books.search(actor, &Filter::in_period(period)).await?;
    filed.retain(|record| record.status == Status::Filed);
    let spending = Spending::of(&filed, books.settings().home_currency);
    let waiting = books.waiting(actor).await?.into_iter().filter(Waiting::needs_a_person);
    let (failed, reviews): (Vec<_>, Vec<_>) = waiting.partition(Waiting::has_failed);
    let Owed(debts) = books.owed(actor, false).await?;
    let overdue = debts.iter().filter(|debt| debt.days_overdue > 0).count();
    let statuses = TransactionStatus::UNEXPLAINED.into();
    let unexplained = TransactionFilter { statuses, ..TransactionFilter::default() };
    let unexplained = books.transactions(actor, &unexplained).await?.len();

    let periods = html! {
        form.filters data-auto {
            (choice("Period", "period", query.text("period"), &PERIODS))
            noscript { button { "Show" } }
        }
    };
    let spent = spending.as_ref().map_or(html! { "–" }, |it| money(it.total()));
    let in_period = url("/console/search", &[("period", &period.to_string()), ("status", "filed")]);
    let body = html! {
        (heading("Overview", &period.name(), periods))
        div.tiles {
            (tile("/console/inbox", "To review", html! { (reviews.len()) }, &format!("{} failed", failed.len())))
            (tile("/console/due", "Unpaid bills", html! { (debts.len()) }, &format!("{overdue} overdue")))
            (tile("/console/bank", "Bank lines", html! { (unexplained) }, "without a document"))
            (tile(&in_period, "Spent", spent, &counted(filed.len(), "bill")))
        }
        @if !failed.is_empty() { section.card { h2 { "Failed" } (queue(&failed)) } }
        div.pair {
            @if let Some(spending) = &spending { (spending.charts(period)) } @else {
                section.card.across { (empty("Nothing is filed in this period", html! {
                    a href="/console/upload" { "Upload some bills" }
                    ", and their totals by month and category appear here."
                })) }
            }
            section.card {
                h2 { "Waiting for review" }
                @if reviews.is_empty() {
                    (empty("All clear", html! { "Docket has no doubt about any bill." }))
                } @else { (queue(&reviews)) }
            }
            section.card { h2 { "Due first" } (due::table(&debts[..debts.len().min(ROWS_MAX)], false)) }
        }
    };
    Ok(visit.page(Section::Overview, "Overview", body))
}

fn tile(link: &str, label: &str, value: Markup, note: &str) -> Markup {
    html! { a.tile.card href=(link) { span { (label) } strong { (value) } small { (note) } } }
}

fn queue(waiting: &[Waiting]) -> Markup {
    html! {
        table.list { tbody { @for waiting in waiting.iter().take(ROWS_MAX) { tr { @match waiting {
            Waiting::Record(record) => {
                td.lead {
                    a href=(record_path(&record.id)) { (name_of(record)) }
                    small.clipped { (record.failure.clone().or(record.status.why()).unwrap_or_default()) }
                }
                td.figure { (total(record)) }
            }
            Waiting::Upload { upload, reason, .. } => {
                td.lead colspan="2" {
                    a href="/console/inbox" { (upload.name) }
                    small.clipped { (reason.as_deref().unwrap_or_default()) }
                }
            }
        } } } } }
    }
}

/// Filed bills in one currency: the home one or, lacking that, the commonest.
struct Spending<'a> {
    currency: Currency,
    bills: Vec<(&'a Record, Decimal)>,
    left_out: usize,
}

impl<'a> Spending<'a> {
    fn of(filed: &'a [Record], home: Option<Currency>) -> Option<Self> {
        let commonest =
            Totals::of(filed, None).currencies.into_iter().max_by_key(|it| it.sum.bills);
        let currency = home.unwrap_or(commonest?.currency);
        let worth = |record: &'a Record| {
            let amounts = [record.valuation.home.map(|it| it.total), record.bill.money()];
            Some((record, amounts.into_iter().flatten().find(|it| it.currency == currency)?.amount))
        };
        let bills = Vec::from_iter(filed.iter().filter_map(worth));
        Some(Self { currency, left_out: filed.len() - bills.len(), bills })
    }

    fn total(&self) -> Money {
        self.sum(|_| true)
    }

    fn sum(&self, counts: impl Fn(&Record) -> bool) -> Money {
        Money::new(self.bills.iter().filter(|it| counts(it.0)).map(|it| it.1).sum(), self.currency)
    }

    fn by_month(&self, period: Period) -> Vec<Bar> {
        let bar = |month: Month| Bar {
            label: month.first_day().strftime("%b").to_string(),
            amount: self.sum(|record| Month::of(record.day()) == month).amount,
            link: Some(url(
                "/console/search",
                &[("period", &month.to_string()), ("status", "filed")],
            )),
        };
        period.months().into_iter().map(bar).collect()
    }

    fn by_category(&self, period: Period) -> Vec<Bar> {
        let mut sums = BTreeMap::new();
        for (record, amount) in &self.bills {
            let name = record.bill.category.as_deref();
            let link = |name| {
                url("/console/search", &[("period", &period.to_string()), ("category", name)])
            };
            let bar = || Bar {
                label: name.unwrap_or("No category").to_owned(),
                amount: Decimal::ZERO,
                link: name.map(link),
            };
            sums.entry(name.map(str::to_lowercase)).or_insert_with(bar).amount += amount;
        }
        let mut bars = Vec::from_iter(sums.into_values());
        bars.sort_by_key(|bar| -bar.amount);
        if bars.len() > CATEGORIES_MAX {
            let amount = bars.drain(CATEGORIES_MAX - 1..).map(|bar| bar.amount).sum();
            bars.push(Bar { label: "All others".into(), amount, link: None });
        }
        bars
    }

    fn charts(&self, period: Period) -> Markup {
        html! {
            section.card {
                h2 { "Spending by month " small { (self.currency) } }
                (charts::columns(&self.by_month(period)))
                @if self.left_out > 0 {
                    p.muted.padded {
                        "Left out, for want of a rate: " (counted(self.left_out, "bill"))
                        " in another currency."
                    }
                }
            }
            section.card {
                h2 { "Spending by category " small { (self.currency) } }
                (charts::rows(&self.by_category(period)))
            }
        }
    }
}
