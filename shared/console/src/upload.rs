//! Sending files, and seeing what became of them.

use axum::Json;
use axum::extract::Request;
use axum::response::{IntoResponse, Redirect};
use docket_books::originals::store_original;
use docket_core::ids::{ContentHash, DeliveryKey, hashed_key};
use docket_core::media::FILE_BYTES_MAX;
use docket_core::money::Money;
use docket_core::summary::{Outcome, Summary};
use docket_core::upload::{MEMO_CHARS_MAX, Source, Upload};
use http::header::{ACCEPT, CONTENT_SECURITY_POLICY};
use jiff::SignedDuration;
use maud::{Markup, html};
use serde_json::json;

use crate::form::{FILES_MAX, FormValues, url};
use crate::layout::Section;
use crate::parts::{badge, heading, money, nonce, record_path};
use crate::visit::{ErrorPage, PageResult, Visit};
use crate::{Hosting, guard};

const STAGING_TIME: SignedDuration = SignedDuration::from_mins(15);

pub async fn page(visit: Visit, query: FormValues) -> PageResult {
    let mut sent = Vec::new();
    for key in query.all("sent").into_iter().take(FILES_MAX) {
        let outcome = visit.books.outcome(&visit.actor, &DeliveryKey::new(key)).await?;
        sent.extend(outcome.iter().flat_map(|it| it.documents()).cloned());
    }
    let body = html! {
        (heading("Upload", "Each bill is read and filed once, however often it is sent.", html! {}))
        form #upload .card.padded method="post" action="/console/upload"
            enctype="multipart/form-data" data-bytes-max=(FILE_BYTES_MAX) data-files-max=(FILES_MAX)
            data-direct-bytes-max=(visit.console.file_bytes_max()) {
            (nonce(&visit))
            label.field {
                span { "Memo, for the files that you send next" }
                input name="memo" maxlength=(MEMO_CHARS_MAX) placeholder="Optional";
            }
            div.drop {
                strong { "Drop bills here" }
                p.muted {
                    "PDFs, photos, e-invoices, emails and zips: up to " (FILES_MAX) " files of "
                    (FILE_BYTES_MAX >> 20) " MB each."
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
    let mut policy = None;
    if let Hosting::Function(urls) = &visit.console.hosting {
        // Signing makes no call, and is the one way to learn the bucket's origin.
        let url = urls.presign(&staged_key(&visit, ""), STAGING_TIME).await?;
        let origin = Vec::from_iter(url.splitn(4, '/').take(3)).join("/");
        policy = Some([(CONTENT_SECURITY_POLICY, guard::policy_that_reaches(&origin))]);
    }
    Ok((policy, visit.page(Section::Upload, "Upload", body)).into_response())
}

/// Nobody can name what another person has staged.
fn staged_key(visit: &Visit, ticket: &str) -> String {
    format!("staged/console/{}", hashed_key([visit.actor.person().id.as_str(), ticket]))
}

/// A file that is too large for a function goes straight to the bucket, and is then named by this.
pub async fn ticket(visit: Visit) -> PageResult {
    let Hosting::Function(urls) = &visit.console.hosting else {
        return Err(ErrorPage::unknown("page"));
    };
    let ticket = visit.books.journal().token();
    let url = urls.presign(&staged_key(&visit, ticket.as_str()), STAGING_TIME).await?;
    Ok(Json(json!({ "ticket": ticket, "url": url })).into_response())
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
                td.figure.desk {
                    @if let Some((total, currency)) = summary.total.zip(summary.currency) {
                        (money(Money::new(total, currency)))
                    }
                }
            } } } }
        }
    }
}

/// The script sends one file at a time, and asks for the keys alone.
pub async fn take(visit: Visit, request: Request) -> PageResult {
    let wants_keys = request.headers().get(ACCEPT).is_some_and(|it| it == "application/json");
    let (form, files) = FormValues::with_files(request, visit.console.file_bytes_max()).await?;
    let mut arrivals = Vec::new();
    for (name, bytes) in files {
        let hash = ContentHash::of(&bytes).to_string();
        arrivals.push((name, hash, store_original(visit.console.store.as_ref(), bytes).await?));
    }
    if let Some(ticket) = form.filled("ticket") {
        let source = Source::Staged { store_key: staged_key(&visit, ticket) };
        arrivals.push((form.text("name").to_owned(), ticket.to_owned(), source));
    }
    let (request, mut keys) = (form.request(&visit, "upload"), Vec::new());
    for (name, contents, source) in arrivals {
        let key = DeliveryKey::command([request.as_str(), &name, &contents]);
        let upload = Upload::new(key.clone(), &name, source, visit.actor.person().clone());
        visit.books.admit(&upload.with_memo(form.filled("memo"))).await?;
        keys.push(key);
    }
    if wants_keys {
        return Ok(Json(keys).into_response());
    }
    let sent = Vec::from_iter(keys.iter().map(|key| ("sent", key.as_str())));
    Ok(Redirect::to(&url("/console/upload", &sent)).into_response())
}
