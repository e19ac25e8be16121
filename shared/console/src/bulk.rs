//! One action on many records, with a result for each.

use docket_books::Error;
use docket_core::bill::Field;
use docket_core::correction::TypedCorrection;
use docket_core::decision::{Action, Cause, DecisionRequest, Subject};
use docket_core::ids::DeliveryKey;
use docket_core::record::{Record, Status};
use maud::{Markup, html};

use crate::form::FormValues;
use crate::layout::Section;
use crate::parts::{self, badge, heading, name_of, nonce, record_path, records_table, total};
use crate::record::{pages, retry_words};
use crate::visit::{ErrorPage, PageResult, Visit};

pub const ROWS_MAX: usize = 50;

pub fn form(visit: &Visit, records: &[Record], categories: &[String]) -> Markup {
    html! {
        form.card.ticks method="post" action="/console/bulk" {
            (nonce(visit))
            // The default button, so that Enter in a field approves nothing.
            button disabled hidden {}
            (records_table(records, true))
            div.bulk role="group" aria-label="For the ticked documents" {
                strong data-ticked {}
                button.primary name="action" value="approve" data-key="a" { "Approve" }
                span.row {
                    input name="category" list="categories" placeholder="Category"
                        aria-label="New category";
                    button name="action" value="categorise" { "Set" }
                }
                span.row {
                    input name="reason" placeholder="Reason" aria-label="Reason for rejecting";
                    button name="action" value="reject" { "Reject" }
                }
                button name="action" value="join" { "Join" }
                button name="action" value="retry" { "Retry" }
            }
            (parts::categories(categories))
        }
    }
}

pub async fn act(visit: Visit, form: FormValues) -> PageResult {
    let seen = form.seen()?;
    if !(1..=ROWS_MAX).contains(&seen.len()) {
        return Err(Cause::Invalid.because(format!("Tick from 1 to {ROWS_MAX} documents.")).into());
    }
    let mut records = Vec::new();
    for (id, revision) in seen {
        let record = visit.books.record_at(&visit.actor, &id, revision).await?;
        records.push(Record { revision, ..record.ok_or_else(|| ErrorPage::unknown("record"))? });
    }
    if form.text("action") == "join" {
        return pages::join_page(&visit, &records).await;
    }

    let mut results = Vec::new();
    for record in &records {
        results.push(act_on(&visit, &form, record).await);
    }
    let done = results.iter().filter(|result| result.is_ok()).count();
    let back = html! { a.button href="/console/inbox" autofocus { "Back to the inbox" } };
    let body = html! {
        (heading("Results", &format!("Done for {done} of {}.", results.len()), back))
        div.card { table.list.results {
            thead { tr { th { "Vendor" } th { "Result" } th.figure.desk { "Total" } } }
            tbody { @for (record, result) in records.iter().zip(results) { tr data-row {
                td.lead { a href=(record_path(&record.id)) { (name_of(record)) } }
                td { @match result {
                    Ok(words) => { (badge("good", "done")) " " (words) }
                    Err(Error::Denied(denial)) => { (badge("warn", "unchanged")) " " (denial) }
                    Err(Error::Fault(fault)) => { (badge("bad", "failed")) " " (fault) }
                } }
                td.figure.desk { (total(record)) }
            } } }
        } }
    };
    Ok(visit.page(Section::Inbox, "Results", body))
}

async fn act_on(visit: &Visit, form: &FormValues, record: &Record) -> Result<String, Error> {
    let Visit { books, actor, .. } = visit;
    let (action, reason) = match (form.text("action"), form.filled("category")) {
        ("approve", _) => (Action::Approve, None),
        ("reject", _) => (Action::Reject, form.filled("reason").map(str::to_owned)),
        ("categorise", Some(category)) => {
            let texts = [(Field::Category, category.to_owned())].into();
            let typed = TypedCorrection { texts, ..TypedCorrection::default() };
            let changes = books.correction(actor, record, &typed).await?.map_err(|errors| {
                Cause::Invalid.because(Vec::from_iter(errors.into_values()).join(" "))
            })?;
            (Action::Correct { changes: changes.into() }, None)
        }
        ("categorise", None) => return Err(Cause::Invalid.because("Type a category.").into()),
        ("retry", _) => {
            return retry_words(books.retry(actor, &Subject::Record(record.id.clone())).await?);
        }
        _ => return Err(Cause::Invalid.because("Choose an action.").into()),
    };
    let (id, revision) = (form.request(visit, "bulk"), record.revision);
    let request = DecisionRequest { id, record: record.id.clone(), revision, action, reason };
    books.decide_in_bulk(actor, &request).await?;
    Ok(match books.record(actor, &record.id).await?.map(|now| now.status) {
        Some(status @ Status::Review { .. }) => {
            format!("It is still in review. {}", status.why().unwrap_or_default())
        }
        _ => format!("You {} it.", request.action.past_tense()),
    })
}

pub async fn retry_upload(visit: Visit, form: FormValues) -> PageResult {
    let subject = Subject::Delivery(DeliveryKey::new(form.text("delivery")));
    let retried = visit.books.retry(&visit.actor, &subject).await;
    visit.report("/console/inbox", retried.and_then(retry_words))
}
