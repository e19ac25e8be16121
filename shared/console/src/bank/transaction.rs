//! One transaction, and a person's word on which bills it pays.

use axum::extract::Path;
use docket_books::{TransactionStatus, TransactionView};
use docket_core::decision::Cause;
use docket_core::ids::{RecordId, TransactionId};
use docket_core::money::Money;
use docket_core::record::Record;
use docket_core::text::one_line;
use docket_core::typed::Period;
use maud::{Markup, html};

use super::{PATH, path_of, status};
use crate::form::FormValues;
use crate::layout::Section;
use crate::parts::{day, empty, money, record_path, records_table, text_field};
use crate::visit::{ErrorPage, PageResult, Visit};

const CHOICES_MAX: usize = 12;
const DAYS_BEFORE: i32 = 90;
const DAYS_AFTER: i32 = 14;

fn id_of(text: &str) -> TransactionId {
    TransactionId::new(one_line(text, 64))
}

pub async fn page(visit: Visit, Path(id): Path<String>, query: FormValues) -> PageResult {
    let it = visit.books.transaction(&visit.actor, &id_of(&id)).await?;
    let is_open = it.status != TransactionStatus::Matched;
    let choices = if is_open { choices(&visit, &it, query.text("q")).await? } else { Vec::new() };
    let body = html! {
        div.heading { div {
            h1 { (it.description) " " span.muted { (money(Money::new(it.amount, it.currency))) } }
            p.muted {
                (status(&it)) " " (day(it.date)) " · " (it.account)
                @for note in it.reason.iter().chain(&it.by) { " · " (note) }
            }
        } }
        @if !it.bills.is_empty() {
            form.card method="post" {
                h2 { "It pays" }
                table.list { tbody { @for bill in &it.bills { tr {
                    td.lead {
                        a href=(record_path(&bill.record)) {
                            (bill.vendor.as_deref().unwrap_or(bill.record.as_str()))
                        }
                        small { (bill.number.as_deref().unwrap_or_default()) }
                    }
                    td.figure { (money(Money::new(bill.amount, it.currency))) }
                } } } }
                div.actions { button name="action" value="unmatch" { "Unmatch" } }
            }
        }
        @if is_open { (matching(&it, &query, &choices)) }
    };
    Ok(visit.page(Section::Bank, &it.description, body))
}

/// Filed bills that no transaction accounts for, nearest in amount first.
async fn choices(
    visit: &Visit,
    it: &TransactionView,
    words: &str,
) -> Result<Vec<Record>, ErrorPage> {
    let mut filter = visit.books.filter(words, &[]).map_err(|(_, mistyped)| mistyped)?;
    filter.period.get_or_insert(Period::around(it.date, DAYS_BEFORE, DAYS_AFTER));
    let unbanked =
        |record: &Record| record.settlement().map(|it| it.unbanked()).unwrap_or_default();
    let mut records = visit.books.search(&visit.actor, &filter).await?;
    records.retain(|record| !unbanked(record).is_zero());
    records.sort_by_key(|record| (unbanked(record) + it.amount).abs());
    records.truncate(CHOICES_MAX);
    Ok(records)
}

fn matching(it: &TransactionView, query: &FormValues, choices: &[Record]) -> Markup {
    html! {
        section.card {
            h2 { "Which bills does it pay?" }
            form.filters.padded role="search" {
                label.field.grow {
                    span { "Filed bills of the three months before it, or of a period that you name" }
                    input type="search" name="q" value=(query.text("q")) placeholder="acme period:2025";
                }
                button { "Search" }
            }
            @if choices.is_empty() {
                (empty("No bill is left to match", html! {
                    a href="/console/upload" { "Upload its receipt" } ", and Docket matches it."
                }))
            } @else {
                form method="post" action=(path_of(it)) {
                    (records_table(choices, true))
                    div.actions {
                        button.primary name="action" value="match" data-key="m" { "Match the ticked" }
                        label.row {
                            input type="checkbox" name="settles" value="yes";
                            "It settles them in full, even if it is less"
                        }
                    }
                }
            }
        }
        form.card method="post" action=(path_of(it)) {
            h2 { "Or it needs no document" }
            div.filters.padded {
                (text_field("Why", "reason", "", "Bank fee"))
                button name="action" value="dismiss" { "Dismiss" }
                @if it.status == TransactionStatus::NoDocument && it.reason.is_some() {
                    button name="action" value="restore" { "It needs one after all" }
                }
            }
        }
    }
}

pub async fn act(visit: Visit, Path(id): Path<String>, form: FormValues) -> PageResult {
    let (Visit { books, actor, .. }, id) = (&visit, id_of(&id));
    let mut records = Vec::from_iter(form.all("record").into_iter().filter_map(RecordId::parse));
    records.extend(form.seen()?.into_iter().map(|(id, _)| id));
    let reason = form.filled("reason").unwrap_or("No document is needed");
    let settles = form.filled("settles").is_some();
    let (outcome, words) = match form.text("action") {
        "match" if records.is_empty() => (Err(Cause::Invalid.because("Tick a bill.").into()), ""),
        "match" => (books.match_transaction(actor, &id, &records, settles).await, "Matched"),
        "unmatch" => (books.unmatch_transaction(actor, &id, &records).await, "Unmatched"),
        "dismiss" => (books.dismiss_transaction(actor, &id, Some(reason)).await, "Dismissed"),
        "restore" => (books.dismiss_transaction(actor, &id, None).await, "Brought back"),
        _ => return Err(ErrorPage::garbled()),
    };
    visit.report(PATH, outcome.map(|it| format!("{words}: {}", it.description)))
}
