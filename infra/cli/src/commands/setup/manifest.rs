//! The Slack app's manifest, and the address that goes into it.

use std::str::FromStr;

use serde_json::Value;
use url::Url;

use crate::site::{Location, Site};

const MANIFEST: &str = include_str!("../../../../slack/manifest.json");

/// In a folder of books, the file that remembers the address for `docket doctor`.
pub const URL_FILE: &str = ".public-url";

/// Where each of Docket's Slack routes belongs in the manifest.
const ROUTES: [(&str, &str); 3] = [
    ("/settings/event_subscriptions/request_url", "/slack/events"),
    ("/settings/interactivity/request_url", "/slack/interactions"),
    ("/features/slash_commands/0/url", "/slack/commands"),
];

/// The address at which Slack reaches Docket, without a final slash.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PublicUrl(String);

impl FromStr for PublicUrl {
    type Err = &'static str;

    /// Also takes a bare host, or the URL of one of the routes.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let text = if text.contains("://") { text.to_owned() } else { format!("https://{text}") };
        let is_plain = |url: &Url| {
            matches!(url.scheme(), "http" | "https") && url.query().or(url.fragment()).is_none()
        };
        let url = Url::parse(&text).ok().filter(is_plain);
        let url = url.ok_or("give an address like https://docket.example.com")?;
        let base = url.as_str().trim_end_matches('/');
        let base = ROUTES.iter().find_map(|(_, route)| base.strip_suffix(route)).unwrap_or(base);
        Ok(Self(base.to_owned()))
    }
}

impl PublicUrl {
    pub fn of(site: &Site) -> Option<Self> {
        match &site.location {
            Location::Folder { root, .. } => {
                std::fs::read_to_string(root.join(URL_FILE)).ok()?.parse().ok()
            }
            #[cfg(feature = "aws")]
            Location::Stack(aws) => aws.variable("DOCKET_URL")?.parse().ok(),
        }
    }

    pub fn join(&self, path: &str) -> String {
        format!("{}{path}", self.0)
    }

    pub fn is_https(&self) -> bool {
        self.0.starts_with("https:")
    }

    pub fn manifest(&self) -> anyhow::Result<Value> {
        let mut manifest: Value = serde_json::from_str(MANIFEST)?;
        for (place, route) in ROUTES {
            let url = manifest.pointer_mut(place);
            *url.ok_or_else(|| anyhow::anyhow!("The manifest lacks {place}."))? =
                self.join(route).into();
        }
        Ok(manifest)
    }
}

/// Opens Slack's "create an app" page with the manifest filled in.
pub fn creation_link(manifest: &Value) -> anyhow::Result<Url> {
    let query = [("new_app", "1".to_owned()), ("manifest_json", manifest.to_string())];
    Ok(Url::parse_with_params("https://api.slack.com/apps", query)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_taken_as_it_is_pasted() {
        for text in
            ["books.example", " https://books.example/ ", "https://books.example/slack/events"]
        {
            assert_eq!(text.parse::<PublicUrl>().unwrap().join(""), "https://books.example");
        }
        for text in ["", "ftp://books.example", "https://books.example/?a=b", "not a url"] {
            assert!(text.parse::<PublicUrl>().is_err(), "{text}");
        }
    }
}
