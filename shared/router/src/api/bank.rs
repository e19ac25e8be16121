use axum::Json;
use axum::body::Body;
use axum::extract::State;
use docket_api::{Error, Paging, Scope};
use docket_bank::Answers;
use docket_books::{ImportId, ImportView, TransactionFilter, TransactionView};
use docket_core::ids::TransactionId;
use docket_core::typed::Mistyped;
use http::{HeaderMap, StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::decisions::record_id;
use super::request::{Id, KeyHolder, Params, bytes, json};
use super::schemas::{FileSchema, ImportSchema, TransactionSchema};
use super::{Api, Problem};

/// What a function on AWS can take. A folder has the same limit, so that one client serves both.
const STATEMENT_BYTES_MAX: usize = 4 << 20;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct StatementQuery {
    /// Your name for the account, such as `main`.
    #[param(required = true, value_type = String, min_length = 1, max_length = 60)]
    account: Option<String>,
    /// The file's name, for people.
    name: Option<String>,
    /// For a file that names none.
    currency: Option<String>,
    /// `dmy`, `mdy` or `ymd`, for a file that leaves it open.
    date_order: Option<String>,
    /// `negative` or `positive`, for a file that leaves it open.
    spending: Option<String>,
    /// `included` or `extra`, for a file that leaves it open.
    fees: Option<String>,
}

/// Import a bank statement
///
/// The body is the file, of up to 4 MB. The same file is imported once.
#[utoipa::path(
    post, path = "/v1/bank/imports", tag = "decide", params(StatementQuery),
    request_body(content((FileSchema = "application/octet-stream"))),
    responses((status = 202, description = "It is stored and queued.", body = ImportSchema)),
)]
pub async fn post_import(
    State(api): State<Api>,
    caller: KeyHolder,
    Params(statement): Params<StatementQuery>,
    headers: HeaderMap,
    body: Body,
) -> Result<(StatusCode, Json<ImportView>), Problem> {
    let credential = caller.with_scope(Scope::Decide)?;
    let StatementQuery { account, name, currency, date_order, spending, fees } = statement;
    let account = account
        .ok_or_else(|| Error::invalid("account", "Name the account, as in `?account=main`."))?;
    let mut answers = Answers::default();
    let given = [
        ("currency", currency),
        ("date_order", date_order),
        ("spending", spending),
        ("fees", fees),
    ];
    for (field, text) in given {
        text.map(|text| answers.set(field, &text)).transpose().map_err(blame(field))?;
    }
    let if_larger = "The statement is larger than 4 MB. Export a shorter period.";
    let file = bytes(&headers, body, STATEMENT_BYTES_MAX, if_larger).await?;
    if file.is_empty() {
        return Err(Error::invalid("body", "The body is empty. Send the statement itself.").into());
    }
    let (books, actor) = api.books_to_change(&credential).await?;
    let file = (name.as_deref().unwrap_or("statement"), file);
    let (id, _) =
        books.import_statement(&actor, api.store.as_ref(), file, &account, answers).await?;
    Ok((StatusCode::ACCEPTED, found(books.import(&actor, &id).await?)?))
}

/// Read an import's outcome
#[utoipa::path(
    get, path = "/v1/bank/imports/{id}", tag = "books", params(("id" = String, Path)),
    responses((status = 200, description = "How it stands now.", body = ImportSchema)),
)]
pub async fn get_import(
    State(api): State<Api>,
    caller: KeyHolder,
    Id(id): Id,
) -> Result<Json<ImportView>, Problem> {
    let (books, actor) = api.books_to_read(caller).await?;
    found(books.import(&actor, &ImportId::new(id)).await?)
}

fn found(import: Option<ImportView>) -> Result<Json<ImportView>, Problem> {
    import.map(Json).ok_or_else(|| Problem::not_found("import"))
}

fn blame(field: &str) -> impl Fn(Mistyped) -> Error {
    move |Mistyped(advice)| Error::invalid(field, advice)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct TransactionQuery {
    account: Option<String>,
    /// `2026-03`, `2026-Q1`, `2026` or `FROM..TO`.
    period: Option<String>,
    /// `matched`, `suggested`, `missing` or `no_document`, or several with commas.
    status: Option<String>,
    #[param(minimum = 1, maximum = 100)]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct TransactionPage {
    #[schema(value_type = Vec<TransactionSchema>)]
    items: Vec<TransactionView>,
    /// Null on the last page.
    next_cursor: Option<String>,
}

/// List bank transactions, oldest first
#[utoipa::path(
    get, path = "/v1/bank/transactions", tag = "books", params(TransactionQuery),
    responses((status = 200, description = "One page.", body = TransactionPage)),
)]
pub async fn list_transactions(
    State(api): State<Api>,
    caller: KeyHolder,
    Params(TransactionQuery { account, period, status, limit, cursor }): Params<TransactionQuery>,
) -> Result<Json<TransactionPage>, Problem> {
    let (books, actor) = api.books_to_read(caller).await?;
    let paging = Paging::new(limit, cursor.as_deref())?;
    let period = period.map(|it| books.period(&it)).transpose().map_err(blame("period"))?;
    let statuses = status.iter().flat_map(|it| it.split(',')).map(str::parse);
    let statuses = statuses.collect::<Result<_, _>>().map_err(blame("status"))?;
    let all = books.transactions(&actor, &TransactionFilter { account, period, statuses }).await?;
    let page = paging.of_list(all, |it| {
        format!("{} {}\n{:010} {}", it.date, it.account, it.row, it.transaction)
    });
    Ok(Json(TransactionPage { items: page.items, next_cursor: page.next }))
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum TransactionAction {
    Match,
    Unmatch,
    Dismiss,
    /// Takes a dismissal back.
    Restore,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"action": "dismiss", "reason": "Bank fee"})))]
pub struct TransactionDecision {
    action: TransactionAction,
    /// For `match`, by default those suggested. For `unmatch`, by default all.
    #[serde(default)]
    records: Vec<String>,
    /// For `match`: it pays the bills in full, though it is for less.
    #[serde(default)]
    settles: bool,
    /// For `dismiss`: why it needs no document.
    #[schema(max_length = 200)]
    reason: Option<String>,
}

/// Decide about a bank transaction
#[utoipa::path(
    post, path = "/v1/bank/transactions/{id}/decisions", tag = "decide",
    params(("id" = String, Path)), request_body = TransactionDecision,
    responses((status = 200, description = "The transaction after the decision.", body = TransactionSchema)),
)]
pub async fn post_transaction_decision(
    State(api): State<Api>,
    caller: KeyHolder,
    Id(id): Id,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<TransactionView>, Problem> {
    use TransactionAction::{Dismiss, Match, Restore, Unmatch};
    let (credential, id) = (caller.with_scope(Scope::Decide)?, TransactionId::new(id));
    let TransactionDecision { action, records, settles, reason } = json(&headers, body).await?;
    let reason = reason.filter(|it| !it.trim().is_empty());
    if reason.is_some() != (action == Dismiss) {
        Err(Error::invalid(
            "reason",
            "`dismiss` needs a `reason`, and no other action takes one.",
        ))?;
    } else if !records.is_empty() && !matches!(action, Match | Unmatch) {
        Err(Error::invalid("records", "Only `match` and `unmatch` take `records`."))?;
    } else if settles && action != Match {
        Err(Error::invalid("settles", "Only `match` takes `settles`."))?;
    }
    let records: Vec<_> =
        records.iter().map(|it| record_id("records", it)).collect::<Result<_, _>>()?;
    let (books, actor) = api.books_to_change(&credential).await?;
    Ok(Json(match action {
        Match => books.match_transaction(&actor, &id, &records, settles).await?,
        Unmatch => books.unmatch_transaction(&actor, &id, &records).await?,
        Dismiss | Restore => books.dismiss_transaction(&actor, &id, reason.as_deref()).await?,
    }))
}
