//! People's word on which bills a transaction pays. It outranks every later run of the matcher.

use docket_core::decision::{Cause, Denial};
use docket_core::ids::{RecordId, TransactionId};
use docket_core::journal::State;
use docket_core::money::Money;
use docket_core::payment::Proof;
use docket_core::record::Record;
use docket_core::typed::Period;
use rust_decimal::{Decimal, dec};

use super::decide::no_record;
use super::transactions::no_transaction;
use super::{Actor, Books, Error, TransactionView};
use crate::bank::links;
use crate::bank::matching::Reason;
use crate::bank::matching::names::{Names, payee_in};
use crate::bank::transaction::{
    Allotment, Explanation, StatementLine, Transaction, TransactionEvent,
};
use crate::rates::Rates;
use crate::suppliers::register::Register;
use crate::suppliers::{Supplier, SupplierEvent};

const BILLS_MAX: usize = 50;
/// Below this share of a foreign bill, no exchange rate explains a payment.
const SHORT_SHARE_MAX: Decimal = dec!(0.9);
/// So much beyond its bills is a tip or a fee. More needs a document of its own.
const EXCESS_SHARE_MAX: Decimal = dec!(0.25);

pub(super) fn conflict<T>(reason: impl Into<String>) -> Result<T, Denial> {
    Err(Cause::Conflict.because(reason))
}

impl Books {
    /// Appends what `decide` makes of the transaction, and sees its links through.
    pub(super) async fn change_transaction(
        &self,
        actor: &Actor,
        id: &TransactionId,
        decide: impl Fn(&Transaction) -> Result<Vec<TransactionEvent>, Denial> + Send + Sync,
    ) -> Result<TransactionView, Error> {
        actor.ensure_reviewer()?;
        let decide = |State { facts, .. }: &State<Transaction>| match facts
            .live()
            .ok_or_else(|| no_transaction(id))
            .and_then(|_| decide(facts))
        {
            Ok(events) => (events, Ok(())),
            Err(denial) => (Vec::new(), Err(denial)),
        };
        let (state, answer) = self.journal().update(id, decide).await?;
        answer?;
        let state = self.settle(id, state).await?;
        Ok(TransactionView::of(id.clone(), &state.facts).ok_or_else(|| no_transaction(id))?)
    }

    /// Links it to these bills or, with none, as it is suggested. Unless it `settles` them, a smaller
    /// amount is a part payment. Links that Docket made unaided give way.
    pub async fn match_transaction(
        &self,
        actor: &Actor,
        id: &TransactionId,
        records: &[RecordId],
        settles: bool,
    ) -> Result<TransactionView, Error> {
        actor.ensure_reviewer()?;
        let seen = self.journal().load::<Transaction>(id).await?.facts;
        let line = seen.live().ok_or_else(|| no_transaction(id))?;
        let of =
            |it: &Explanation| it.bills.iter().map(|bill| bill.record.clone()).collect::<Vec<_>>();
        let mut ids = if records.is_empty() {
            seen.suggested.first().map(of).unwrap_or_default()
        } else {
            records.to_vec()
        };
        let suggestion = seen.suggested.iter().find(|it| of(it) == ids).filter(|_| !settles);
        ids.sort();
        ids.dedup();
        if ids.is_empty() || ids.len() > BILLS_MAX {
            return Err(Cause::Invalid
                .because(format!(
                    "Nothing is suggested for it. Name from 1 to {BILLS_MAX} records."
                ))
                .into());
        }
        let by_people = |facts: &Transaction| -> Vec<Allotment> {
            facts
                .standing_links()
                .filter(|it| it.by.is_some())
                .map(|it| it.allotment.clone())
                .collect()
        };
        let kept = by_people(&seen);
        ids.retain(|id| kept.iter().all(|it| it.record != *id));
        let rest = Money {
            amount: line.paid() - kept.iter().map(|it| it.amount).sum::<Decimal>(),
            currency: line.currency,
        };
        if ids.is_empty() {
            return self.transaction(actor, id).await;
        } else if rest.amount.is_zero() {
            return Err(Cause::Conflict
                .because("Someone has matched all of it already. Unmatch it first.")
                .into());
        }
        let bills = self.payable_by_hand(actor, id, &ids).await?;
        let allotted = match suggestion.filter(|it| {
            it.bills.iter().all(|it| {
                bills.iter().any(|(bill, open)| {
                    bill.id == it.record
                        && bill.bill.money() == Some(it.total)
                        && it.settles.abs() <= open.abs()
                })
            })
        }) {
            Some(suggestion) => suggestion.bills.clone(),
            None if settles => allot_by_hand(rest, &bills, true)?,
            None => allot_by_hand(rest, &self.within_reach(line, bills.clone()).await?, false)?,
        };
        let link = |facts: &Transaction| {
            if by_people(facts) != kept {
                return conflict("Someone else has just matched it. Look at it again.");
            }
            let records = facts
                .standing_links()
                .filter(|it| it.by.is_none())
                .map(|it| it.allotment.record.clone())
                .collect();
            let explanation = Explanation { bills: allotted.clone(), reason: Reason::Person };
            let released = TransactionEvent::Released { records, frees: true, by: None };
            Ok(vec![
                released,
                TransactionEvent::Linked { explanation, by: Some(actor.person().clone()) },
            ])
        };
        let view = self.change_transaction(actor, id, link).await?;
        if !ids.iter().all(|id| view.bills.iter().any(|it| it.record == *id)) {
            return Err(Cause::Conflict
                .because("One of those bills has just been paid or changed. Look at it again.")
                .into());
        }
        self.learn_bank_name(actor, line, &bills[0].0).await?;
        Ok(view)
    }

    /// Each record with what is open on it, once any unaided link that filled it has let go.
    async fn payable_by_hand(
        &self,
        actor: &Actor,
        id: &TransactionId,
        ids: &[RecordId],
    ) -> Result<Vec<(Record, Decimal)>, Error> {
        let mut bills = Vec::new();
        for record in ids {
            let mut record = self.record(actor, record).await?.ok_or_else(|| no_record(record))?;
            record.payments.retain(|it| it.proof != Proof::Transaction(id.clone()));
            let is_full = record.settlement().is_some_and(|it| it.unbanked().is_zero());
            let unaided: Vec<_> = record
                .payments
                .extract_if(.., |it| is_full && it.is_banked() && it.by.is_none())
                .collect();
            let open = match record.settlement().map(|it| it.unbanked()) {
                None => conflict(format!(
                    "{} is {}, and only a filed bill can be paid.",
                    record.id,
                    record.status.as_str().replace('_', " ")
                ))?,
                Some(open) if open.is_zero() => conflict(format!(
                    "{} is matched to another transaction. Unmatch that first.",
                    record.id
                ))?,
                Some(open) => open,
            };
            bills.push((record, open, unaided));
        }
        for (record, _, unaided) in &bills {
            for payment in unaided {
                if let Proof::Transaction(other) = &payment.proof {
                    self.settle(other, links::release(self.journal(), other, &record.id).await?)
                        .await?;
                }
            }
        }
        Ok(bills.into_iter().map(|(record, open, _)| (record, open)).collect())
    }

    /// A payment that is well short of one foreign bill settles only what it was worth.
    async fn within_reach(
        &self,
        line: &StatementLine,
        mut bills: Vec<(Record, Decimal)>,
    ) -> Result<Vec<(Record, Decimal)>, Error> {
        if let [(record, open)] = &mut bills[..]
            && let Some(currency) = record.bill.currency.filter(|it| *it != line.currency)
        {
            let rate = Rates::load(self.journal(), [line.date].into()).await?.between(
                line.currency,
                currency,
                line.date,
            );
            let converted = rate.map(|(rate, _)| line.paid().saturating_mul(rate));
            let worth = line
                .original
                .filter(|it| it.currency == currency)
                .map(|it| -it.amount)
                .or(converted);
            let reason = "The bill is in another currency, and there is no rate for that day. Fetch the rates, or match it in full.";
            let worth = worth.ok_or_else(|| Cause::Conflict.because(reason))?;
            if worth.is_sign_negative() == open.is_sign_negative()
                && worth.abs() < open.abs() * SHORT_SHARE_MAX
            {
                *open = worth;
            }
        }
        Ok(bills)
    }

    /// Only where the matcher would not have known the supplier by that text.
    async fn learn_bank_name(
        &self,
        actor: &Actor,
        line: &StatementLine,
        record: &Record,
    ) -> Result<(), Error> {
        let Some((supplier, name)) = record.supplier.as_ref().zip(payee_in(&line.text())) else {
            return Ok(());
        };
        let known = record
            .bill
            .vendor
            .iter()
            .chain(&record.bill.trading_name)
            .chain([&supplier.name])
            .cloned()
            .collect();
        if record.bill.payer.is_some() || Names::new(&[known]).names_fully(&line.text()) {
            return Ok(());
        }
        let learn = |it: &Supplier| {
            (!it.bank_names.contains(&name)).then(|| SupplierEvent::BankNameLearned {
                name: name.clone(),
                by: actor.person().clone(),
            })
        };
        if Register::new(self.journal()).append_if(&supplier.id, learn).await? {
            self.want_matching(Period::ALL).await?;
        }
        Ok(())
    }

    /// Takes its links off or, with none, turns its suggestions down. Neither comes back.
    pub async fn unmatch_transaction(
        &self,
        actor: &Actor,
        id: &TransactionId,
        only: &[RecordId],
    ) -> Result<TransactionView, Error> {
        let release = |facts: &Transaction| {
            let suggested =
                facts.suggested.iter().flat_map(|it| &it.bills).map(|it| it.record.clone());
            let mut records: Vec<_> = facts.linked().into_iter().chain(suggested).collect();
            records.retain(|record| only.is_empty() || only.contains(record));
            match records.is_empty() {
                true => conflict("It has no such match or suggestion."),
                false => Ok(vec![TransactionEvent::Released {
                    records,
                    frees: true,
                    by: Some(actor.person().clone()),
                }]),
            }
        };
        self.change_transaction(actor, id, release).await
    }
}

/// Credits come first, since they add to what there is to share out.
fn allot_by_hand(
    paid: Money,
    bills: &[(Record, Decimal)],
    settles: bool,
) -> Result<Vec<Allotment>, Denial> {
    let mut parts: Vec<_> = bills.iter().map(|(record, open)| (record, *open)).collect();
    let way = if paid.amount.is_sign_negative() { -Decimal::ONE } else { Decimal::ONE };
    parts.sort_by_key(|(record, open)| (*open * way > Decimal::ZERO, record.bill.date));
    let owed: Decimal = parts.iter().map(|(_, open)| *open * way).sum();
    if owed <= Decimal::ZERO {
        return conflict(
            "Money out pays a bill, and money in a credit note. These are the other way round.",
        );
    }
    if settles || parts.iter().any(|(record, _)| record.bill.currency != Some(paid.currency)) {
        return Ok(links::allot(paid, parts));
    }
    let excess = paid.amount.abs() - owed;
    if excess > owed * EXCESS_SHARE_MAX {
        return Ok(links::allot(Money { amount: owed * way, ..paid }, parts));
    }
    if let Some((_, last)) = parts.last_mut().filter(|_| excess < Decimal::ZERO) {
        if last.abs() <= excess.abs() {
            return conflict("It is too little to reach the last of those bills. Name fewer.");
        }
        *last += excess * way;
    }
    Ok(links::allot(paid, parts))
}
