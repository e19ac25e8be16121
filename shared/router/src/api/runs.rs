use axum::Json;
use axum::extract::State;
use docket_api::{Paging, Scope};
use docket_events::{Run, RunId, RunStatus};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::request::{Id, KeyHolder, Params};
use super::{Api, Problem};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct RunQuery {
    #[param(inline)]
    status: Option<RunStatus>,
    #[param(minimum = 1, maximum = 100)]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct RunPage {
    items: Vec<Run>,
    /// Null on the last page. A short page may still have a successor.
    next_cursor: Option<String>,
}

/// List workflow runs, newest first
#[utoipa::path(
    get, path = "/v1/runs", tag = "runs", params(RunQuery),
    responses((status = 200, description = "One page.", body = RunPage)),
)]
pub async fn list_runs(
    State(api): State<Api>,
    caller: KeyHolder,
    Params(filter): Params<RunQuery>,
) -> Result<Json<RunPage>, Problem> {
    let credential = caller.with_scope(Scope::Runs)?;
    let runs = api.intake.runs().seen_by(&credential);
    let paging = Paging::new(filter.limit, filter.cursor.as_deref())?;
    let page = runs.list(filter.status, &paging).await?;
    Ok(Json(RunPage { items: page.items, next_cursor: page.next }))
}

/// Read a run
#[utoipa::path(
    get, path = "/v1/runs/{id}", tag = "runs", params(("id" = String, Path)),
    responses((status = 200, description = "The run.", body = Run)),
)]
pub async fn get_run(
    State(api): State<Api>,
    caller: KeyHolder,
    Id(id): Id,
) -> Result<Json<Run>, Problem> {
    let credential = caller.with_scope(Scope::Runs)?;
    let runs = api.intake.runs().seen_by(&credential);
    runs.get(&RunId::new(id)).await?.map(Json).ok_or_else(|| Problem::not_found("run"))
}

/// Retry a failed run
///
/// It gets three more attempts, and skips its finished steps. Any other run is left as it is.
#[utoipa::path(
    post, path = "/v1/runs/{id}/retry", tag = "runs", params(("id" = String, Path)),
    responses((status = 200, description = "The run as it now stands.", body = Run)),
)]
pub async fn retry_run(
    State(api): State<Api>,
    caller: KeyHolder,
    Id(id): Id,
) -> Result<Json<Run>, Problem> {
    let credential = caller.with_scope(Scope::Runs)?;
    let runs = api.intake.runs().seen_by(&credential);
    let retried = runs.retry(&RunId::new(id), &credential.key.name).await?;
    retried.map(|(run, _)| Json(run)).ok_or_else(|| Problem::not_found("run"))
}
