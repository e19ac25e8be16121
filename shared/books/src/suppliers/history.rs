//! A supplier's other bills: the same cost again, and what is usual.

use docket_core::Fault;
use docket_core::bill::{Bill, Field};
use docket_core::ids::RecordId;
use docket_core::money::Money;
use docket_core::reading::{Doubt, DoubtKind};
use jiff::ToSpan;
use jiff::civil::Date;
use rust_decimal::{Decimal, dec};

use super::outline::Outline;
use super::register::{Register, SupplierKeys};
use super::{ListedBill, Supplier, SupplierEvent};
use crate::document::Document;

/// How many bills make a run.
const RUN_MIN: usize = 3;
const RUN_MAX: usize = 6;
/// From the least to the greatest of a steady run.
const STEADY_RATIO_MAX: Decimal = dec!(1.15);
/// A lost decimal point makes ten times, and a quarter billed at once only three.
const OUTLIER_RATIO_MIN: Decimal = dec!(4);
const YEARS_EARLIER_MAX: i16 = 2;

/// Another bill of the same supplier, as it was listed.
pub struct Sibling {
    pub record: RecordId,
    pub outline: Outline,
    /// Whether it may have been listed first.
    pub is_earlier: bool,
}

impl Register<'_> {
    pub async fn list(&mut self, keys: &SupplierKeys, listed: &ListedBill) -> Result<(), Fault> {
        let list = |supplier: &Supplier| {
            let ours = supplier.bills.iter().find(|it| it.record == listed.record);
            let is_listed = ours
                .is_some_and(|it| it.revision > listed.revision || it.outline == listed.outline);
            (!is_listed).then(|| SupplierEvent::Listed { bill: Box::new(listed.clone()) })
        };
        for id in keys.iter() {
            self.append_if(id, list).await?;
        }
        Ok(())
    }

    /// Oldest first. A bill is listed before it asks, so of two that race the later sees the earlier.
    pub async fn siblings(
        &mut self,
        keys: &SupplierKeys,
        of: &RecordId,
    ) -> Result<Vec<Sibling>, Fault> {
        let mut siblings: Vec<Sibling> = Vec::new();
        for id in keys.iter() {
            for (_, supplier) in self.family(id).await? {
                let ours = supplier.bills.iter().position(|it| it.record == *of);
                for (at, ListedBill { record, outline, .. }) in
                    supplier.bills.into_iter().enumerate()
                {
                    let is_earlier = ours.is_none_or(|ours| at < ours);
                    match siblings.iter_mut().find(|it| it.record == record) {
                        Some(known) => known.is_earlier |= is_earlier,
                        None if record == *of => {}
                        None => siblings.push(Sibling { record, outline, is_earlier }),
                    }
                }
            }
        }
        siblings.sort_by_key(|sibling| sibling.outline.date);
        Ok(siblings)
    }

    /// Doubts about a total or a date that the supplier's other bills speak against.
    pub async fn unusual(&self, bill: &Bill, siblings: &[Sibling]) -> Result<Vec<Doubt>, Fault> {
        let ours = Outline::of(bill);
        let alike = siblings.iter().filter(|it| it.outline.kind == ours.kind);
        let latest: Vec<_> = alike.rev().take(2 * RUN_MAX).collect();
        let stands_out = |other: &Outline| {
            ours.money.zip(other.money).is_some_and(|(ours, its)| are_far(ours.amount, its.amount))
                || ours.date.zip(other.date).is_some_and(|(ours, its)| is_years_before(ours, its))
        };
        if latest.len() < RUN_MIN || !latest.iter().any(|it| stands_out(&it.outline)) {
            return Ok(Vec::new());
        }
        // The list also holds bills that were rejected, or that wait.
        let (mut booked, mut with_arrivals) = (Vec::new(), Vec::new());
        for Sibling { record: id, outline, .. } in latest.into_iter().rev() {
            let record = self.journal.load::<Document>(id).await?.facts.record;
            if let Some((_, revision)) = record.booked() {
                booked.push((id, Outline::of(&revision.bill)));
                with_arrivals.extend(booked.last().cloned());
            } else if record.status().is_none() && record.open_doubts().is_empty() {
                with_arrivals.push((id, outline.clone()));
            }
        }
        // Bills that arrive together can make a run, but must not break one.
        let found = doubts(&ours, &booked);
        Ok(if found.is_empty() { doubts(&ours, &with_arrivals) } else { found })
    }
}

fn are_far(one: Decimal, other: Decimal) -> bool {
    one.abs().max(other.abs()) >= one.abs().min(other.abs()) * OUTLIER_RATIO_MIN
}

fn is_years_before(date: Date, other: Date) -> bool {
    date < other.saturating_sub(YEARS_EARLIER_MAX.years())
}

/// `others` are oldest first.
fn doubts(ours: &Outline, others: &[(&RecordId, Outline)]) -> Vec<Doubt> {
    let outlines: Vec<_> = others.iter().map(|(_, outline)| outline.clone()).collect();
    outliers(ours, &outlines).into_iter().chain(exposed(ours, others)).collect()
}

/// Bills come in any order. The one that completes a run speaks against the bill after that run.
fn exposed(ours: &Outline, others: &[(&RecordId, Outline)]) -> Option<Doubt> {
    let (id, next) = others.get(RUN_MIN - 1).filter(|(_, next)| ours.date < next.date)?;
    let mut run: Vec<_> =
        others[..RUN_MIN - 1].iter().map(|(_, it)| it).chain([ours]).cloned().collect();
    run.sort_by_key(|it| it.date);
    let money = next.money?;
    let text = format!(
        "This supplier's next bill, {id}, is for {money}, far from a steady run of about {}. \
         Check that one, and then approve this.",
        far_run(money, &run)?
    );
    Some(Doubt::new(DoubtKind::Unusual, text))
}

/// The amount of the others' steady run, if `money` is far from it.
fn far_run(money: Money, others: &[Outline]) -> Option<Decimal> {
    steady_amount(money, others).filter(|usual| are_far(*usual, money.amount))
}

fn outliers(ours: &Outline, others: &[Outline]) -> Vec<Doubt> {
    let unusual = |field, text: String| Doubt::new(DoubtKind::Unusual, text).about(field);
    let total = ours.money.and_then(|money| {
        let usual = far_run(money, others)?;
        Some(format!(
            "The total, {money}, is far from this supplier's steady run of about {usual}."
        ))
    });
    let earliest = others.iter().filter_map(|it| it.date).min().filter(|_| others.len() >= RUN_MIN);
    let date = ours.date.zip(earliest).and_then(|(date, earliest)| {
        is_years_before(date, earliest).then(|| {
            format!("The date, {date}, is years before this supplier's other bills, which start on {earliest}.")
        })
    });
    let total = total.map(|text| unusual(Field::Total, text));
    total.into_iter().chain(date.map(|text| unusual(Field::Date, text))).collect()
}

/// The latest amount, if the latest bills are on different days and for much the same.
fn steady_amount(like: Money, others: &[Outline]) -> Option<Decimal> {
    let dated = others.iter().rev().filter_map(|it| it.date.zip(it.money));
    let mut run: Vec<_> =
        dated.filter(|(_, it)| it.currency == like.currency).take(RUN_MAX).collect();
    let sizes = run.iter().map(|(_, money)| money.amount.abs());
    let is_steady = sizes.clone().max()? <= sizes.min()? * STEADY_RATIO_MAX;
    run.dedup_by_key(|(date, _)| *date);
    Some(run[0].1.amount).filter(|usual| is_steady && run.len() >= RUN_MIN && !usual.is_zero())
}
