//! Drive and the Sheet, from the settings.

use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use async_trait::async_trait;
use docket_core::Fault;
use docket_core::filing::Filing;
use docket_core::ids::{DestinationId, RecordId};
use docket_core::job::Deadline;
use docket_core::ports::{Destination, Finding};
use docket_google::Google;
use docket_google::auth::StoredCredentials;

use crate::{Ports, Settings};

impl Settings {
    pub fn google(&self) -> Result<docket_google::Settings, Fault> {
        Ok(docket_google::Settings {
            drive_folder: parse("DOCKET_DRIVE_FOLDER", &self.drive_folder)?,
            sheet: parse("DOCKET_SHEET", &self.sheet)?,
            audit_tab: self.audit_tab,
            time_zone: self.policy.time_zone.clone(),
            api_url: parse("DOCKET_GOOGLE_API_URL", &self.google_api_url)?,
        })
    }
}

fn parse<T: FromStr<Err: Display>>(name: &str, text: &Option<String>) -> Result<Option<T>, Fault> {
    let parsed = text.as_deref().map(str::parse).transpose();
    parsed.map_err(|error| Fault::misconfigured(format!("{name}: {error}.")))
}

impl Ports {
    /// With no folder and no sheet it has no destinations, and never asks for credentials.
    pub fn google(&self, settings: &docket_google::Settings) -> Google {
        let Self { journal, store, http, secrets, .. } = self.clone();
        let clock = journal.clock().clone();
        let tokens =
            StoredCredentials::new(secrets, http.clone(), clock, settings.api_url.as_ref());
        Google::new(settings, journal, store, http, Arc::new(tokens))
    }
}

/// Stands in for a target whose setting cannot be read. Uploads are then still taken in, and wait
/// with the cause, where a worker that refused to start would answer nobody.
pub struct Unusable(pub Fault);

#[async_trait]
impl Destination for Unusable {
    fn id(&self) -> DestinationId {
        DestinationId::new("google")
    }

    async fn apply(&self, _: &Filing, _: Deadline) -> Result<Option<String>, Fault> {
        Err(self.0.clone())
    }

    async fn verify(&self, _: &[Filing], _: &[RecordId], _: bool) -> Result<Vec<Finding>, Fault> {
        Err(self.0.clone())
    }
}
