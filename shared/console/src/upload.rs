//! Sending files, and seeing what became of them.

use axum::extract::Request;
use axum::response::{IntoResponse, Redirect};
use docket_books::originals::store_original;
use docket_core::ids::{ContentHash, DeliveryKey};
use docket_core::money::Money;
use docket_core::summary::{Outcome, Summary};
use docket_core::upload::{MEMO_CHARS_MAX, Upload};
use http::header::ACCEPT;
use maud::{Markup, html};

use crate::form::{FILES_MAX, Fields, url};
use crate::layout::Section;
use crate::parts::{badge, heading, money, nonce, record_path};
use crate::visit::{Answer, Visit};

pub async fn page(visit: Visit, query: Fields) -> Answer {
    let mut sent = Vec::new();
    for key in query.all("sent").into_iter().take(FILES_MAX) {
        let outcome = visit.books.outcome(&visit.actor, &DeliveryKey::new(key)).await?;
        sent.extend(outcome.iter().flat_map(|it| it.documents()).cloned());
    }
    let bytes_max = visit.console.file_bytes_max();
    let body = html! {
        (heading("Upload", "Each bill is read and filed once, however often it is sent.", html! {}))
        form #upload .card.padded method="post" action="/console/upload"
            enctype="multipart/form-data" data-bytes-max=(bytes_max) data-files-max=(FILES_MAX) {
            (nonce(&visit))
            label.field {
                span { "Memo, for the files that you send next" }
                input name="memo" maxlength=(MEMO_CHARS_MAX) placeholder="Optional";
            }
            div.drop {
                strong { "Drop bills here" }
                p.muted {
                    "PDFs, photos, e-invoices, emails and zips: up to " (FILES_MAX) " files of "
                    (bytes_max >> 20) " MB each."
                }
                div.row {
                    label.button.primary {
                        "Choose files" input.unseen type="file" name="file" multiple;
                    }
                    label.button {
                        "Take a photo"
                        input.unseen type="file" name="file" accept="image/*" capture="environment";
                    }
                }
                noscript { button { "Send" } }
                div #progress role="status" {}
            }
        }
        @if !sent.is_empty() { (outcomes(&sent)) }
    };
    Ok(visit.page(Section::Upload, "Upload", body))
}

fn outcomes(sent: &[Summary]) -> Markup {
    let is_pending = sent.iter().any(|it| it.outcome.is_none());
    html! {
        section #sent .card data-refresh[is_pending] {
            h2 { "Sent" }
            table.list { tbody { @for summary in sent { tr data-row {
                td.lead {
                    @match &summary.record {
                        Some(id) => a href=(record_path(id)) { (summary.file) },
                        None => (summary.file),
                    }
                    small {
                        (summary.reason.as_ref().or(summary.doubts.first())
                            .or(summary.vendor.as_ref()).map_or("", String::as_str))
                    }
                }
                td { @match summary.outcome {
                    None => (badge("calm", "reading")),
                    Some(Outcome::Filed) => (badge("good", "filed")),
                    Some(Outcome::Review) => (badge("warn", "review")),
                    Some(it @ (Outcome::Refused | Outcome::Failed)) => (badge("bad", it.as_str())),
                    Some(it) => (badge("calm", it.as_str())),
                } }
                td.figure {
                    @if let Some((total, currency)) = summary.total.zip(summary.currency) {
                        (money(Money::new(total, currency)))
                    }
                }
            } } } }
        }
    }
}

/// The script sends one file at a time, and asks for the keys alone.
pub async fn take(visit: Visit, request: Request) -> Answer {
    let wants_keys = request.headers().get(ACCEPT).is_some_and(|it| it == "application/json");
    let (form, files) = Fields::with_files(request, visit.console.file_bytes_max()).await?;
    let (request, mut keys) = (form.request(&visit, "upload"), Vec::new());
    for (name, bytes) in files {
        let hash = ContentHash::of(&bytes).to_string();
        let key = DeliveryKey::command([request.as_str(), &name, &hash]);
        let source = store_original(visit.console.store.as_ref(), bytes).await?;
        let upload = Upload::new(key.clone(), &name, source, visit.actor.person().clone());
        visit.books.admit(&upload.with_memo(form.filled("memo"))).await?;
        keys.push(key);
    }
    if wants_keys {
        return Ok(axum::Json(keys).into_response());
    }
    let sent = Vec::from_iter(keys.iter().map(|key| ("sent", key.as_str())));
    Ok(Redirect::to(&url("/console/upload", &sent)).into_response())
}
