//! What is owed, and payments that people record by hand.

use std::collections::BTreeMap;

use docket_core::Fault;
use docket_core::bill::Kind;
use docket_core::decision::Cause;
use docket_core::ids::{RecordId, RequestId};
use docket_core::journal::{Query, State};
use docket_core::money::{Currency, Money};
use docket_core::payment::{Payment, Proof, Settlement};
use docket_core::record::Record;
use docket_core::typed::{self, Period};
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::Serialize;

use super::decide::no_record;
use super::{Actor, Books, Error};
use crate::document::Document;
use crate::event::DocumentEvent;

/// A bill that has been overdue for longer is in the list of what is owed, and no longer news.
const OVERDUE_DAYS_MAX: i32 = 7;

/// The bands of age, each with its last day.
pub const AGES: [(&str, i32); 5] = [
    ("not yet due", 0),
    ("1 to 30 days", 30),
    ("31 to 60 days", 60),
    ("61 to 90 days", 90),
    ("over 90 days", i32::MAX),
];

/// One bill on which something is owed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Debt {
    pub record: RecordId,
    /// The supplier, or the person who paid it.
    pub to: String,
    pub vendor: Option<String>,
    pub number: Option<String>,
    pub date: Option<Date>,
    pub due_date: Date,
    pub days_overdue: i32,
    /// One of [`AGES`].
    pub age: &'static str,
    pub owed: Decimal,
    pub currency: Currency,
}

/// Longest overdue first.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Owed(pub Vec<Debt>);

impl Owed {
    /// The sums in each currency, for each value of `key`.
    pub fn by<'a, K: Ord>(&'a self, key: impl Fn(&'a Debt) -> K) -> Vec<(K, Money)> {
        let mut sums = BTreeMap::<_, Decimal>::new();
        self.0
            .iter()
            .for_each(|debt| *sums.entry((key(debt), debt.currency)).or_default() += debt.owed);
        sums.into_iter().map(|((key, currency), sum)| (key, Money::new(sum, currency))).collect()
    }

    pub fn by_age(&self) -> Vec<(&'static str, Money)> {
        let sums =
            self.by(|debt| AGES.iter().position(|(name, _)| *name == debt.age).unwrap_or_default());
        sums.into_iter().map(|(band, sum)| (AGES[band].0, sum)).collect()
    }
}

impl Books {
    /// To suppliers or, `to_people`, to those who paid bills with their own money.
    pub async fn owed(&self, actor: &Actor, to_people: bool) -> Result<Owed, Fault> {
        let amount = |record: &Record| {
            let settlement = record.settlement()?;
            Some(if to_people { settlement.owed_to_payer() } else { settlement.owed() })
                .filter(|it| !it.is_zero())
        };
        let listing = if to_people { Document::reimbursable() } else { Document::payable() };
        let records = self
            .read(actor, [listing, Document::open()], |_| true, |it| amount(it).is_some())
            .await?;
        let debt = |record: &Record| {
            let bill = &record.bill;
            let due_date = bill.due_date.filter(|_| !to_people).or(bill.date)?;
            let days_overdue = self.today().since(due_date).ok()?.get_days().max(0);
            Some(Debt {
                record: record.id.clone(),
                to: bill.payer.as_deref().or(record.supplier_name())?.to_owned(),
                vendor: bill.vendor.clone(),
                number: bill.number.clone(),
                date: bill.date,
                age: AGES.iter().find(|(_, last)| days_overdue <= *last)?.0,
                owed: Money::new(amount(record)?, bill.currency?).amount,
                currency: bill.currency?,
                due_date,
                days_overdue,
            })
        };
        let mut debts: Vec<_> = records.iter().filter_map(debt).collect();
        debts.sort_by_key(|debt| debt.due_date);
        // A name is typed afresh for each bill, so "Ada" and "ada" are one person.
        let mut spellings = BTreeMap::new();
        for debt in &mut debts {
            debt.to = spellings.entry(debt.to.to_lowercase()).or_insert(debt.to.clone()).clone();
        }
        Ok(Owed(debts))
    }

    /// Unpaid invoices that fall due within `days`, or fell due in the past week. Soonest first.
    pub async fn due_soon(&self, actor: &Actor, days: u16) -> Result<Vec<Record>, Fault> {
        let soon = Period::around(self.today(), OVERDUE_DAYS_MAX, days.into());
        // Backwards from the horizon, because the partition also holds the bills of years before.
        let query = Query {
            before: Some(soon.widened(0, 1).last.to_string()),
            descending: true,
            ..Document::payable()
        };
        let is_recent = |record: &Record| record.payable_on().is_none_or(|due| due >= soon.first);
        let is_due = |it: &Record| {
            it.bill.kind == Kind::Invoice
                && it.payable_on().and(it.bill.due_date).is_some_and(|due| soon.contains(due))
        };
        let mut records = self.read(actor, [query], is_recent, is_due).await?;
        records.extend(self.read(actor, [Document::open()], |_| true, is_due).await?);
        records.sort_by_key(|record| (record.payable_on(), record.id.clone()));
        records.dedup_by_key(|record| record.id.clone());
        Ok(records)
    }

    /// Records a payment to the supplier or, if a person paid the bill, to that person. With no
    /// typed `amount` it is all that is owed, and with no `date` it is today's.
    pub async fn pay(
        &self,
        actor: &Actor,
        request: &RequestId,
        id: &RecordId,
        amount: Option<&str>,
        date: Option<&str>,
    ) -> Result<(), Error> {
        actor.ensure_reviewer()?;
        let (today, locale) = (self.today(), self.settings().locale);
        let currency = self.record(actor, id).await?.ok_or_else(|| no_record(id))?.bill.currency;
        let amount = amount.map(|text| typed::amount(text, currency, locale)).transpose()?;
        let date = date.map(|text| typed::date(text, today, locale)).transpose()?.unwrap_or(today);
        if date > today || amount.is_some_and(|it| it.is_zero()) {
            return Err(Cause::Invalid
                .because("A payment has an amount, and a date that has come.")
                .into());
        }
        let proof = Proof::Word(request.clone());
        let decide = |State { facts: Document { record, .. }, .. }: &State<Document>| {
            let refuse = |cause: Cause, reason: String| (Vec::new(), Err(cause.because(reason)));
            if record.payment_by(&proof).is_some() {
                return (Vec::new(), Ok(()));
            }
            let Some((_, booked)) = record.booked() else {
                return refuse(
                    Cause::Conflict,
                    "It is not filed, so nothing is owed on it.".into(),
                );
            };
            let settlement = Settlement { bill: &booked.bill, payments: &record.valid_payments() };
            let owed = settlement.owed() + settlement.owed_to_payer();
            let settles = amount
                .map_or(owed, |it| if owed.is_sign_negative() { -it.abs() } else { it.abs() });
            match () {
                () if owed.is_zero() => refuse(Cause::Conflict, "It is paid already.".into()),
                () if settles.abs() > owed.abs() => {
                    refuse(Cause::Invalid, format!("Only {} is owed on it.", owed.abs()))
                }
                () if !record.has_room_for_a_payment() => {
                    refuse(Cause::Conflict, "It has too many payments.".into())
                }
                () => {
                    let by = Some(actor.person().clone());
                    let payment =
                        Some(Payment { proof: proof.clone(), date, settles, charged: None, by });
                    (vec![DocumentEvent::Paid { proof: proof.clone(), serial: 0, payment }], Ok(()))
                }
            }
        };
        self.journal().update(id, decide).await?.1?;
        Ok(self.want_matching(Period::around(date, OVERDUE_DAYS_MAX, 2 * OVERDUE_DAYS_MAX)).await?)
    }

    /// Takes back every payment that was recorded by hand.
    pub async fn unpay(&self, actor: &Actor, id: &RecordId) -> Result<(), Error> {
        actor.ensure_reviewer()?;
        let decide = |State { facts, .. }: &State<Document>| {
            let by_hand = facts
                .record
                .valid_payments()
                .into_iter()
                .filter(|it| matches!(it.proof, Proof::Word(_)));
            let undo =
                |Payment { proof, .. }| DocumentEvent::Paid { proof, serial: 1, payment: None };
            let events: Vec<_> = by_hand.map(undo).take(50).collect();
            let is_any = !events.is_empty();
            (events, is_any)
        };
        let reason = "No payment was recorded for it by hand. A transaction is taken off with `bank unmatch`.";
        self.journal()
            .update(id, decide)
            .await?
            .1
            .then_some(())
            .ok_or_else(|| Cause::Conflict.because(reason).into())
    }
}
