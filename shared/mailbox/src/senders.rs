//! Whose mail may be filed unaided: those who are listed, and those whose bill a person has approved.

use std::collections::BTreeSet;
use std::str::FromStr;

use docket_core::Fault;
use docket_core::ids::{RecordId, hashed_key};
use docket_core::journal::{Journal, State, Stream};
use docket_core::ports::Announcement;
use docket_core::text::one_line;
use docket_core::upload::{Person, Route};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::authentication::is_within;

/// Keeps a sender's head small.
const APPROVALS_MAX: usize = 20;

/// Addresses, and domains with their subdomains.
#[derive(Debug, Default)]
pub struct ListedSenders(Vec<String>);

impl FromStr for ListedSenders {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let entry = |word: &str| {
            let entry = word.trim_start_matches('*').trim_start_matches('@').to_lowercase();
            let domain = domain_of(&entry);
            let is_domain = domain.contains('.')
                && domain.split('.').all(|it| {
                    !it.is_empty() && it.chars().all(|c| c.is_alphanumeric() || c == '-')
                });
            let advice = "is no address or domain; write them like ada@example.org, acme.example";
            is_domain.then_some(entry).ok_or_else(|| format!("\"{}\" {advice}", one_line(word, 60)))
        };
        let words = text.split(|c: char| c.is_whitespace() || c == ',' || c == ';');
        words.filter(|word| !word.is_empty()).map(entry).collect::<Result<_, _>>().map(Self)
    }
}

impl ListedSenders {
    pub fn include(&self, address: &str) -> bool {
        self.0.iter().any(|entry| entry == address || is_within(domain_of(address), entry))
    }
}

pub fn domain_of(address: &str) -> &str {
    address.rsplit('@').next().unwrap_or(address)
}

docket_core::identity!(SenderId);

/// One address. It is known while a bill that a person approved from it is in the books.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sender {
    approved: BTreeSet<RecordId>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SenderEvent {
    Approved { record: RecordId, by: Person },
    Withdrawn { record: RecordId },
}

impl Stream for Sender {
    const KIND: &'static str = "mail-sender";
    type Id = SenderId;
    type Event = SenderEvent;

    fn apply(&mut self, _: Timestamp, event: &SenderEvent) {
        match event {
            SenderEvent::Approved { record, .. } => self.approved.insert(record.clone()),
            SenderEvent::Withdrawn { record } => self.approved.remove(record),
        };
    }
}

impl Sender {
    fn id(address: &str) -> SenderId {
        SenderId::new(hashed_key([address]))
    }

    pub async fn is_known(journal: &Journal, address: &str) -> Result<bool, Fault> {
        Ok(!journal.load::<Self>(&Self::id(address)).await?.facts.approved.is_empty())
    }

    pub async fn learn(journal: &Journal, announcement: &Announcement) -> Result<(), Fault> {
        let mailed =
            announcement.record.as_ref().filter(|it| it.origin.submitter.route == Route::Email);
        let Some(record) = mailed else { return Ok(()) };
        let approval =
            record.decided.as_ref().filter(|it| it.action.files() && !it.by.is(&Person::docket()));
        let learn = |State { facts: Self { approved }, .. }: &State<Self>| {
            let record = record.id.clone();
            match (announcement.event, approved.contains(&record)) {
                ("document.filed", false) if approved.len() < APPROVALS_MAX => {
                    Some(SenderEvent::Approved { record, by: approval?.by.clone() })
                }
                ("document.voided", true) => Some(SenderEvent::Withdrawn { record }),
                _ => None,
            }
        };
        journal.append_if(&Self::id(&record.origin.submitter.id), learn).await.map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_domain_covers_its_subdomains_and_an_address_only_itself() {
        let listed: ListedSenders = "Ada@Example.org; @acme.example".parse().unwrap();
        for address in ["ada@example.org", "x@acme.example", "x@mail.acme.example"] {
            assert!(listed.include(address), "{address}");
        }
        for address in ["bob@example.org", "x@notacme.example", "acme.example@x.example"] {
            assert!(!listed.include(address), "{address}");
        }
        assert!("com".parse::<ListedSenders>().is_err());
    }
}
