use axum::Json;
use axum::extract::State;
use docket_api::Paging;
use docket_books::SupplierView;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::request::{KeyHolder, Params};
use super::schemas::SupplierSchema;
use super::{Api, Problem};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct SupplierQuery {
    #[param(minimum = 1, maximum = 100)]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct SupplierPage {
    #[schema(value_type = Vec<SupplierSchema>)]
    items: Vec<SupplierView>,
    /// Null on the last page.
    next_cursor: Option<String>,
}

/// List suppliers, by name
#[utoipa::path(
    get, path = "/v1/suppliers", tag = "books", params(SupplierQuery),
    responses((status = 200, description = "One page.", body = SupplierPage)),
)]
pub async fn list_suppliers(
    State(api): State<Api>,
    caller: KeyHolder,
    Params(SupplierQuery { limit, cursor }): Params<SupplierQuery>,
) -> Result<Json<SupplierPage>, Problem> {
    let (books, actor) = api.books_to_read(caller).await?;
    let paging = Paging::new(limit, cursor.as_deref())?;
    let position = |it: &SupplierView| format!("{}\n{}", it.name.to_lowercase(), it.supplier);
    let page = paging.of_list(books.suppliers(&actor).await?, position);
    Ok(Json(SupplierPage { items: page.items, next_cursor: page.next }))
}
