//! Real calls that show whether filing will work, for `docket doctor` and `docket setup google`.

use docket_core::Fault;

use crate::Google;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GoogleCheck {
    pub name: &'static str,
    /// What was found, or the cause and the fix.
    pub result: Result<String, Fault>,
}

impl Google {
    /// One check for each configured target. They leave only a small file in Drive's trash.
    pub async fn check(&self) -> Vec<GoogleCheck> {
        let mut checks = Vec::new();
        if let Some(drive) = &self.drive {
            checks.push(GoogleCheck { name: "Google Drive", result: drive.check().await });
        }
        if let Some(ledger) = &self.ledger {
            checks.push(GoogleCheck { name: "Google Sheet", result: ledger.writer.check().await });
        }
        checks
    }
}
