//! The check on changed bank details, which is how invoice fraud usually shows.

use std::collections::BTreeSet;

use docket_core::Fault;
use docket_core::bill::Bill;
use docket_core::decision::Action;
use docket_core::document::Document;
use docket_core::ids::RecordId;
use docket_core::journal::{Journal, State};
use docket_core::reading::{Doubt, DoubtKind};

use super::{Vendor, VendorEvent, VendorId, id_of};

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
        rests_on_it.then(|| VendorEvent::AccountDistrusted { iban: iban.clone() })
    };
    for id in account_holders(document, bill) {
        journal.append_if(&id, decide).await?;
    }
    Ok(())
}
