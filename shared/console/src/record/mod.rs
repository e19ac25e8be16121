//! A record's page: the document beside its fields.

mod compare;
pub mod decide;
pub mod facts;
mod fields;
pub mod files;
pub mod pages;
pub mod viewer;

use axum::extract::Path;
use docket_books::Error;
use docket_core::decision::{Cause, Subject, Verb};
use docket_core::ids::RecordId;
use docket_core::record::{Record, Status};
use maud::{Markup, html};

use self::fields::RefusedForm;
use crate::layout::Section;
use crate::parts::{self, moment, name_of, nonce, record_path, status, total};
use crate::visit::{PageResult, Visit, reviews};

/// Where a record stands among those in review.
struct QueuePosition {
    number: usize,
    count: usize,
    previous: Option<RecordId>,
    /// After the last comes the first.
    next: Option<RecordId>,
}

pub async fn page(visit: Visit, Path(id): Path<String>) -> PageResult {
    show(&visit, &visit.record(&id).await?, &RefusedForm::default()).await
}

async fn place(visit: &Visit, record: &Record) -> Result<Option<QueuePosition>, Error> {
    if !matches!(record.status, Status::Review { .. }) {
        return Ok(None);
    }
    let queue = Vec::from_iter(reviews(visit).await?.into_iter().map(|it| it.id));
    let place = queue.iter().position(|id| *id == record.id).map(|at| QueuePosition {
        number: at + 1,
        count: queue.len(),
        previous: queue[..at].last().cloned(),
        next: queue[at + 1..].iter().chain(&queue[..at]).next().cloned(),
    });
    if let Some(next) = place.as_ref().and_then(|it| it.next.as_ref()) {
        // Its pages are then drawn by the time that it is opened.
        visit.books.page_count(&visit.actor, next).await?;
    }
    Ok(place)
}

async fn show(visit: &Visit, record: &Record, draft: &RefusedForm) -> PageResult {
    let Visit { books, actor, .. } = visit;
    let reading = books.reading(actor, &record.id).await?.unwrap_or_default();
    let others = books.records(actor, Vec::from_iter(record.status.matches().cloned())).await?;
    let mut viewers = vec![viewer::pane(visit, record).await?];
    if let Some(other) = others.first() {
        viewers.push(viewer::pane(visit, other).await?);
    }
    let place = place(visit, record).await?;
    let trail = books.trail(actor, &Subject::Record(record.id.clone())).await?;
    let categories = books.categories().await?;

    let (path, origin) = (record_path(&record.id), &record.origin);
    let next = place.as_ref().and_then(|it| it.next.as_ref());
    let body = html! {
        div.heading {
            div {
                h1 { (name_of(record)) " " span.muted { (total(record)) } }
                p.muted {
                    (status(record)) " From " (origin.submitter) ", " (moment(visit, origin.at))
                }
            }
            @if let Some(place) = &place { (stepper(place)) }
        }
        div.review {
            div.viewers { @for viewer in viewers { (viewer) } }
            div.beside {
                form #decision .card method="post" action=(path) autocomplete="off" {
                    (nonce(visit))
                    input type="hidden" name="revision" value=(record.revision);
                    @if let Some(next) = next { input type="hidden" name="next" value=(next); }
                    div.padded {
                        (remarks(record, draft))
                        @for (at, other) in others.iter().enumerate() {
                            (compare::table(record, other, others.len() > 1, at == 0))
                        }
                        (fields::all(record, &reading, draft))
                    }
                    (actions(record, draft))
                    (parts::categories(&categories))
                }
                (facts::in_the_books(visit, record))
                (facts::line_items(&reading))
                (facts::trail(visit, &trail))
            }
        }
    };
    let section = if record.is_open() { Section::Inbox } else { Section::Search };
    Ok(visit.page(section, name_of(record), body))
}

fn stepper(QueuePosition { number, count, previous, next }: &QueuePosition) -> Markup {
    html! {
        nav.row aria-label="Reviews" {
            span.muted { (number) " of " (count) }
            @if let Some(id) = previous {
                a.button href=(record_path(id)) data-key="k" { "Previous" kbd { "k" } }
            }
            @if let Some(id) = next {
                a.button href=(record_path(id)) data-key="j" { "Skip" kbd { "j" } }
            }
        }
    }
}

/// What is about the whole document. A doubt about a field stands at that field.
fn remarks(record: &Record, draft: &RefusedForm) -> Markup {
    let successors = match &record.status {
        Status::SameBill { of } => vec![of.clone()],
        Status::Superseded { by } => by.iter().map(|it| it.record()).collect(),
        _ => Vec::new(),
    };
    html! {
        @if let Some(refusal) = &draft.refusal { p.notice.bad role="alert" { (refusal) } }
        @if let Some(failure) = &record.failure { p.notice.bad { (failure) } }
        @if let Some(reason) = record.status.reason() { p.notice.calm { (reason) } }
        @for doubt in record.status.doubts().iter().filter(|it| fields::of(it).is_none()) {
            p.notice.warn { (doubt.text) }
        }
        @if record.status == Status::InProgress {
            p.notice.calm data-reload { "Docket is working on it." }
        }
        @if record.is_closed {
            p.notice.calm { "Its period is closed, so it cannot be changed." }
        }
        @if !successors.is_empty() {
            p.notice.calm {
                "In its place:"
                @for id in &successors { " " a href=(record_path(id)) { (id) } }
            }
        }
        @for note in &record.notes { p.notice.calm { (note) } }
    }
}

/// The first button is the likeliest action, and the one that Enter presses.
fn actions(record: &Record, draft: &RefusedForm) -> Markup {
    let is_match = record.status.matches().next().is_some();
    let buttons = record.actions.iter().filter_map(|verb| match verb {
        Verb::SameBill => Some(("same_bill", "Same bill", None)),
        Verb::Replace => Some(("replace", "Replace the other", None)),
        Verb::Approve if is_match => Some(("approve", "File both", None)),
        Verb::Approve => Some(("approve", "Approve", Some("a"))),
        Verb::Correct => Some(("correct", "Save", None)),
        Verb::Reopen => Some(("reopen", "Reopen", None)),
        Verb::Retry => Some(("retry", "Retry", None)),
        Verb::Reject | Verb::Void | Verb::Split | Verb::Join => None,
    });
    let removal = [(Verb::Reject, "reject", "Reject"), (Verb::Void, "void", "Void")];
    let removal = removal.into_iter().find(|(verb, ..)| record.allows(*verb));
    let has_focus = fields::first_to_check(record, draft).is_none() && record.status.is_open();
    html! {
        div.actions {
            @for (at, (action, label, key)) in buttons.enumerate() {
                button.primary[at == 0] name="action" value=(action) data-key=[key]
                    autofocus[at == 0 && has_focus] {
                    (label) @if at == 0 { kbd { "↵" } }
                }
            }
            @if record.allows(Verb::Split) {
                a.button.plain href={ (record_path(&record.id)) "/split" } { "Split" }
            }
            @if let Some((_, action, label)) = removal {
                details.removal open[!draft.reason.is_empty()] {
                    summary.button.plain data-key="r" { (label) "…" }
                    div.row {
                        input name="reason" value=(draft.reason) data-enter=(action)
                            aria-label="Reason" placeholder="Reason (optional)";
                        button.danger name="action" value=(action) { (label) }
                    }
                }
            }
        }
    }
}

pub fn retry_words(is_retried: bool) -> Result<String, Error> {
    let needless = || Cause::Conflict.because("There is nothing to retry.").into();
    is_retried.then(|| "Trying again, from the step that failed.".to_owned()).ok_or_else(needless)
}
