use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect, Response};
use docket_api::{Credential, Error, Paging, Scope};
use docket_books::originals::load_original;
use docket_books::{Actor, Books};
use docket_core::ids::RecordId;
use docket_core::record::Record;
use docket_core::summary::RecordSummary;
use http::header::{CONTENT_DISPOSITION, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::request::{Id, KeyHolder, Params};
use super::schemas::{FileSchema, RecordSchema};
use super::{Api, Problem};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct RecordQuery {
    /// Words, as `docket list` takes them.
    #[param(max_length = 500)]
    q: Option<String>,
    /// Such as `filed`, `review` or `open`, or several with commas. By default, any.
    status: Option<String>,
    /// Such as `2026-03`.
    month: Option<String>,
    /// `2026-03`, `2026-Q1`, `2026` or `FROM..TO`.
    period: Option<String>,
    vendor: Option<String>,
    number: Option<String>,
    currency: Option<String>,
    /// A total, or a range such as `100..200`.
    amount: Option<String>,
    category: Option<String>,
    sender: Option<String>,
    payer: Option<String>,
    project: Option<String>,
    /// `unpaid`, `part_paid` or `paid`.
    payment: Option<String>,
    #[param(minimum = 1, maximum = 100)]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct RecordPage {
    #[schema(value_type = Vec<RecordSchema>)]
    items: Vec<RecordSummary>,
    /// Null on the last page. A short page may still have a successor.
    next_cursor: Option<String>,
}

/// List or search records, newest first
#[utoipa::path(
    get, path = "/v1/records", tag = "books", params(RecordQuery),
    responses((status = 200, description = "One page.", body = RecordPage)),
)]
pub async fn list_records(
    State(api): State<Api>,
    caller: KeyHolder,
    Params(search): Params<RecordQuery>,
) -> Result<Json<RecordPage>, Problem> {
    let (books, actor) = api.books_to_read(caller).await?;
    let named = [
        ("vendor", search.vendor),
        ("number", search.number),
        ("currency", search.currency),
        ("amount", search.amount),
        ("month", search.month),
        ("period", search.period),
        ("status", search.status),
        ("category", search.category),
        ("sender", search.sender),
        ("payer", search.payer),
        ("project", search.project),
        ("payment", search.payment),
    ];
    let filter = books
        .filter(&search.q.unwrap_or_default(), &named)
        .map_err(|(name, mistyped)| Error::invalid(name.unwrap_or("q"), mistyped.0))?;
    let read = |limit, cursor| books.search_page(&actor, &filter, limit, cursor);
    let page = Paging::new(search.limit, search.cursor.as_deref())?.read_with(read).await?;
    let items = page.items.iter().map(RecordSummary::of).collect();
    Ok(Json(RecordPage { items, next_cursor: page.next }))
}

/// Read a record
#[utoipa::path(
    get, path = "/v1/records/{id}", tag = "books", params(("id" = String, Path)),
    responses((status = 200, description = "How it stands now.", body = RecordSchema)),
)]
pub async fn get_record(
    State(api): State<Api>,
    caller: KeyHolder,
    Id(id): Id,
) -> Result<Json<RecordSummary>, Problem> {
    let (books, actor) = api.books_to_read(caller).await?;
    Ok(Json(RecordSummary::of(&find(&books, &actor, &id).await?)))
}

/// Download a record's file, as it was sent
#[utoipa::path(
    get, path = "/v1/records/{id}/file", tag = "books", params(("id" = String, Path)),
    responses(
        (status = 200, description = "The file.", body = FileSchema, content_type = "application/octet-stream"),
        (status = 307, description = "In a stack, a file over 4 MB. Fetch `Location` within five minutes, with no API key."),
    ),
)]
pub async fn get_file(
    State(api): State<Api>,
    caller: KeyHolder,
    Id(id): Id,
) -> Result<Response, Problem> {
    let (books, actor) = api.books_to_read(caller).await?;
    let Record { id, original, .. } = find(&books, &actor, &id).await?;
    if let Some(url) = api.documents.download_url(&original).await? {
        return Ok(Redirect::temporary(&url).into_response());
    }
    // It is never shown inline, since a browser would run the scripts in an XML file.
    let disposition = format!("attachment; filename=\"{id}.{}\"", original.media.extension());
    let headers = [
        (CONTENT_TYPE, original.media.mime_type()),
        (CONTENT_DISPOSITION, &disposition),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Ok((headers, load_original(api.store.as_ref(), &original, &[]).await?).into_response())
}

impl Api {
    pub(super) async fn books_to_read(&self, caller: KeyHolder) -> Result<(Books, Actor), Problem> {
        let credential = caller.with_scope(Scope::Books)?;
        let books = Books::open(&self.books).await?;
        // A record lists the actions that this key may take.
        let actor = credential.decider(&books)?;
        Ok((books, actor))
    }

    pub(super) async fn books_to_change(
        &self,
        credential: &Credential,
    ) -> Result<(Books, Actor), Problem> {
        let books = Books::open(&self.books).await?;
        let actor = credential.decider(&books)?;
        Ok((books, actor))
    }
}

pub(super) async fn find(books: &Books, actor: &Actor, id: &str) -> Result<Record, Problem> {
    books.record(actor, &RecordId::new(id)).await?.ok_or_else(|| Problem::not_found("record"))
}
