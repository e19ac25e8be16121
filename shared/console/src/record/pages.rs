//! Splitting and joining, by the thumbnails of the pages.

use axum::extract::Path;
use docket_books::{Error, Pictured};
use docket_core::decision::{Cause, DecisionRequest};
use docket_core::reading::Piece;
use docket_core::record::Record;
use maud::html;

use super::viewer::picture;
use crate::form::FormValues;
use crate::layout::Section;
use crate::parts::{counted, empty, heading, name_of, nonce, record_path, seen};
use crate::visit::{ErrorPage, PageResult, Visit};

pub async fn page(visit: Visit, Path(id): Path<String>) -> PageResult {
    let (Visit { books, actor, .. }, record) = (&visit, visit.record(&id).await?);
    let pictured = books.page_count(actor, &record.id).await?;
    let found = books.reading(actor, &record.id).await?.unwrap_or_default().pieces;
    let starts_a_bill =
        |page| found.iter().any(|it| matches!(it, Piece::Pages(all) if all.first() == Some(&page)));
    let back = html! { a.button href=(record_path(&record.id)) { "Cancel" } };
    let about = "Each part becomes a file and a record of its own. This one is kept.";
    let body = html! {
        (heading(&format!("Split {}", record.origin.file_name), about, back))
        form.card method="post" {
            (nonce(&visit))
            input type="hidden" name="revision" value=(record.revision);
            @match pictured {
                Pictured::Pages(count) if count > 1 => {
                    input type="hidden" name="pages" value=(count);
                    div.thumbnails { @for page in 1..=count { label {
                        (picture(&record, page))
                        span.row {
                            input type="checkbox" name="start" value=(page) disabled[page == 1]
                                checked[page == 1 || starts_a_bill(page)];
                            "Page " (page) " starts a bill"
                        }
                    } } }
                    div.actions { button.primary { "Split" } }
                }
                Pictured::Pages(_) if !found.is_empty() => {
                    div.thumbnails { (picture(&record, 1)) }
                    div.actions {
                        button.primary { "Split into the " (counted(found.len(), "bill")) " found" }
                    }
                }
                Pictured::Pages(_) => {
                    (empty("Nothing to split", html! { "It has one page, with one bill on it." }))
                }
                Pictured::Impossible(reason) => (empty("No pages to show", html! { (reason) })),
                _ => div data-reload { (empty("Drawing the pages", html! { "It takes a moment." })) }
            }
        }
    };
    Ok(visit.page(Section::Inbox, "Split", body))
}

pub async fn split(visit: Visit, Path(id): Path<String>, form: FormValues) -> PageResult {
    let (Visit { books, actor, .. }, record) = (&visit, visit.record(&id).await?);
    let revision = form.parsed("revision")?;
    let pages = match form.filled("pages") {
        Some(_) => Some(ranges(&form.all("start"), form.parsed("pages")?)),
        None => None,
    };
    let outcome: Result<_, Error> = async {
        if pages.as_ref().is_some_and(|pages| !pages.contains(',')) {
            let advice = "Tick each page on which another bill starts.";
            return Err(Cause::Invalid.because(advice).into());
        }
        let action = books.split_action(actor, &record, pages.as_deref()).await?;
        let (id, record) = (form.request(&visit, "split"), record.id.clone());
        books.decide(actor, &DecisionRequest { id, record, revision, action, reason: None }).await
    }
    .await;
    let path = record_path(&record.id) + if outcome.is_ok() { "" } else { "/split" };
    visit.report(&path, outcome.map(|_| "Docket is splitting it, and will read each part.".into()))
}

/// `1-1,2-3`, for three pages of which the second starts a bill.
fn ranges(starts: &[&str], count: u16) -> String {
    let starts = starts.iter().filter_map(|it| it.parse::<u16>().ok()).filter(|page| *page > 1);
    let breaks = String::from_iter(starts.map(|page| format!("{},{page}-", page - 1)));
    format!("1-{breaks}{count}")
}

pub async fn join_page(visit: &Visit, records: &[Record]) -> PageResult {
    let mut counts = Vec::new();
    for record in records {
        counts.push(visit.books.page_count(&visit.actor, &record.id).await?);
    }
    let back = html! { a.button href="/console/inbox" { "Cancel" } };
    let body = html! {
        (heading("Join", "They become one file, in this order, which is read afresh.", back))
        form.card method="post" action="/console/join" {
            (nonce(visit))
            div.thumbnails {
                @for (at, (record, pictured)) in records.iter().zip(counts).enumerate() { label {
                    @if let Pictured::Pages(_) = pictured {
                        (picture(record, 1))
                    } @else {
                        div data-pending={ (record_path(&record.id)) "/viewer" } data-thumbnail {}
                    }
                    input type="hidden" name="seen" value=(seen(record));
                    span.row {
                        input type="number" name="place" value=(at + 1) min="1" required;
                        span.clipped { (name_of(record)) }
                    }
                } }
            }
            div.actions { button.primary { "Join" } }
        }
    };
    Ok(visit.page(Section::Inbox, "Join", body))
}

pub async fn join(visit: Visit, form: FormValues) -> PageResult {
    let seen = form.seen()?;
    let places: Vec<u16> = form.all("place").into_iter().flat_map(str::parse).collect();
    if places.len() != seen.len() {
        return Err(ErrorPage::garbled());
    }
    let mut placed = Vec::from_iter(places.into_iter().zip(seen));
    placed.sort_by_key(|(place, _)| *place);
    let seen = Vec::from_iter(placed.into_iter().map(|(_, record)| record));
    let outcome = visit.books.join(&visit.actor, &form.request(&visit, "join"), &seen).await;
    let path = seen.first().map_or("/console/inbox".into(), |(id, _)| record_path(id));
    visit.report(&path, outcome.map(|()| "Docket is joining them.".into()))
}
