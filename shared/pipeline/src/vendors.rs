//! What the books remember about a vendor: people's corrections, and its bank accounts.

use std::collections::{BTreeMap, BTreeSet};

use docket_core::Fault;
use docket_core::bill::Bill;
use docket_core::decision::Action;
use docket_core::document::{Decided, Document};
use docket_core::ids::{RecordId, hashed_key};
use docket_core::journal::{Index, Journal, Listing, Query, State, Stream};
use docket_core::reading::{Doubt, DoubtKind};
use docket_core::text::comparable_words;
use docket_core::upload::Person;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::likeness::vendor_key;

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

async fn rule_for(journal: &Journal, bill: &Bill) -> Result<Option<VendorRule>, Fault> {
    let Some(id) = id_of(bill.vendor.as_deref()) else { return Ok(None) };
    let is_same_company = |rule: &VendorRule| {
        let tax_ids = rule.tax_id.as_ref().zip(bill.vendor_tax_id.as_ref());
        tax_ids.is_none_or(|(one, other)| {
            comparable_words(one).concat() == comparable_words(other).concat()
        })
    };
    Ok(journal.load::<Vendor>(&id).await?.facts.rule.filter(is_same_company))
}

/// Renames first, so that a category follows the vendor under all its spellings.
pub async fn apply_rules(journal: &Journal, bill: &mut Bill) -> Result<(), Fault> {
    let Some(as_read) = rule_for(journal, bill).await? else { return Ok(()) };
    let mut category = as_read.category;
    if as_read.rename_to.is_some() {
        bill.vendor = as_read.rename_to;
        category = rule_for(journal, bill).await?.and_then(|rule| rule.category).or(category);
    }
    bill.category = category.or(bill.category.take());
    Ok(())
}

/// Remembers what the current revision, a correction, changed.
pub async fn learn(journal: &Journal, document: &Document, decided: &Decided) -> Result<(), Fault> {
    let (Some(reading), [.., before, after]) = (&document.reading, &document.revisions[..]) else {
        return Ok(());
    };
    let (read, before, after) = (&reading.bill, &before.bill, &after.bill);
    if after.vendor != before.vendor {
        let name = after.vendor.clone().filter(|_| after.vendor != read.vendor);
        amend_rule(journal, read, decided, |rule| rule.rename_to.clone_from(&name)).await?;
    }
    if after.category != before.category {
        amend_rule(journal, after, decided, |rule| rule.category.clone_from(&after.category))
            .await?;
    }
    Ok(())
}

async fn amend_rule(
    journal: &Journal,
    bill: &Bill,
    decided: &Decided,
    amend: impl Fn(&mut VendorRule) + Sync,
) -> Result<(), Fault> {
    let (Some(id), Some(vendor)) = (id_of(bill.vendor.as_deref()), &bill.vendor) else {
        return Ok(());
    };
    let decide = |State { facts, .. }: &State<Vendor>| {
        let (rename_to, category) =
            facts.rule.clone().map(|old| (old.rename_to, old.category)).unwrap_or_default();
        let (vendor, tax_id, by) = (vendor.clone(), bill.vendor_tax_id.clone(), decided.by.clone());
        let mut rule = VendorRule { vendor, rename_to, category, tax_id, by, at: decided.at };
        amend(&mut rule);
        let is_news =
            facts.rule_changed_at <= Some(decided.at) && facts.rule.as_ref() != Some(&rule);
        (Vec::from_iter(is_news.then_some(VendorEvent::Learned { rule })), ())
    };
    journal.update(&id, decide).await.map(drop)
}

pub async fn rules(journal: &Journal) -> Result<Vec<VendorRule>, Fault> {
    let vendors = journal.list_all::<Vendor>(Query::shelf(Index::Status, RULES_SHELF)).await?;
    Ok(vendors.into_iter().filter_map(|(_, state)| state.facts.rule).collect())
}

pub async fn forget(journal: &Journal, vendor: &str, by: &Person) -> Result<bool, Fault> {
    let Some(id) = id_of(Some(vendor)) else { return Ok(false) };
    let decide = |state: &State<Vendor>| {
        let has_rule = state.facts.rule.is_some();
        (Vec::from_iter(has_rule.then(|| VendorEvent::Forgotten { by: by.clone() })), has_rule)
    };
    Ok(journal.update(&id, decide).await?.1)
}

/// Accounts are kept under both of a renamed vendor's names, so that no rename resets the check.
fn account_holders(document: &Document, bill: &Bill) -> BTreeSet<VendorId> {
    [document.vendor_as_read(), bill.vendor.as_deref()].into_iter().filter_map(id_of).collect()
}

impl Vendor {
    fn doubt_about(&self, iban: &str) -> Option<Doubt> {
        let why = match self.accounts.keys().next() {
            _ if self.accounts.contains_key(iban) => return None,
            _ if self.distrusted.contains(iban) => {
                format!("The bank account {iban} is known only from a bill that left the books.")
            }
            known => format!(
                "The bank account is new for this vendor: {iban}, where earlier bills gave {}.",
                known?
            ),
        };
        let text = format!("{why} Confirm it with the vendor, on a number you already have.");
        Some(Doubt::new(DoubtKind::NewBankDetails, text))
    }
}

/// Doubts an account that is new for a vendor who has others. If nothing stands in the way of
/// filing, the account becomes known in the same write, so two first bills cannot both pass.
pub async fn check_account(
    journal: &Journal,
    record: &RecordId,
    document: &Document,
    bill: &Bill,
    is_otherwise_clear: bool,
) -> Result<Option<Doubt>, Fault> {
    let Some(iban) = &bill.iban else { return Ok(None) };
    let approves = |action: &Action| matches!(action, Action::Approve | Action::Replace { .. });
    let is_approved = document.answered_with(approves).any(|approved| {
        let doubts = approved.standing.as_ref().map_or(&[][..], |standing| standing.doubts());
        approved.bill.iban == bill.iban
            && doubts.iter().any(|doubt| doubt.kind == DoubtKind::NewBankDetails)
    });
    let doubt = |vendor: &Vendor| vendor.doubt_about(iban).filter(|_| !is_approved);

    // Both names are asked before either learns the account.
    let mut holders = Vec::new();
    for id in account_holders(document, bill) {
        let state = journal.load::<Vendor>(&id).await?;
        if let Some(doubt) = doubt(&state.facts) {
            return Ok(Some(doubt));
        }
        holders.push((id, state));
    }
    let decide = |State { facts, .. }: &State<Vendor>| {
        let doubt = doubt(facts);
        let is_news = doubt.is_none() && !facts.accounts.contains_key(iban);
        let seen =
            VendorEvent::AccountSeen { iban: iban.clone(), approved_on: Some(record.clone()) };
        (Vec::from_iter(is_news.then_some(seen)), doubt)
    };
    for (id, state) in holders.into_iter().filter(|_| is_otherwise_clear) {
        if let (_, Some(doubt)) = journal.update_from(&id, state, decide).await? {
            return Ok(Some(doubt));
        }
    }
    Ok(None)
}

/// An account that became known through this record loses its standing with it.
pub async fn distrust_account(
    journal: &Journal,
    record: &RecordId,
    document: &Document,
    bill: &Bill,
) -> Result<(), Fault> {
    let Some(iban) = &bill.iban else { return Ok(()) };
    let decide = |state: &State<Vendor>| {
        let rests_on_it = state.facts.accounts.get(iban) == Some(&Some(record.clone()));
        let distrusted = VendorEvent::AccountDistrusted { iban: iban.clone() };
        (Vec::from_iter(rests_on_it.then_some(distrusted)), ())
    };
    for id in account_holders(document, bill) {
        journal.update(&id, decide).await?;
    }
    Ok(())
}
