//! Pieces that several pages show.

use docket_core::ids::RecordId;
use docket_core::money::{Money, in_minor_units};
use docket_core::payment::PaymentStatus;
use docket_core::record::{Record, Status};
use jiff::Timestamp;
use jiff::civil::Date;
use maud::{Markup, html};
use rust_decimal::Decimal;

use crate::visit::Visit;

pub fn record_path(id: &RecordId) -> String {
    format!("/console/records/{id}")
}

pub fn name_of(record: &Record) -> &str {
    record.bill.vendor.as_deref().unwrap_or(&record.origin.file_name)
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Narrow spaces part the thousands, since a comma is the decimal mark of many readers.
pub fn figure(amount: Decimal) -> String {
    let mut text = amount.abs().to_string();
    let whole = text.find('.').unwrap_or(text.len());
    (1..whole).rev().skip(2).step_by(3).for_each(|at| text.insert(at, '\u{202f}'));
    if amount < Decimal::ZERO { format!("−{text}") } else { text }
}

pub fn money(money: Money) -> Markup {
    html! { span.money { (figure(money.amount)) " " small { (money.currency) } } }
}

pub fn total(record: &Record) -> Markup {
    match (record.bill.money(), record.bill.total) {
        (Some(total), _) => money(total),
        (None, Some(total)) => html! { (figure(in_minor_units(total, None))) },
        (None, None) => html! { "–" },
    }
}

pub fn day(date: Date) -> Markup {
    html! { time datetime=(date) { (date.strftime("%-d %b %Y")) } }
}

pub fn moment(visit: &Visit, at: Timestamp) -> Markup {
    let local = visit.books.settings().local_time(at);
    html! { time datetime=(at) { (local.strftime("%-d %b %Y, %H:%M")) } }
}

/// `tone` is `good`, `warn`, `bad` or `calm`.
pub fn badge(tone: &str, text: &str) -> Markup {
    html! { span class={ "badge " (tone) } { (capitalised(&text.replace('_', " "))) } }
}

pub fn status(record: &Record) -> Markup {
    let tone = match record.status {
        Status::Filed => "good",
        Status::Review { .. } => "warn",
        Status::Failed { .. } | Status::Refused { .. } => "bad",
        _ => "calm",
    };
    let unpaid = record.settlement().map(|it| it.status()).filter(|it| *it != PaymentStatus::Paid);
    html! {
        (badge(tone, record.status.as_str()))
        @if let Some(payment) = unpaid { " " (badge("calm", payment.name())) }
        @if record.failure.is_some() { " " (badge("bad", "behind")) }
    }
}

pub fn heading(title: &str, about: &str, beside: Markup) -> Markup {
    html! { div.heading { div { h1 { (title) } p.muted { (about) } } div.row { (beside) } } }
}

pub fn empty(title: &str, advice: Markup) -> Markup {
    html! { div.empty { strong { (title) } p.muted { (advice) } } }
}

/// Makes each showing of a form a request of its own.
pub fn nonce(visit: &Visit) -> Markup {
    html! { input type="hidden" name="nonce" value=(visit.books.journal().token()); }
}

pub fn seen(record: &Record) -> String {
    format!("{}.{}", record.id, record.revision)
}

pub fn categories(names: &[String]) -> Markup {
    html! { datalist #categories { @for name in names { option value=(name) {} } } }
}

pub fn text_field(label: &str, name: &str, value: &str, example: &str) -> Markup {
    html! { label.field { span { (label) } input name=(name) value=(value) placeholder=(example); } }
}

/// Each choice is a value and its name.
pub fn choice(label: &str, name: &str, chosen: &str, choices: &[(&str, &str)]) -> Markup {
    html! {
        label.field {
            span { (label) }
            select name=(name) {
                @for (value, text) in choices {
                    option value=(value) selected[*value == chosen] { (text) }
                }
            }
        }
    }
}

/// With `can_tick`, it must lie in a form.
pub fn records_table(records: &[Record], can_tick: bool) -> Markup {
    html! {
        table.list {
            thead { tr {
                @if can_tick { th.tick { input type="checkbox" aria-label="Tick all" data-all; } }
                th { "Vendor" } th.desk { "Date" } th.desk { "Number" } th.wide { "Category" }
                th.desk { "Status" } th.figure { "Total" }
            } }
            tbody { @for record in records { (record_row(record, can_tick)) } }
        }
    }
}

fn record_row(record: &Record, can_tick: bool) -> Markup {
    let (bill, why) = (&record.bill, record.failure.clone().or(record.status.why()));
    let date = html! { @if let Some(date) = bill.date { (day(date)) } };
    html! {
        tr data-row {
            @if can_tick {
                td.tick {
                    input type="checkbox" name="seen" value=(seen(record)) data-key="x"
                        aria-label={ "Tick " (name_of(record)) };
                }
            }
            td.lead {
                a href=(record_path(&record.id)) { (name_of(record)) }
                @if let Some(note) = why.as_ref().or(record.origin.memo.as_ref()) {
                    small.clipped { (note) }
                }
                small.phone { (status(record)) " " (date) }
            }
            td.desk { (date) }
            td.desk.muted { (bill.number.as_deref().unwrap_or_default()) }
            td.wide.muted { (bill.category.as_deref().unwrap_or_default()) }
            td.desk.whole { (status(record)) }
            td.figure { (total(record)) }
        }
    }
}
