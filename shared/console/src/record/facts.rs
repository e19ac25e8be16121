//! What the books know about a record beyond its fields: its worth, its payments and its trail.

use axum::extract::Path;
use docket_books::Trail;
use docket_core::decision::Cause;
use docket_core::money::Money;
use docket_core::payment::{Payment, Proof};
use docket_core::reading::Reading;
use docket_core::record::Record;
use docket_core::valuation::RateSource;
use maud::{Markup, html};

use crate::form::FormValues;
use crate::parts::{day, figure, moment, money, nonce, record_path, text_field};
use crate::visit::{PageResult, Visit};

pub fn in_the_books(visit: &Visit, record: &Record) -> Markup {
    let Some((settlement, currency)) = record.settlement().zip(record.bill.currency) else {
        return html! {};
    };
    let amount = |amount| money(Money::new(amount, currency));
    let owed = settlement.owed() + settlement.owed_to_payer();
    let converted = record.valuation.home.filter(|it| it.source != RateSource::SameCurrency);
    let is_by_hand = |payment: &Payment| matches!(payment.proof, Proof::Word(_));
    let action = format!("{}/payments", record_path(&record.id));
    html! {
        section.card {
            h2 { "In the books" }
            dl.facts {
                dt { "Booked on" } dd { (day(record.day())) }
                @if let Some(supplier) = &record.supplier {
                    dt { "Supplier" }
                    dd { a href={ "/console/suppliers/" (supplier.id) } { (supplier.name) } }
                }
                @for share in &record.valuation.shares {
                    dt { "Tax" @if let Some(percent) = share.percent { " at " (percent) "%" } }
                    dd { (amount(share.tax)) " on " (amount(share.net)) ", " (share.treatment.name()) }
                }
                @if let Some(home) = converted {
                    dt { "Worth" }
                    dd { (money(home.total)) " at " (home.rate.round_dp(6)) ", " (home.source.name()) }
                }
                @for payment in &record.payments {
                    dt { "Paid" }
                    dd { (amount(payment.settles)) " on " (day(payment.date)) ", " (proof(visit, payment)) }
                }
                dt { "Owed" @if let Some(payer) = &record.bill.payer { " to " (payer) } }
                dd { (amount(owed)) }
                dt { "Record" } dd { code { (record.id) } }
            }
            @if visit.actor.is_reviewer() && !owed.is_zero() {
                form.filters.padded method="post" action=(action) {
                    (nonce(visit))
                    input type="hidden" name="revision" value=(record.revision);
                    (text_field("Amount paid", "amount", "", "All of it"))
                    (text_field("Paid on", "paid_on", "", "Today"))
                    button { "Mark as paid" }
                }
            }
            @if visit.actor.is_reviewer() && record.payments.iter().any(is_by_hand) {
                form.padded method="post" action=(action) {
                    button name="undo" value="yes" { "Take back the payments made by hand" }
                }
            }
        }
    }
}

fn proof(visit: &Visit, payment: &Payment) -> Markup {
    match &payment.proof {
        _ if !visit.actor.sees_all() => html! { "as recorded" },
        Proof::Transaction(id) => html! { a href={ "/console/bank/" (id) } { "through the bank" } },
        Proof::Receipt(id) => html! { a href=(record_path(id)) { "by its receipt" } },
        Proof::Word(_) => html! { "recorded by hand" },
    }
}

pub async fn pay(visit: Visit, Path(id): Path<String>, form: FormValues) -> PageResult {
    let (Visit { books, actor, .. }, Record { id, revision, .. }) =
        (&visit, visit.record(&id).await?);
    if form.filled("revision").is_some_and(|seen| seen != revision.to_string()) {
        let reason = "The bill has changed since you opened it. Check what is owed now.";
        return visit.report(&record_path(&id), Err(Cause::Conflict.because(reason).into()));
    }
    let (amount, date) = (form.filled("amount"), form.filled("paid_on"));
    let (outcome, words) = match form.filled("undo") {
        Some(_) => (books.unpay(actor, &id).await, "The payments were taken back."),
        None => {
            let request = form.request(&visit, "pay");
            (books.pay(actor, &request, &id, amount, date).await, "The payment is recorded.")
        }
    };
    visit.report(&record_path(&id), outcome.map(|()| words.to_owned()))
}

pub fn line_items(reading: &Reading) -> Markup {
    html! {
        @if !reading.line_items.is_empty() {
            section.card {
                h2 { "Lines" }
                table.list { tbody { @for item in &reading.line_items { tr {
                    td { (item.description) }
                    td.figure { (item.amount.map(figure).unwrap_or_default()) }
                } } } }
            }
        }
    }
}

pub fn trail(visit: &Visit, trail: &Trail) -> Markup {
    html! {
        @if !trail.is_empty() {
            section.card {
                h2 { "Trail" }
                ol.trail {
                    @for line in trail.iter().filter(|line| !line.is_routine) {
                        li { small { (moment(visit, line.at)) } (line.text) }
                    }
                }
            }
        }
    }
}
