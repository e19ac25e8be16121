//! Drive and the Sheet, from the settings.

use std::sync::Arc;

use async_trait::async_trait;
use docket_books::Settings;
use docket_books::settings::values;
use docket_core::Fault;
use docket_core::filing::Filing;
use docket_core::ids::{DestinationId, RecordId};
use docket_core::job::Deadline;
use docket_core::ports::{Destination, Finding};

/// Each setting that names a destination, with that destination's kind.
pub const TARGETS: [(&str, &str); 2] = [("drive-folder", "drive"), ("sheet", "sheet")];

pub fn google_settings(settings: &Settings) -> Result<docket_google::GoogleSettings, Fault> {
    Ok(docket_google::GoogleSettings {
        drive_folder: settings.parse_unless_off("drive-folder")?,
        sheet: settings.parse_unless_off("sheet")?,
        audit_tab: settings.read("audit-tab", values::switch)?.unwrap_or(false),
        time_zone: settings.time_zone.clone(),
        api_url: settings.parse("google-api-url")?,
    })
}

/// One for each target that is set.
pub fn unusable(settings: &Settings, fault: &Fault) -> Vec<Arc<dyn Destination>> {
    let set = TARGETS
        .iter()
        .filter(|(name, _)| settings.text(name).is_some() && !settings.is_turned_off(name));
    set.map(|(_, kind)| Arc::new(Unusable(kind, fault.clone())) as _).collect()
}

/// Stands in for a target whose setting cannot be read. Uploads are then still taken in, and wait
/// with the cause, where a worker that refused to start would answer nobody.
struct Unusable(&'static str, Fault);

#[async_trait]
impl Destination for Unusable {
    fn id(&self) -> DestinationId {
        DestinationId::new(format!("{}/unusable", self.0))
    }

    async fn apply(&self, _: &Filing, _: Deadline) -> Result<Option<String>, Fault> {
        Err(self.1.clone())
    }

    async fn verify(&self, _: &[Filing], _: &[RecordId], _: bool) -> Result<Vec<Finding>, Fault> {
        Err(self.1.clone())
    }
}
