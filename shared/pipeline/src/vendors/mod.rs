//! What the books remember about a vendor: people's corrections, and its bank accounts.

mod accounts;
mod rules;

use std::collections::{BTreeMap, BTreeSet};

pub use accounts::{check_account, distrust_account};
use docket_core::ids::{RecordId, hashed_key};
use docket_core::journal::{Index, Listing, Stream};
use docket_core::upload::Person;
use jiff::Timestamp;
pub use rules::{apply_rules, forget, learn, rules};
use serde::{Deserialize, Serialize};

use docket_core::names::vendor_key;

const RULES_SHELF: &str = "vendor/rules";

docket_core::identity!(VendorId);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Vendor {
    rule: Option<VendorRule>,
    /// When a person last changed the rule. A replay of an older correction changes nothing.
    rule_changed_at: Option<Timestamp>,
    /// By IBAN, with the record that made it known.
    accounts: BTreeMap<String, Option<RecordId>>,
    /// Accounts whose record was then voided or rejected.
    distrusted: BTreeSet<String>,
}

/// Learned from a correction, and applied to the vendor's later documents.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct VendorRule {
    /// As documents are read.
    pub vendor: String,
    pub rename_to: Option<String>,
    pub category: Option<String>,
    /// Of the corrected bill. A bill with another is from another company, and keeps its name.
    pub tax_id: Option<String>,
    pub by: Person,
    pub at: Timestamp,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum VendorEvent {
    Learned { rule: VendorRule },
    Forgotten { by: Person },
    AccountSeen { iban: String, approved_on: Option<RecordId> },
    AccountDistrusted { iban: String },
}

impl Stream for Vendor {
    const KIND: &'static str = "vendor";
    type Id = VendorId;
    type Event = VendorEvent;

    fn apply(&mut self, at: Timestamp, event: &VendorEvent) {
        match event.clone() {
            VendorEvent::Learned { rule } => {
                self.rule_changed_at = Some(rule.at);
                self.rule =
                    Some(rule).filter(|rule| rule.rename_to.is_some() || rule.category.is_some());
            }
            VendorEvent::Forgotten { .. } => (self.rule, self.rule_changed_at) = (None, Some(at)),
            VendorEvent::AccountSeen { iban, approved_on } => {
                drop(self.accounts.insert(iban, approved_on))
            }
            VendorEvent::AccountDistrusted { iban } => {
                self.accounts.remove(&iban);
                self.distrusted.insert(iban);
            }
        }
    }

    fn listings(&self) -> Vec<Listing> {
        let listed = |rule: &VendorRule| Listing {
            index: Index::Status,
            shelf: RULES_SHELF.into(),
            position: rule.vendor.to_lowercase(),
        };
        self.rule.iter().map(listed).collect()
    }
}

fn id_of(vendor: Option<&str>) -> Option<VendorId> {
    Some(VendorId::new(hashed_key([vendor_key(vendor?)?.as_str()])))
}
