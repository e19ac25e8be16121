//! The web console: server-rendered pages that only parse and print over the books' service.
//!
//! It links no parser. The only pictures that it shows are those that the worker encoded.

mod assets;
mod bank;
mod bulk;
mod charts;
mod due;
mod form;
mod guard;
mod layout;
mod lists;
mod overview;
mod parts;
mod periods;
mod record;
mod settings;
mod sign_in;
mod suppliers;
mod upload;
mod visit;

use std::sync::Arc;

use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::response::Redirect;
use axum::routing::{any, get, post};
use docket_books::BooksPorts;
use docket_core::media::FILE_BYTES_MAX;
use docket_core::ports::{Store, UploadUrls};

/// Lambda takes and gives 6 MB, of which base64 leaves three quarters.
const FUNCTION_FILE_BYTES_MAX: usize = 4 * 1024 * 1024;

#[derive(Clone)]
pub struct Console {
    pub books: BooksPorts,
    pub store: Arc<dyn Store>,
    pub hosting: Hosting,
}

#[derive(Clone)]
pub enum Hosting {
    /// `docket serve`. It answers on loopback, and under this origin if there is one.
    Server { origin: Option<String> },
    /// A function URL, which has TLS and routes only its own host.
    Function(Arc<dyn UploadUrls>),
}

impl Console {
    fn file_bytes_max(&self) -> usize {
        match self.hosting {
            Hosting::Server { .. } => FILE_BYTES_MAX,
            Hosting::Function(_) => FUNCTION_FILE_BYTES_MAX,
        }
    }
}

pub fn router(console: Console) -> Router {
    let home = || get(async || Redirect::to("/console/"));
    Router::new()
        .route("/", home())
        .route("/console", home())
        .route("/console/", get(overview::page))
        .route("/console/assets/{name}", get(assets::file))
        .route("/console/sign-in", get(sign_in::page).post(sign_in::spend))
        .route("/console/sign-out", post(sign_in::sign_out))
        .route("/console/inbox", get(lists::inbox))
        .route("/console/review", get(lists::first_review))
        .route("/console/search", get(lists::search))
        .route("/console/bulk", post(bulk::act))
        .route("/console/retry", post(bulk::retry_upload))
        .route("/console/join", post(record::pages::join))
        .route("/console/records/{id}", get(record::page).post(record::decide::act))
        .route("/console/records/{id}/file", get(record::files::original))
        .route("/console/records/{id}/pages/{page}", get(record::files::picture))
        .route("/console/records/{id}/viewer", get(record::viewer::fragment))
        .route("/console/records/{id}/payments", post(record::facts::pay))
        .route("/console/records/{id}/split", get(record::pages::page).post(record::pages::split))
        .route("/console/upload", get(upload::page).post(upload::take))
        .route("/console/upload/tickets", post(upload::ticket))
        .route("/console/due", get(due::page))
        .route("/console/bank", get(bank::page))
        .route(
            "/console/bank/statements",
            get(bank::statements::page).post(bank::statements::import),
        )
        .route("/console/bank/statements/{id}/undo", post(bank::statements::undo))
        .route("/console/bank/{id}", get(bank::transaction::page).post(bank::transaction::act))
        .route("/console/suppliers", get(suppliers::list))
        .route("/console/suppliers/{id}", get(suppliers::page).post(suppliers::change))
        .route("/console/periods", get(periods::page).post(periods::change))
        .route("/console/settings", get(settings::page).post(settings::change))
        .route(
            "/console/{*unknown}",
            any(async |_: visit::Visit| visit::ErrorPage::unknown("page")),
        )
        .route_layer(from_fn_with_state(console.clone(), guard::guard))
        .with_state(console)
}
