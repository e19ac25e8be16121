use axum::Json;
use axum::extract::State;
use docket_api::{Paging, Scope};
use docket_events::{Notification, NotificationId};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::request::{Id, KeyHolder, Params};
use super::{Api, Problem};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct NotificationQuery {
    /// With `true`, only those not yet marked read.
    unread: Option<bool>,
    #[param(minimum = 1, maximum = 100)]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct NotificationPage {
    items: Vec<Notification>,
    /// Null on the last page. A short page may still have a successor.
    next_cursor: Option<String>,
}

/// List notifications, newest first
#[utoipa::path(
    get, path = "/v1/notifications", tag = "notifications", params(NotificationQuery),
    responses((status = 200, description = "One page.", body = NotificationPage)),
)]
pub async fn list_notifications(
    State(api): State<Api>,
    caller: KeyHolder,
    Params(filter): Params<NotificationQuery>,
) -> Result<Json<NotificationPage>, Problem> {
    let credential = caller.with_scope(Scope::Notifications)?;
    let notifications = api.intake.notifications().seen_by(&credential);
    let paging = Paging::new(filter.limit, filter.cursor.as_deref())?;
    let page = notifications.list(filter.unread.unwrap_or(false), &paging).await?;
    Ok(Json(NotificationPage { items: page.items, next_cursor: page.next }))
}

/// Read a notification
#[utoipa::path(
    get, path = "/v1/notifications/{id}", tag = "notifications", params(("id" = String, Path)),
    responses((status = 200, description = "The notification and its channels.", body = Notification)),
)]
pub async fn get_notification(
    State(api): State<Api>,
    caller: KeyHolder,
    Id(id): Id,
) -> Result<Json<Notification>, Problem> {
    let credential = caller.with_scope(Scope::Notifications)?;
    let notifications = api.intake.notifications().seen_by(&credential);
    found(notifications.get(&NotificationId::new(id)).await?)
}

/// Mark a notification read
#[utoipa::path(
    post, path = "/v1/notifications/{id}/read", tag = "notifications", params(("id" = String, Path)),
    responses((status = 200, description = "It is marked read.", body = Notification)),
)]
pub async fn mark_read(
    State(api): State<Api>,
    caller: KeyHolder,
    Id(id): Id,
) -> Result<Json<Notification>, Problem> {
    let credential = caller.with_scope(Scope::Notifications)?;
    let notifications = api.intake.notifications().seen_by(&credential);
    found(notifications.mark_read(&NotificationId::new(id)).await?)
}

/// Try a notification's failed channels again
#[utoipa::path(
    post, path = "/v1/notifications/{id}/retry", tag = "notifications", params(("id" = String, Path)),
    responses((status = 200, description = "Failed channels are pending again.", body = Notification)),
)]
pub async fn retry_channels(
    State(api): State<Api>,
    caller: KeyHolder,
    Id(id): Id,
) -> Result<Json<Notification>, Problem> {
    let credential = caller.with_scope(Scope::Notifications)?;
    let notifications = api.intake.notifications().seen_by(&credential);
    found(notifications.retry(&NotificationId::new(id), &credential.key.name).await?)
}

fn found(notification: Option<Notification>) -> Result<Json<Notification>, Problem> {
    notification.map(Json).ok_or_else(|| Problem::not_found("notification"))
}
