//! Lenient reading of Slack's JSON.

use serde_json::Value;

/// Slack adds fields, nulls them and changes their types without notice. Read through this, an
/// odd field counts as absent, where a derived struct would drop the whole upload.
pub trait JsonFields {
    /// `None` also for the empty string, which stubs use for "unknown".
    fn text(&self, key: &str) -> Option<&str>;
    fn flag(&self, key: &str) -> bool;
    fn list(&self, key: &str) -> &[Value];
}

impl JsonFields for Value {
    fn text(&self, key: &str) -> Option<&str> {
        self[key].as_str().filter(|text| !text.is_empty())
    }

    fn flag(&self, key: &str) -> bool {
        self[key] == true
    }

    fn list(&self, key: &str) -> &[Value] {
        self[key].as_array().map_or(&[], Vec::as_slice)
    }
}
