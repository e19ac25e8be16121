//! `/v1`: records, the bank, documents, events, notifications, runs and claims. The routes only translate HTTP.

mod bank;
mod claims;
mod decisions;
mod documents;
mod events;
mod notifications;
mod openapi;
mod problem;
mod records;
mod request;
mod runs;
mod schemas;
mod suppliers;

use std::sync::Arc;

use axum::middleware::from_extractor;
use axum::routing::{get, post, put};
use axum::{Json, Router};
use docket_api::{ApiKeys, DocumentIntake};
use docket_books::BooksPorts;
use docket_core::ports::{Store, UploadUrls};
use docket_events::Intake;
use http::StatusCode;
pub use openapi::document as openapi;

use self::problem::Problem;
use self::request::NoParams;

#[derive(Clone)]
struct Api {
    keys: ApiKeys,
    intake: Intake,
    documents: DocumentIntake,
    books: BooksPorts,
    store: Arc<dyn Store>,
}

/// Makes no call until the first request. Without `upload_urls`, large files come to this server.
pub fn routes(
    books: BooksPorts,
    intake: Intake,
    store: Arc<dyn Store>,
    upload_urls: Option<Arc<dyn UploadUrls>>,
) -> Router {
    let takes_uploads = upload_urls.is_none();
    let api = Api {
        keys: ApiKeys::new(intake.journal().clone()),
        documents: DocumentIntake::new(books.clone(), store.clone(), upload_urls),
        books,
        store,
        intake,
    };
    let mut v1 = Router::new()
        .route("/openapi.json", get(async || Json(openapi())))
        .route("/events", post(events::post_event))
        .route("/notifications/{id}", get(notifications::get_notification))
        .route("/notifications/{id}/read", post(notifications::mark_read))
        .route("/notifications/{id}/retry", post(notifications::retry_channels))
        .route("/runs/{id}", get(runs::get_run))
        .route("/runs/{id}/retry", post(runs::retry_run))
        .route("/documents/{id}", get(documents::get_document))
        .route("/records/{id}", get(records::get_record))
        .route("/records/{id}/file", get(records::get_file))
        .route("/records/{id}/decisions", post(decisions::post_decision))
        .route("/records/{id}/payments", post(decisions::post_payment))
        .route("/bank/imports/{id}", get(bank::get_import))
        .route("/bank/transactions/{id}/decisions", post(bank::post_transaction_decision))
        .route("/uploads", post(documents::create_upload))
        .route("/claims", post(claims::take_claim))
        .route("/claims/{id}", get(claims::get_claim))
        .route("/claims/{id}/renew", post(claims::renew_claim))
        .route("/claims/{id}/complete", post(claims::complete_claim))
        .route("/claims/{id}/release", post(claims::release_claim));
    if takes_uploads {
        v1 = v1.route("/uploads/{id}", put(documents::put_upload));
    }
    let problem = |status, detail: &'static str| async move || Problem::new(status, detail);
    let v1 = v1
        .route_layer(from_extractor::<NoParams>())
        // These read a query of their own.
        .route("/notifications", get(notifications::list_notifications))
        .route("/runs", get(runs::list_runs))
        .route("/documents", post(documents::post_document))
        .route("/records", get(records::list_records))
        .route("/bank/imports", post(bank::post_import))
        .route("/bank/transactions", get(bank::list_transactions))
        .route("/suppliers", get(suppliers::list_suppliers))
        .route("/claims", get(claims::list_claims))
        .fallback(problem(StatusCode::NOT_FOUND, "No such route. GET /v1/openapi.json lists them."))
        .method_not_allowed_fallback(problem(
            StatusCode::METHOD_NOT_ALLOWED,
            "This route does not take that method. The `Allow` header lists the ones it does.",
        ));
    Router::new().nest("/v1", v1).with_state(api)
}
