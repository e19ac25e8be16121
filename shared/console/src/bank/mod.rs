//! The bank's transactions, against the bills.

pub mod statements;
pub mod transaction;

use docket_books::{TransactionFilter, TransactionStatus, TransactionView};
use docket_core::money::Money;
use maud::{Markup, html};

use crate::form::{FormValues, url};
use crate::layout::Section;
use crate::lists::paged;
use crate::parts::{badge, counted, day, empty, heading, money, record_path, text_field};
use crate::visit::{PageResult, Visit};

const PATH: &str = "/console/bank";
const TABS: [(&str, &str); 4] =
    [("", "To explain"), ("matched", "Matched"), ("no_document", "Not needed"), ("all", "All")];

pub async fn page(visit: Visit, query: FormValues) -> PageResult {
    let Visit { books, actor, .. } = &visit;
    let (tab, period) = (query.text("show"), query.text("period"));
    let filter = TransactionFilter {
        statuses: match tab {
            "" => TransactionStatus::UNEXPLAINED.into(),
            "all" => Vec::new(),
            status => vec![status.parse()?],
        },
        period: query.filled("period").map(|text| books.period(text)).transpose()?,
        account: None,
    };
    let mut all = books.transactions(actor, &filter).await?;
    all.reverse();
    all.sort_by_key(|it| it.status != TransactionStatus::Suggested);
    let (shown, pager) = paged(&all, &query, PATH, &[("show", tab), ("period", period)]);

    let import = html! {
        @if actor.is_reviewer() { a.button href="/console/bank/statements" { "Import a statement" } }
    };
    let body = html! {
        (heading("Bank", &format!("{}, suggestions first.", counted(all.len(), "transaction")), import))
        div.heading {
            nav.tabs aria-label="Transactions" { @for (show, name) in TABS {
                a href=(url(PATH, &[("show", show), ("period", period)]))
                    aria-current=[(show == tab).then_some("page")] { (name) }
            } }
            form.filters {
                input type="hidden" name="show" value=(tab);
                (text_field("Period", "period", period, "2026-Q1"))
                button { "Show" }
            }
        }
        div.card {
            @if shown.is_empty() {
                (empty("No such transactions", html! {
                    "Docket matches each line of an imported statement with its bill, and lists \
                     here those that lack one."
                }))
            } @else {
                table.list {
                    thead { tr {
                        th { "Transaction" } th.desk { "Document" } th.figure { "Amount" }
                    } }
                    tbody { @for transaction in shown { (row(&visit, transaction)) } }
                }
            }
        }
        (pager)
    };
    Ok(visit.page(Section::Bank, "Bank", body))
}

fn path_of(transaction: &TransactionView) -> String {
    format!("{PATH}/{}", transaction.transaction)
}

fn status(transaction: &TransactionView) -> Markup {
    let tone = match transaction.status {
        TransactionStatus::Matched => "good",
        TransactionStatus::Suggested => "warn",
        TransactionStatus::Missing => "bad",
        TransactionStatus::NoDocument => "calm",
    };
    badge(tone, transaction.status.name())
}

fn row(visit: &Visit, it: &TransactionView) -> Markup {
    let is_suggested = it.status == TransactionStatus::Suggested;
    let bills = if is_suggested { &it.suggested } else { &it.bills };
    html! {
        tr.wraps data-row data-current[is_suggested] {
            td.lead {
                a href=[visit.actor.sees_all().then(|| path_of(it))] { (it.description) }
                small { (day(it.date)) " · " (it.account) }
            }
            td.below { form.row method="post" action=(path_of(it)) {
                (status(it))
                span.grow {
                    @for bill in bills {
                        a href=(record_path(&bill.record)) {
                            (bill.vendor.as_deref().unwrap_or(bill.record.as_str()))
                        }
                        " " (money(bill.total)) " "
                        @if is_suggested { input type="hidden" name="record" value=(bill.record); }
                    }
                    @if bills.is_empty() { span.muted { (it.reason.as_deref().unwrap_or_default()) } }
                }
                @if is_suggested && visit.actor.is_reviewer() {
                    button name="action" value="match" data-key="m" { "Confirm" kbd { "m" } }
                    button.plain name="action" value="unmatch" { "No" }
                }
            } }
            td.figure { (money(Money::new(it.amount, it.currency))) }
        }
    }
}
