use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use docket_api::claims::{
    Claim, ClaimBody, ClaimState, CompleteBody, ReleaseBody, RenewBody, list,
};
use docket_api::{Error, Paging, Scope};
use docket_core::claims::{self, Changed, ClaimChange, ClaimId, ClaimRecord};
use docket_core::ids::Token;
use http::{HeaderMap, StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::request::{Id, KeyHolder, Params, json};
use super::{Api, Problem};

#[derive(Serialize, ToSchema)]
pub struct WonClaim {
    /// Needed to renew, complete or release. It is shown only here.
    token: String,
    #[serde(flatten)]
    claim: Claim,
}

#[derive(Serialize, ToSchema)]
pub struct ClaimConflict {
    #[serde(flatten)]
    problem: Problem,
    claim_id: String,
    holder: String,
    /// Null if the claim is done or released.
    #[schema(value_type = Option<String>, format = DateTime)]
    expires_at: Option<jiff::Timestamp>,
}

fn conflict(problem: Problem, Claim { claim_id, holder, expires_at, .. }: Claim) -> Response {
    let body = ClaimConflict { problem, claim_id: claim_id.to_string(), holder, expires_at };
    body.problem.respond_with(&body)
}

/// Claim a piece of work
#[utoipa::path(
    post, path = "/v1/claims", tag = "claims", request_body = ClaimBody,
    responses(
        (status = 201, description = "It is yours until it expires.", body = WonClaim),
        (status = 200, description = "It is done, with this result.", body = Claim),
        (status = 409, description = "Someone holds it. It is not done.", body = ClaimConflict, content_type = "application/problem+json"),
    ),
)]
pub async fn take_claim(
    State(api): State<Api>,
    caller: KeyHolder,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    let key_name = caller.with_scope(Scope::Claims)?.key.name;
    let (key, holder, hold_for) = json::<ClaimBody>(&headers, body).await?.checked()?;
    let journal = api.intake.journal();
    let (record, token) =
        claims::take(journal, &key, &holder.unwrap_or(key_name), hold_for).await?;
    let claim = view(&api, record)?;
    Ok(match (token, claim.expires_at) {
        (Some(token), _) => {
            (StatusCode::CREATED, Json(WonClaim { token: token.to_string(), claim }))
                .into_response()
        }
        (None, None) => Json(claim).into_response(),
        (None, Some(until)) => {
            let detail =
                format!("{} holds this claim until {until}. Ask again later.", claim.holder);
            let seconds = until.duration_since(journal.now()).as_secs() + 1;
            conflict(Problem::new(StatusCode::CONFLICT, detail).retry_in(seconds), claim)
        }
    })
}

/// Hold a claim for longer
#[utoipa::path(
    post, path = "/v1/claims/{id}/renew", tag = "claims", params(("id" = String, Path)), request_body = RenewBody,
    responses(
        (status = 200, description = "It has a new expiry.", body = Claim),
        (status = 409, description = "The token is stale.", body = ClaimConflict, content_type = "application/problem+json"),
    ),
)]
pub async fn renew_claim(
    State(api): State<Api>,
    caller: KeyHolder,
    Id(id): Id,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    caller.with_scope(Scope::Claims)?;
    apply(&api, id, json::<RenewBody>(&headers, body).await?.checked()).await
}

/// Record a claim's result
#[utoipa::path(
    post, path = "/v1/claims/{id}/complete", tag = "claims", params(("id" = String, Path)), request_body = CompleteBody,
    responses(
        (status = 200, description = "It is done. A repeat keeps the first result.", body = Claim),
        (status = 409, description = "The token is stale.", body = ClaimConflict, content_type = "application/problem+json"),
    ),
)]
pub async fn complete_claim(
    State(api): State<Api>,
    caller: KeyHolder,
    Id(id): Id,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    caller.with_scope(Scope::Claims)?;
    apply(&api, id, json::<CompleteBody>(&headers, body).await?.checked()).await
}

/// Give a claim up
#[utoipa::path(
    post, path = "/v1/claims/{id}/release", tag = "claims", params(("id" = String, Path)), request_body = ReleaseBody,
    responses(
        (status = 200, description = "Anyone may take it.", body = Claim),
        (status = 409, description = "The token is stale.", body = ClaimConflict, content_type = "application/problem+json"),
    ),
)]
pub async fn release_claim(
    State(api): State<Api>,
    caller: KeyHolder,
    Id(id): Id,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    caller.with_scope(Scope::Claims)?;
    apply(&api, id, json::<ReleaseBody>(&headers, body).await?.checked()).await
}

async fn apply(
    api: &Api,
    id: String,
    asked: Result<(Token, ClaimChange), Error>,
) -> Result<Response, Problem> {
    let (token, change) = asked?;
    match claims::change(api.intake.journal(), &ClaimId::new(id), &token, change).await? {
        Changed::Accepted(record) => Ok(Json(view(api, record)?).into_response()),
        Changed::Stale(record) => {
            let detail = "This token does not hold the claim: it was released, completed or \
                          taken over. Stop the work, and claim it again to see how it stands.";
            Ok(conflict(
                Problem::new(StatusCode::CONFLICT, detail).about("token"),
                view(api, record)?,
            ))
        }
        Changed::NoSuchClaim => Err(Problem::not_found("claim")),
    }
}

/// Read a claim
#[utoipa::path(
    get, path = "/v1/claims/{id}", tag = "claims", params(("id" = String, Path)),
    responses((status = 200, description = "The claim.", body = Claim)),
)]
pub async fn get_claim(
    State(api): State<Api>,
    caller: KeyHolder,
    Id(id): Id,
) -> Result<Json<Claim>, Problem> {
    caller.with_scope(Scope::Claims)?;
    view(&api, api.intake.journal().load(&ClaimId::new(id)).await?.facts).map(Json)
}

fn view(api: &Api, record: ClaimRecord) -> Result<Claim, Problem> {
    Claim::of(record, api.intake.journal().now()).ok_or_else(|| Problem::not_found("claim"))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct ClaimQuery {
    #[param(inline)]
    status: Option<ClaimState>,
    sender: Option<String>,
    #[param(minimum = 1, maximum = 100)]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct ClaimPage {
    items: Vec<Claim>,
    /// Null on the last page. A short page may still have a successor.
    next_cursor: Option<String>,
}

/// List every key's claims, newest first
#[utoipa::path(
    get, path = "/v1/claims", tag = "claims", params(ClaimQuery),
    responses((status = 200, description = "One page.", body = ClaimPage)),
)]
pub async fn list_claims(
    State(api): State<Api>,
    caller: KeyHolder,
    Params(filter): Params<ClaimQuery>,
) -> Result<Json<ClaimPage>, Problem> {
    caller.with_scope(Scope::Claims)?;
    let paging = Paging::new(filter.limit, filter.cursor.as_deref())?;
    let page = list(api.intake.journal(), filter.sender.as_deref(), filter.status, &paging).await?;
    Ok(Json(ClaimPage { items: page.items, next_cursor: page.next }))
}
