//! Importing a statement, and the imports so far.

use axum::extract::{Path, Request};
use docket_bank::Answers;
use docket_books::{ImportId, ImportView};
use docket_core::decision::Cause;
use docket_core::text::one_line;
use maud::{Markup, html};

use crate::form::FormValues;
use crate::layout::Section;
use crate::parts::{badge, choice, counted, heading, moment, text_field};
use crate::visit::{PageResult, Visit};

const PATH: &str = "/console/bank/statements";
const UNSAID: (&str, &str) = ("", "Not said");
const DATE_ORDERS: [(&str, &str); 3] = [UNSAID, ("dmy", "Day first"), ("mdy", "Month first")];
const SIGNS: [(&str, &str); 3] = [UNSAID, ("negative", "Negative"), ("positive", "Positive")];
const FEES: [(&str, &str); 3] = [UNSAID, ("included", "In the amount"), ("extra", "Extra")];

pub async fn page(visit: Visit) -> PageResult {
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
                    (choice("Dates", "date_order", "", &DATE_ORDERS))
                    (choice("Spending is", "spending", "", &SIGNS))
                    (choice("Fees are", "fees", "", &FEES))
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

pub async fn import(visit: Visit, request: Request) -> PageResult {
    let Visit { books, actor, console, .. } = &visit;
    actor.ensure_reviewer()?;
    let (form, files) = FormValues::with_files(request, console.file_bytes_max()).await?;
    let Ok([(name, file)]) = <[_; 1]>::try_from(files) else {
        return visit.report(PATH, Err(Cause::Invalid.because("Choose one statement.").into()));
    };
    let mut answers = Answers::default();
    for question in ["currency", "date_order", "spending", "fees"] {
        if let Some(Err(mistyped)) = form.filled(question).map(|it| answers.set(question, it)) {
            return visit.report(PATH, Err(mistyped.into()));
        }
    }
    let (store, account) = (console.store.as_ref(), form.text("account"));
    let outcome = books.import_statement(actor, store, (&name, file), account, answers).await;
    let words = |is_new| if is_new { "Docket is importing it." } else { "It is imported already." };
    visit.report(PATH, outcome.map(|(_, is_new)| words(is_new).to_owned()))
}

pub async fn undo(visit: Visit, Path(id): Path<String>) -> PageResult {
    let outcome = visit.books.undo_import(&visit.actor, &ImportId::new(one_line(&id, 64))).await;
    visit.report(PATH, outcome.map(|()| "Docket is undoing that import.".into()))
}
