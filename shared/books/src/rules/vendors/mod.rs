//! What the books remember about a vendor: people's corrections, and its bank accounts.

mod accounts;
mod learning;

use std::collections::BTreeMap;

pub use accounts::{check_account, note_booked};
use docket_core::ids::{RecordId, hashed_key};
use docket_core::journal::{Index, Listing, Stream};
use docket_core::names::vendor_key;
use docket_core::upload::Person;
use jiff::Timestamp;
pub use learning::{apply_rules, forget, learn, rules};
use serde::{Deserialize, Serialize};

use crate::bounded::push_bounded;

const RULES_PARTITION: &str = "vendor/rules";

/// An account whose latest bills have all left the books is doubted, whatever older ones show.
const BILLS_PER_ACCOUNT_MAX: usize = 24;

/// Keeps the head small. A vendor with more accounts has each further one doubted every time.
const ACCOUNTS_MAX: usize = 200;

docket_core::identity!(VendorId);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Vendor {
    rule: Option<VendorRule>,
    /// When a person last changed the rule. A replay of an older correction changes nothing.
    rule_changed_at: Option<Timestamp>,
    /// By IBAN, the latest records that were filed with it.
    accounts: BTreeMap<String, Vec<RecordId>>,
    /// Whether any bill was ever filed, with an account or without.
    has_history: bool,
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
    Learned {
        rule: VendorRule,
    },
    Forgotten {
        by: Person,
    },
    AccountSeen {
        iban: String,
        approved_on: Option<RecordId>,
    },
    FirstBillFiled,
    /// Format 1 only.
    AccountDistrusted {
        iban: String,
    },
}

impl Stream for Vendor {
    const KIND: &'static str = "vendor";
    const HEAD_FORMAT_MIN: u32 = 2;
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
                self.has_history = true;
                if let Some(record) = approved_on {
                    let bills = self.accounts.entry(iban).or_default();
                    push_bounded(bills, record, BILLS_PER_ACCOUNT_MAX);
                }
            }
            VendorEvent::FirstBillFiled => self.has_history = true,
            VendorEvent::AccountDistrusted { .. } => {}
        }
    }

    fn listings(&self) -> Vec<Listing> {
        let listed = |rule: &VendorRule| Listing {
            index: Index::Status,
            partition: RULES_PARTITION.into(),
            position: rule.vendor.to_lowercase(),
        };
        self.rule.iter().map(listed).collect()
    }
}

fn id_of(vendor: Option<&str>) -> Option<VendorId> {
    Some(VendorId::new(hashed_key([vendor_key(vendor?)?.as_str()])))
}
