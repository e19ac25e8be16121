//! The check on changed bank details, which is how invoice fraud usually shows.
//!
//! An account is known while a booked bill carries it. Any other is a doubt, once the supplier has
//! any history at all.

use std::collections::BTreeSet;

use docket_core::Fault;
use docket_core::bill::{Bill, Field};
use docket_core::decision::Action;
use docket_core::ids::{RecordId, SupplierId};
use docket_core::journal::State;
use docket_core::reading::{Doubt, DoubtKind};
use docket_core::record::Status;

use super::register::{Register, SupplierKeys, id_of_name};
use super::{ACCOUNTS_MAX, Supplier, SupplierEvent};
use crate::document::Document;
use crate::record::RecordState;

/// One bill's accounts, before its supplier's history.
pub struct AccountCheck<'a> {
    pub id: &'a RecordId,
    pub record: &'a RecordState,
    pub bill: &'a Bill,
    pub keys: &'a SupplierKeys,
}

/// A British IBAN ends in the sort code and the account number, and so is the same account.
fn are_one(one: &str, other: &str) -> bool {
    let is_iban = |account: &str| !account.contains(' ');
    let digits = |account: &str| account.replace(|c: char| !c.is_ascii_digit(), "");
    let holds = |iban: &str, local: &str| {
        is_iban(iban) && !is_iban(local) && iban.ends_with(&digits(local))
    };
    one == other || holds(one, other) || holds(other, one)
}

impl AccountCheck<'_> {
    /// Doubts an account that no booked bill of the supplier carries. If nothing stands in the way of
    /// filing, the bill joins the supplier's history at once, so two first bills cannot both pass.
    pub async fn run(
        &self,
        register: &mut Register<'_>,
        is_otherwise_clear: bool,
    ) -> Result<Option<Doubt>, Fault> {
        // Every holder is asked before any learns the account.
        for holder in self.holders() {
            if let Some(doubt) = self.doubt(register, &holder).await? {
                return Ok(Some(doubt));
            }
        }
        for holder in self.holders().into_iter().filter(|_| is_otherwise_clear) {
            loop {
                let seen = register.get(&holder).await?.clone();
                if let Some(doubt) = self.doubt(register, &holder).await? {
                    return Ok(Some(doubt));
                }
                let if_unchanged = |State { facts, .. }: &State<Supplier>| {
                    let is_unchanged =
                        (facts.has_history, &facts.accounts) == (seen.has_history, &seen.accounts);
                    (if is_unchanged { self.news(facts) } else { Vec::new() }, is_unchanged)
                };
                if register.update(&holder, if_unchanged).await? {
                    break;
                }
            }
        }
        Ok(None)
    }

    /// Whether another bill has ever given the supplier an account.
    pub async fn has_known_ones(&self, register: &mut Register<'_>) -> Result<bool, Fault> {
        for holder in self.holders() {
            let family = register.family(&holder).await?;
            let mut bills = family.iter().flat_map(|(_, it)| it.accounts.values());
            if bills.any(|bills| !bills.contains(self.id)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Adds a bill that is booked already to its supplier's history.
    pub async fn note(&self, register: &mut Register<'_>) -> Result<(), Fault> {
        for holder in self.holders() {
            register.update(&holder, |state| (self.news(&state.facts), ())).await?;
        }
        Ok(())
    }

    /// Accounts are also kept under the name as read, so that no rename resets the check.
    fn holders(&self) -> BTreeSet<SupplierId> {
        self.keys.iter().cloned().chain(self.record.vendor_as_read().and_then(id_of_name)).collect()
    }

    fn news(&self, supplier: &Supplier) -> Vec<SupplierEvent> {
        let is_news = |account: &&String| match supplier.accounts.get(*account) {
            Some(bills) => !bills.contains(self.id),
            None => supplier.accounts.len() < ACCOUNTS_MAX,
        };
        let seen = |account: &String| SupplierEvent::AccountSeen {
            account: account.clone(),
            approved_on: Some(self.id.clone()),
        };
        let mut news: Vec<_> = self.bill.accounts().filter(is_news).map(seen).collect();
        news.extend(
            (news.is_empty() && !supplier.has_history).then_some(SupplierEvent::FirstBillFiled),
        );
        news
    }

    fn was_approved(&self, account: &String) -> bool {
        self.record.approved().any(|(seen, _)| {
            let doubts = seen.status.as_ref().map(Status::doubts).unwrap_or_default();
            seen.bill.accounts().any(|it| it == account)
                && doubts.iter().any(|it| it.kind == DoubtKind::NewBankDetails)
        })
    }

    async fn doubt(
        &self,
        register: &mut Register<'_>,
        holder: &SupplierId,
    ) -> Result<Option<Doubt>, Fault> {
        let unapproved: Vec<_> = self.bill.accounts().filter(|it| !self.was_approved(it)).collect();
        if unapproved.is_empty() {
            return Ok(None);
        }
        let family = register.family(holder).await?;
        let known: Vec<_> = family.iter().flat_map(|(_, it)| &it.accounts).collect();
        // A reviewer has added the supplier's first account to a bill that is booked.
        let is_first_added = self.record.booked().is_some() && known.is_empty();
        if is_first_added || !family.iter().any(|(_, it)| it.has_history) {
            return Ok(None);
        }
        let (mut new, mut has_left) = (Vec::new(), false);
        for account in unapproved {
            let same = known.iter().filter(|(it, _)| are_one(it, account));
            let bills: Vec<_> = same.flat_map(|(_, bills)| bills.iter().cloned()).collect();
            if !self.is_vouched_for(register, account, &bills).await? {
                has_left |= !bills.is_empty();
                new.push(account.as_str());
            }
        }
        let is_other = |known: &&String| !new.iter().any(|it| are_one(it, known));
        let accounts = new.join(" and ");
        let why = match known.iter().map(|(account, _)| *account).find(is_other) {
            _ if new.is_empty() => return Ok(None),
            _ if has_left => {
                format!("The bank account {accounts} is known only from a bill that is not booked.")
            }
            Some(known) => format!(
                "The bank account is new for this vendor: {accounts}, where earlier bills gave {known}."
            ),
            None => format!(
                "The bank account is new for this vendor: {accounts}. Earlier bills gave none."
            ),
        };
        let text = format!("{why} Confirm it with the vendor, on a number you already have.");
        Ok(Some(Doubt::new(DoubtKind::NewBankDetails, text).about(Field::Iban)))
    }

    /// Whether one of the `bills` that were filed with the account is still in the books.
    async fn is_vouched_for(
        &self,
        register: &Register<'_>,
        account: &str,
        bills: &[RecordId],
    ) -> Result<bool, Fault> {
        let revisions = self.record.revisions.iter();
        let mut since_booked = revisions.skip_while(|it| !it.is_booked());
        let is_reopened = self.record.booked().is_none()
            && since_booked.any(|it| it.action() == Some(&Action::Reopen));
        // A record on the list has passed this check, which holds until it leaves the books.
        if bills.contains(self.id) && !is_reopened {
            return Ok(true);
        }
        for other in bills.iter().rev().filter(|other| *other != self.id) {
            let other = register.journal.load::<Document>(other).await?.facts.record;
            let is_in_the_books = other.is_bound_for_the_books()
                || other.status().is_none() && other.claims_its_bill();
            let bill = other.revisions.last().map(|it| &it.bill);
            if is_in_the_books
                && bill.into_iter().flat_map(Bill::accounts).any(|it| are_one(it, account))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
