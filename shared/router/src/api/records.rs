use std::collections::BTreeMap;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect, Response};
use docket_api::input::read_object;
use docket_api::{Error, Paging, Reference, Scope};
use docket_books::originals::load_original;
use docket_books::{Actor, Books};
use docket_core::bill::Field;
use docket_core::correction::TypedCorrection;
use docket_core::decision::{Action, DecisionRequest, Subject, Verb};
use docket_core::ids::{ContentHash, RecordId, RequestId, hashed_key};
use docket_core::record::Record;
use docket_core::summary::RecordSummary;
use docket_core::text::one_line;
use http::HeaderMap;
use http::header::{CONTENT_DISPOSITION, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};

use super::openapi::{FileSchema, RecordSchema};
use super::request::{Caller, Id, Params, json_bytes, reference};
use super::{Api, Problem};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
// A mistyped filter would otherwise match everything.
#[serde(deny_unknown_fields)]
pub struct Search {
    /// Words, as `docket list` takes them.
    #[param(max_length = 500)]
    q: Option<String>,
    /// Such as `filed`, `review` or `open`, or several with commas. By default, any.
    status: Option<String>,
    /// Such as `2026-03`.
    month: Option<String>,
    vendor: Option<String>,
    number: Option<String>,
    currency: Option<String>,
    /// A total, or a range such as `100..200`.
    amount: Option<String>,
    category: Option<String>,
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
    get, path = "/v1/records", tag = "books", params(Search),
    responses((status = 200, description = "One page.", body = RecordPage)),
)]
pub async fn list_records(
    State(api): State<Api>,
    caller: Caller,
    Params(search): Params<Search>,
) -> Result<Json<RecordPage>, Problem> {
    let (books, actor) = api.books_to_read(caller).await?;
    let Search { q, status, month, vendor, number, currency, amount, category, limit, cursor } =
        search;
    let named = [
        ("vendor", vendor),
        ("number", number),
        ("currency", currency),
        ("amount", amount),
        ("month", month),
        ("status", status),
        ("category", category),
    ];
    let filter = books
        .filter(&q.unwrap_or_default(), &named)
        .map_err(|(name, mistyped)| Error::invalid(name.unwrap_or("q"), mistyped.0))?;
    let read = |limit, cursor| books.search_page(&actor, &filter, limit, cursor);
    let page = Paging::new(limit, cursor.as_deref())?.read_with(read).await?;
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
    caller: Caller,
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
    caller: Caller,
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

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"action": "correct", "revision": 0, "fields": {"total": "238.00"}})))]
pub struct DecisionBody {
    /// `approve`, `correct`, `reject`, `void`, `reopen`, `same_bill`, `replace` or `retry`.
    #[schema(value_type = String)]
    action: Verb,
    /// The record's `revision`, as it was when the decision was made.
    revision: u32,
    /// For `correct`: any of `vendor`, `kind`, `number`, `date`, `due_date`, `currency`, `total`,
    /// `tax`, `category` and `iban`, as text. Null clears a field.
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, Option<String>>)]
    fields: BTreeMap<String, Box<RawValue>>,
    /// For `correct`: fields that are right as they stand.
    #[serde(default)]
    confirm: Vec<String>,
    /// For `same_bill` and `replace`: the record that it matched. Needed only if it matched several.
    other: Option<String>,
    /// For the trail.
    #[schema(max_length = 500)]
    reason: Option<String>,
}

/// Decide about a record
///
/// A repeat of the same body gets the first answer, with the record as it stands by then.
#[utoipa::path(
    post, path = "/v1/records/{id}/decisions", tag = "decide", params(("id" = String, Path)),
    request_body = DecisionBody,
    responses((status = 200, description = "The record after the decision.", body = RecordSchema)),
)]
pub async fn post_decision(
    State(api): State<Api>,
    caller: Caller,
    Id(id): Id,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<RecordSummary>, Problem> {
    let (credential, reference) = (caller.with_scope(Scope::Decide)?, reference(&headers)?);
    let bytes = json_bytes(&headers, body).await?;
    let body: DecisionBody = read_object(&bytes)?.0;
    let books = Books::open(&api.books).await?;
    let actor = credential.decider(&books)?;
    let record = books.record_at(&actor, &RecordId::new(&id), body.revision).await?;
    let record = record.ok_or_else(|| Problem::not_found("record"))?;

    match body.action(&books, &record)? {
        Some(action) => {
            // The body always counts, so that a reference used again cannot pass off one decision
            // as done by answering for another.
            let reference = reference.as_ref().map_or("", Reference::as_str);
            let key = hashed_key([&credential.id, reference, &ContentHash::of(&bytes).to_string()]);
            let (id, DecisionBody { revision, reason, .. }) =
                (RequestId::new(format!("api/{key}")), body);
            let request = DecisionRequest { id, record: record.id, revision, action, reason };
            books.decide(&actor, &request).await?;
        }
        None => _ = books.retry(&actor, &Subject::Record(record.id)).await?,
    }
    Ok(Json(RecordSummary::of(&find(&books, &actor, &id).await?)))
}

impl DecisionBody {
    /// `None` for a retry, which makes no revision.
    fn action(&self, books: &Books, record: &Record) -> Result<Option<Action>, Problem> {
        let is_typed = !self.fields.is_empty() || !self.confirm.is_empty();
        if is_typed != (self.action == Verb::Correct) {
            let detail = "`correct` needs `fields` or `confirm`, and no other action takes them.";
            return Err(Error::invalid("fields", detail).into());
        }
        if self.other.is_some() && !matches!(self.action, Verb::SameBill | Verb::Replace) {
            let detail = "Only `same_bill` and `replace` take `other`.";
            return Err(Error::invalid("other", detail).into());
        }
        let other = || record.matched(self.other.as_deref()).map_err(docket_books::Error::from);
        Ok(Some(match self.action {
            Verb::Approve => Action::Approve,
            Verb::Reject => Action::Reject,
            Verb::Void => Action::Void,
            Verb::Reopen => Action::Reopen,
            Verb::SameBill => Action::SameBill { of: other()? },
            Verb::Replace => Action::Replace { earlier: other()? },
            Verb::Correct => {
                let changes = books.correction(record, &self.typed()?).map_err(|mut errors| {
                    let (field, advice) =
                        errors.pop_first().unwrap_or((Field::Total, String::new()));
                    Error::invalid(&format!("fields.{}", field.name()), advice)
                })?;
                Action::Correct { changes: Box::new(changes) }
            }
            Verb::Retry => return Ok(None),
        }))
    }

    fn typed(&self) -> Result<TypedCorrection, Error> {
        let field = |list: &str, name: &String| {
            let unknown = format!("A record has no field `{}`.", one_line(name, 60));
            Field::named(name).ok_or_else(|| Error::invalid(list, unknown))
        };
        let mut typed = TypedCorrection::default();
        for (name, json) in &self.fields {
            // A number keeps the digits that were sent, which a float would not.
            let is_number = json.get().starts_with(|c: char| c.is_ascii_digit() || c == '-');
            let text = match serde_json::from_str::<Option<String>>(json.get()) {
                Ok(text) => text.unwrap_or_default(),
                Err(_) if is_number => json.get().to_owned(),
                Err(_) => return Err(Error::invalid("fields", "Each value is text, or null.")),
            };
            let field = field("fields", name)?;
            typed.texts.insert(field, as_json_means_it(field, text));
        }
        typed.confirmed =
            self.confirm.iter().map(|it| field("confirm", it)).collect::<Result<_, _>>()?;
        Ok(typed)
    }
}

/// In JSON `1.234` is little more than one, whatever a person in the books' locale would mean by it.
/// A fourth decimal place leaves no other reading.
fn as_json_means_it(field: Field, text: String) -> String {
    let has_thousandths = text.parse::<Decimal>().is_ok_and(|amount| amount.scale() == 3);
    if matches!(field, Field::Total | Field::Tax) && has_thousandths { text + "0" } else { text }
}

impl Api {
    async fn books_to_read(&self, caller: Caller) -> Result<(Books, Actor), Problem> {
        let credential = caller.with_scope(Scope::Books)?;
        let books = Books::open(&self.books).await?;
        // A record lists the actions that this key may take.
        let actor = credential.decider(&books)?;
        Ok((books, actor))
    }
}

async fn find(books: &Books, actor: &Actor, id: &str) -> Result<Record, Problem> {
    books.record(actor, &RecordId::new(id)).await?.ok_or_else(|| Problem::not_found("record"))
}
