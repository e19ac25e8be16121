//! Learning a vendor's name and category from corrections, and applying them.

use docket_core::Fault;
use docket_core::bill::Bill;
use docket_core::journal::{Index, Journal, Query, State};
use docket_core::record::Decided;
use docket_core::text::comparable_words;
use docket_core::upload::Person;

use super::{RULES_PARTITION, Vendor, VendorEvent, VendorRule, id_of};
use crate::record::RecordState;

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
pub async fn learn(
    journal: &Journal,
    record: &RecordState,
    decided: &Decided,
) -> Result<(), Fault> {
    let (Some(reading), [.., before, after]) = (&record.reading, &record.revisions[..]) else {
        return Ok(());
    };
    // A rule would change other people's bills.
    if decided.as_sender {
        return Ok(());
    }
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
        // A time that has not come yet was taken from a wrong clock.
        let is_stale =
            facts.rule_changed_at.is_some_and(|at| decided.at < at && at <= journal.now());
        let is_news = !is_stale && facts.rule.as_ref() != Some(&rule);
        is_news.then_some(VendorEvent::Learned { rule })
    };
    journal.append_if(&id, decide).await.map(drop)
}

pub async fn rules(journal: &Journal) -> Result<Vec<VendorRule>, Fault> {
    let vendors =
        journal.list_all::<Vendor>(Query::partition(Index::Status, RULES_PARTITION)).await?;
    Ok(vendors.into_iter().filter_map(|(_, state)| state.facts.rule).collect())
}

pub async fn forget(journal: &Journal, vendor: &str, by: &Person) -> Result<bool, Fault> {
    let Some(id) = id_of(Some(vendor)) else { return Ok(false) };
    let decide = |state: &State<Vendor>| {
        state.facts.rule.is_some().then(|| VendorEvent::Forgotten { by: by.clone() })
    };
    Ok(journal.append_if(&id, decide).await?.1)
}
