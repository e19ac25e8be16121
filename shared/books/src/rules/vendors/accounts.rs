//! The check on changed bank details, which is how invoice fraud usually shows.
//!
//! An account is known while a booked bill carries it. Any other is a doubt, once the vendor has
//! any history at all.

use std::collections::BTreeSet;

use docket_core::Fault;
use docket_core::bill::{Bill, Field};
use docket_core::decision::Action;
use docket_core::ids::RecordId;
use docket_core::journal::{Journal, State};
use docket_core::reading::{Doubt, DoubtKind};
use docket_core::record::Status;

use super::{ACCOUNTS_MAX, Vendor, VendorEvent, VendorId, id_of};
use crate::document::Document;
use crate::record::RecordState;

/// Accounts are kept under both of a renamed vendor's names, so that no rename resets the check.
fn account_holders(record: &RecordState, bill: &Bill) -> BTreeSet<VendorId> {
    [record.vendor_as_read(), bill.vendor.as_deref()].into_iter().filter_map(id_of).collect()
}

/// Doubts an account that no booked bill of the vendor carries. If nothing stands in the way of
/// filing, the bill joins the vendor's history at once, so two first bills cannot both pass.
pub async fn check_account(
    journal: &Journal,
    id: &RecordId,
    record: &RecordState,
    bill: &Bill,
    is_otherwise_clear: bool,
) -> Result<Option<Doubt>, Fault> {
    let was_approved = record.approved().any(|(seen, _)| {
        let doubts = seen.status.as_ref().map(Status::doubts).unwrap_or_default();
        seen.bill.iban == bill.iban && doubts.iter().any(|it| it.kind == DoubtKind::NewBankDetails)
    });
    let iban = bill.iban.as_ref().filter(|_| !was_approved);
    let is_reopened = record.booked().is_none()
        && record.revisions.iter().any(|it| it.action() == Some(&Action::Reopen));
    let doubt = async |vendor: &Vendor| match iban {
        // A reviewer has added the vendor's first account to a bill that is booked.
        Some(_) if record.booked().is_some() && vendor.accounts.is_empty() => Ok(None),
        Some(iban) => vendor.doubt_about(journal, id, is_reopened, iban).await,
        None => Ok(None),
    };

    // Both names are asked before either learns the account.
    let mut holders = Vec::new();
    for holder in account_holders(record, bill) {
        let seen = journal.load::<Vendor>(&holder).await?;
        if let Some(doubt) = doubt(&seen.facts).await? {
            return Ok(Some(doubt));
        }
        holders.push((holder, seen));
    }
    for (holder, mut seen) in holders.into_iter().filter(|_| is_otherwise_clear) {
        loop {
            let version = seen.version;
            let if_unchanged = |state: &State<Vendor>| match state.version == version {
                true => (Vec::from_iter(state.facts.news(id, bill)), true),
                false => (Vec::new(), false),
            };
            let (state, has_joined) = journal.update_from(&holder, seen, if_unchanged).await?;
            if has_joined {
                break;
            }
            if let Some(doubt) = doubt(&state.facts).await? {
                return Ok(Some(doubt));
            }
            seen = state;
        }
    }
    Ok(None)
}

/// Adds a bill that is booked already to its vendor's history.
pub async fn note_booked(
    journal: &Journal,
    id: &RecordId,
    record: &RecordState,
) -> Result<(), Fault> {
    let Some((_, booked)) = record.booked() else { return Ok(()) };
    for holder in account_holders(record, &booked.bill) {
        journal.append_if(&holder, |it: &State<Vendor>| it.facts.news(id, &booked.bill)).await?;
    }
    Ok(())
}

impl Vendor {
    fn news(&self, id: &RecordId, bill: &Bill) -> Option<VendorEvent> {
        let Some(iban) = bill.iban.clone() else {
            return (!self.has_history).then_some(VendorEvent::FirstBillFiled);
        };
        let is_news = match self.accounts.get(&iban) {
            Some(bills) => !bills.contains(id),
            None => self.accounts.len() < ACCOUNTS_MAX,
        };
        is_news.then(|| VendorEvent::AccountSeen { iban, approved_on: Some(id.clone()) })
    }

    async fn doubt_about(
        &self,
        journal: &Journal,
        id: &RecordId,
        is_reopened: bool,
        iban: &String,
    ) -> Result<Option<Doubt>, Fault> {
        let bills = self.accounts.get(iban).map(Vec::as_slice).unwrap_or_default();
        // A record on the list has passed this check, which holds until it leaves the books.
        if !self.has_history || bills.contains(id) && !is_reopened {
            return Ok(None);
        }
        for other in bills.iter().rev().filter(|other| *other != id) {
            let other = journal.load::<Document>(other).await?.facts.record;
            let is_in_the_books = other.is_bound_for_the_books()
                || other.status().is_none() && other.claims_its_bill();
            if is_in_the_books
                && other.revisions.last().is_some_and(|it| it.bill.iban.as_ref() == Some(iban))
            {
                return Ok(None);
            }
        }
        let why = match self.accounts.keys().find(|known| *known != iban) {
            _ if !bills.is_empty() => {
                format!("The bank account {iban} is known only from a bill that left the books.")
            }
            Some(known) => format!(
                "The bank account is new for this vendor: {iban}, where earlier bills gave {known}."
            ),
            None => {
                format!("The bank account is new for this vendor: {iban}. Earlier bills gave none.")
            }
        };
        let text = format!("{why} Confirm it with the vendor, on a number you already have.");
        Ok(Some(Doubt::new(DoubtKind::NewBankDetails, text).about(Field::Iban)))
    }
}
