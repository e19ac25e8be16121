//! Importing a statement, and the imports so far.

use axum::extract::{Path, Request};
use docket_books::{ImportId, ImportView};
use docket_core::decision::Cause;
use docket_core::text::one_line;
use docket_core::typed;
use maud::{Markup, html};
use serde_json::json;

use crate::form::Fields;
use crate::layout::Section;
use crate::parts::{badge, choice, counted, heading, moment, text_field};
use crate::visit::{Answer, Problem, Visit};

const PATH: &str = "/console/bank/statements";
const UNSAID: (&str, &str) = ("", "As the file says");

pub async fn page(visit: Visit) -> Answer {
    let imports = visit.books.imports(&visit.actor).await?;
    let accounts = visit.books.bank(&visit.actor).await?.accounts;
    let is_pending = imports.iter().any(|it| matches!(it.status, "importing" | "undoing"));
    let about =
        "CSV, Excel, OFX, camt or MT940. A transaction counts once, however statements overlap.";
    let back = html! { a.button href="/console/bank" { "Transactions" } };
    let body = html! {
        (heading("Statements", about, back))
        form.card.padded method="post" enctype="multipart/form-data" {
            div.filters {
                label.field.grow { span { "Statement" } input type="file" name="file" required; }
                label.field {
                    span { "Account" }
                    input name="account" list="accounts" required
                        value=(accounts.keys().next().map_or("main", String::as_str));
                }
                button.primary { "Import" }
            }
            datalist #accounts { @for name in accounts.keys() { option value=(name) {} } }
            details.more open[imports.iter().any(|it| it.status == "open")] {
                summary { "For what the file leaves open" }
                div.filters {
                    (text_field("Currency", "currency", "", "EUR"))
                    (choice("Dates", "date_order", "", &[UNSAID, ("DayFirst", "Day first"), ("MonthFirst", "Month first")]))
                    (choice("Spending is", "spending", "", &[UNSAID, ("negative", "Negative"), ("positive", "Positive")]))
                    (choice("Fees are", "fees", "", &[UNSAID, ("included", "In the amount"), ("extra", "Extra")]))
                }
            }
        }
        @if !imports.is_empty() {
            section #imports .card data-refresh[is_pending] {
                h2 { "Imported" }
                table.list { tbody { @for import in imports.iter().rev() { (row(&visit, import)) } } }
            }
        }
    };
    Ok(visit.page(Section::Bank, "Statements", body))
}

fn row(visit: &Visit, it: &ImportView) -> Markup {
    let tone = match it.status {
        "imported" => "good",
        "open" => "warn",
        "refused" => "bad",
        _ => "calm",
    };
    html! {
        tr {
            td.lead {
                (it.file)
                small {
                    (it.account)
                    @if it.status == "imported" {
                        " · " (counted(it.transactions, "transaction")) ", " (it.new) " new"
                    }
                }
                @if let Some(reason) = &it.reason { small { (reason) } }
                @for question in &it.questions { small { (question) } }
                @if it.status == "open" { small { "Answer above, and send the file again." } }
            }
            td.desk.muted { @if let Some(at) = it.at { (moment(visit, at)) } }
            td { (badge(tone, it.status)) }
            td.figure { @if it.status == "imported" {
                form method="post" action={ (PATH) "/" (it.import) "/undo" }
                    data-confirm="Remove the transactions that only this statement shows?" {
                    button.plain { "Undo" }
                }
            } }
        }
    }
}

pub async fn import(visit: Visit, request: Request) -> Answer {
    let Visit { books, actor, console, .. } = &visit;
    actor.ensure_reviewer()?;
    let (form, files) = Fields::with_files(request, console.file_bytes_max()).await?;
    let Ok([(name, file)]) = <[_; 1]>::try_from(files) else {
        return visit.report(PATH, Err(Cause::Invalid.because("Choose one statement.").into()));
    };
    let currency = form.filled("currency").map(|it| typed::currency(it, books.settings().locale));
    let answers = json!({
        "currency": currency.transpose()?,
        "date_order": form.filled("date_order"),
        "spending": form.filled("spending"),
        "fees": form.filled("fees"),
    });
    let answers = serde_json::from_value(answers).map_err(|_| Problem::garbled())?;
    let (store, account) = (console.store.as_ref(), form.text("account"));
    let outcome = books.import_statement(actor, store, (&name, file), account, answers).await;
    let words = |is_new| if is_new { "Docket is importing it." } else { "It is imported already." };
    visit.report(PATH, outcome.map(|(_, is_new)| words(is_new).to_owned()))
}

pub async fn undo(visit: Visit, Path(id): Path<String>) -> Answer {
    let outcome = visit.books.undo_import(&visit.actor, &ImportId::new(one_line(&id, 64))).await;
    visit.report(PATH, outcome.map(|()| "Docket is undoing that import.".into()))
}
