//! The real reader, Google's real sign-in, and the checks of `docket doctor` that try them.

mod checkup;
mod reading;

use std::sync::Arc;

use docket_books::settings::values;
use docket_books::{Settings, StatementReader};
use docket_core::Fault;
use docket_core::ports::Reader;
use docket_google::auth::{StoredCredentials, Tokens};
use docket_jobs::Handler;

pub use self::checkup::{Check, Doctor, Health};
pub use self::reading::{ModelAccess, model_of, reader};
use crate::google::google_settings;
use crate::ports::Ports;
use crate::wiring::Adapters;

pub struct Live;

impl Adapters for Live {
    fn reader(&self, settings: &Settings, ports: &Ports) -> Result<Arc<dyn Reader>, Fault> {
        reader(settings, ModelAccess::of(ports))
    }

    fn statements(&self) -> Arc<dyn StatementReader> {
        reading::statements()
    }

    fn google_tokens(
        &self,
        settings: &docket_google::GoogleSettings,
        ports: &Ports,
    ) -> Arc<dyn Tokens> {
        let (Ports { secrets, http, .. }, clock) = (ports.clone(), ports.journal.clock().clone());
        Arc::new(StoredCredentials::new(secrets, http, clock, settings.api_url.as_ref()))
    }

    fn handlers(&self, settings: &Settings, ports: &Ports) -> Vec<Arc<dyn Handler>> {
        vec![Arc::new(Doctor::new(settings, ports))]
    }
}

/// Reads each value that the books hold only as text.
pub fn check_settings(settings: &Settings) -> Result<(), Fault> {
    reading::ReaderSettings::of(settings)?;
    settings.read("cache-size", values::count::<usize>)?;
    docket_mailbox::MailSettings::of(settings)?;
    google_settings(settings).map(drop)
}
