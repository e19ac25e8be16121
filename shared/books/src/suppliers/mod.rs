//! What the books remember about suppliers: who is who, their accounts, their latest bills, and
//! people's corrections.
//!
//! Each name and each tax id has a stream. A bill joins those of its own name and tax id, so it
//! needs no decision about who it is from. Streams that are one supplier point to one of their
//! number, its root. Nothing is copied when they do, so any merge can be undone.

pub(crate) mod accounts;
pub(crate) mod history;
pub(crate) mod identity;
pub(crate) mod learning;
pub(crate) mod outline;
pub(crate) mod register;

use std::collections::{BTreeMap, BTreeSet};

use docket_core::ids::{RecordId, SupplierId};
use docket_core::journal::{Index, Listing, Query, Stream};
use docket_core::tax::Treatment;
use docket_core::upload::Person;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use self::outline::Outline;
use crate::bounded::push_bounded;

/// An account whose latest bills have all left the books is doubted, whatever older ones show.
const BILLS_PER_ACCOUNT_MAX: usize = 24;
/// Keeps the head small. A supplier with more accounts has each further one doubted every time.
const ACCOUNTS_MAX: usize = 200;
/// A new bill is compared with this many. Older ones are found by their exact number only.
const BILLS_MAX: usize = 120;
const BANK_NAMES_MAX: usize = 20;

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Supplier {
    /// Set when the first bill is filed.
    pub name: Option<String>,
    /// On the stream of a tax id.
    pub tax_id: Option<String>,
    pub part_of: Option<SupplierId>,
    /// Whether a person made it a part.
    pub is_merged: bool,
    /// Those that may point here. Each is listed before it does, and only its own word counts.
    pub parts: BTreeSet<SupplierId>,
    /// In order of arrival.
    pub bills: Vec<ListedBill>,
    pub treatment: Option<Treatment>,
    /// What bank statements call it, as people's matches have taught.
    pub bank_names: Vec<String>,
    pub rule: Option<VendorRule>,
    /// When a person last changed the rule. A replay of an older correction changes nothing.
    pub rule_changed_at: Option<Timestamp>,
    /// By account, the latest records that were filed with it.
    pub accounts: BTreeMap<String, Vec<RecordId>>,
    /// Whether any bill was ever filed, with an account or without.
    pub has_history: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ListedBill {
    pub record: RecordId,
    /// Fences the late write of a worker that held an earlier revision.
    pub revision: u32,
    #[serde(flatten)]
    pub outline: Outline,
}

/// Learned from a correction, and applied to the supplier's later documents.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct VendorRule {
    /// As documents are read.
    pub vendor: String,
    pub rename_to: Option<String>,
    pub category: Option<String>,
    /// Of the corrected bill. A bill with another is from another company, and keeps its name.
    pub tax_id: Option<String>,
    /// Of the corrected bill.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub iban: Option<String>,
    pub by: Person,
    pub at: Timestamp,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SupplierEvent {
    Listed {
        bill: Box<ListedBill>,
    },
    Founded {
        name: String,
        tax_id: Option<String>,
        part_of: Option<SupplierId>,
    },
    PartExpected {
        part: SupplierId,
    },
    /// With no `into`, it stands alone again.
    Merged {
        into: Option<SupplierId>,
        by: Person,
    },
    Renamed {
        name: String,
        by: Person,
    },
    TreatmentSet {
        treatment: Option<Treatment>,
        by: Person,
    },
    BankNameLearned {
        name: String,
        by: Person,
    },
    BankNameForgotten {
        name: String,
        by: Person,
    },
    Learned {
        rule: VendorRule,
    },
    Forgotten {
        by: Person,
    },
    AccountSeen {
        #[serde(rename = "iban")]
        account: String,
        approved_on: Option<RecordId>,
    },
    FirstBillFiled,
    /// Format 1 only.
    AccountDistrusted {
        iban: String,
    },
}

impl Stream for Supplier {
    const KIND: &'static str = "vendor";
    const HEAD_FORMAT_MIN: u32 = 2;
    type Id = SupplierId;
    type Event = SupplierEvent;
    docket_core::compile_codec_here!();

    fn apply(&mut self, at: Timestamp, event: &SupplierEvent) {
        use SupplierEvent as Event;
        match event.clone() {
            Event::Listed { bill } => {
                // A changed bill goes to the end, so that it is compared with all the others again.
                self.bills.retain(|other| other.record != bill.record);
                push_bounded(&mut self.bills, *bill, BILLS_MAX);
            }
            Event::Founded { name, tax_id, part_of } => {
                (self.name, self.tax_id, self.part_of) = (Some(name), tax_id, part_of);
            }
            Event::PartExpected { part } => _ = self.parts.insert(part),
            Event::Merged { into, .. } => (self.is_merged, self.part_of) = (into.is_some(), into),
            Event::Renamed { name, .. } => self.name = Some(name),
            Event::TreatmentSet { treatment, .. } => self.treatment = treatment,
            Event::BankNameLearned { name, .. } => {
                push_bounded(&mut self.bank_names, name, BANK_NAMES_MAX);
            }
            Event::BankNameForgotten { name, .. } => self.bank_names.retain(|it| *it != name),
            Event::Learned { rule } => {
                self.rule_changed_at = Some(rule.at);
                self.rule =
                    Some(rule).filter(|rule| rule.rename_to.is_some() || rule.category.is_some());
            }
            Event::Forgotten { .. } => (self.rule, self.rule_changed_at) = (None, Some(at)),
            Event::AccountSeen { account, approved_on } => {
                self.has_history = true;
                if let Some(record) = approved_on {
                    let bills = self.accounts.entry(account).or_default();
                    push_bounded(bills, record, BILLS_PER_ACCOUNT_MAX);
                }
            }
            Event::FirstBillFiled => self.has_history = true,
            Event::AccountDistrusted { .. } => {}
        }
    }

    fn listings(&self) -> Vec<Listing> {
        let listed = |Query { index, partition, .. }, name: &String| Listing {
            index,
            partition,
            position: name.to_lowercase(),
        };
        let root = self.name.iter().filter(|_| self.part_of.is_none());
        let root = root.map(|name| listed(Self::roots(), name));
        root.chain(self.rule.iter().map(|rule| listed(Self::with_rules(), &rule.vendor))).collect()
    }
}

impl Supplier {
    /// One stream for each supplier, by name.
    pub fn roots() -> Query {
        Query::partition(Index::Group, "vendor/suppliers")
    }

    pub fn with_rules() -> Query {
        Query::partition(Index::Status, "vendor/rules")
    }
}
