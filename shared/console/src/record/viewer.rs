//! A document's pages, with a box around each value that was read.

use axum::extract::Path;
use axum::response::{Html, IntoResponse};
use docket_books::{Error, Pictured};
use docket_core::reading::Reading;
use docket_core::record::Record;
use maud::{Markup, html};

use crate::parts::{empty, record_path};
use crate::visit::{PageResult, Visit};

/// The script asks for it until the worker has drawn the pages.
pub async fn fragment(visit: Visit, Path(id): Path<String>) -> PageResult {
    Ok(Html(pane(&visit, &visit.record(&id).await?).await?.into_string()).into_response())
}

pub async fn pane(Visit { books, actor, .. }: &Visit, record: &Record) -> Result<Markup, Error> {
    let pictured = books.page_count(actor, &record.id).await?;
    let reading = books.reading(actor, &record.id).await?.unwrap_or_default();
    let (path, name) = (record_path(&record.id), &record.origin.file_name);
    let is_pending = matches!(pictured, Pictured::Unwanted | Pictured::Pending);
    Ok(html! {
        div.viewer data-pending=[is_pending.then(|| format!("{path}/viewer"))] {
            div.bar {
                span.clipped { (name) }
                button.plain type="button" data-zoom aria-pressed="false" { "Zoom" }
                a.button.plain href={ (path) "/file" } { "Download" }
            }
            div.sheets tabindex="0" role="group" aria-label={ "The pages of " (name) } {
                @match pictured {
                    Pictured::Pages(count) => {
                        @for page in 1..=count {
                            div.sheet { (picture(record, page)) (boxes(&reading, page)) }
                        }
                    }
                    Pictured::Impossible(reason) => (empty("No pages to show", html! { (reason) })),
                    _ => (empty("Drawing the pages", html! { "It takes a moment." })),
                }
            }
        }
    })
}

/// On Lambda each picture is an invocation, so those out of sight wait.
pub fn picture(record: &Record, page: u16) -> Markup {
    html! {
        img src={ (record_path(&record.id)) "/pages/" (page) } alt={ "Page " (page) }
            loading=[(page > 1).then_some("lazy")];
    }
}

fn boxes(reading: &Reading, page: u16) -> Markup {
    const MARGIN: u16 = 4;
    html! {
        svg viewBox="0 0 1000 1000" preserveAspectRatio="none" aria-hidden="true" {
            @for (field, candidates) in &reading.candidates { @for candidate in candidates {
                @if let Some(area) = candidate.area.filter(|area| area.page == page) {
                    @let (x, y) = (area.left.saturating_sub(MARGIN), area.top.saturating_sub(MARGIN));
                    rect x=(x) y=(y) rx="3" data-field=(field.name()) data-value=(candidate.value)
                        width=(area.right.saturating_add(MARGIN).saturating_sub(x))
                        height=(area.bottom.saturating_add(MARGIN).saturating_sub(y)) {}
                }
            } }
        }
    }
}
