//! The web console's routes. Nothing here reads a document.

use docket_books::{Settings, console_origin};
use docket_console::{Console, Hosting};
use docket_core::Fault;

use crate::ports::Ports;

pub fn console(ports: &Ports) -> Result<axum::Router, Fault> {
    let hosting = match ports.upload_urls.clone() {
        Some(urls) => Hosting::Function(urls),
        None => Hosting::Server {
            origin: Settings::read_variable(&ports.variables, "console-url", console_origin)?,
        },
    };
    let (books, store) = (ports.of_books(), ports.store.clone());
    Ok(docket_console::router(Console { books, store, hosting }))
}
