//! A person's changes to a bill, and the checks on the bill that results.

mod rates;
mod typing;

use std::collections::{BTreeMap, BTreeSet};

use jiff::ToSpan;
use jiff::civil::Date;
use rust_decimal::{Decimal, dec};
use serde::{Deserialize, Serialize};

pub use self::rates::TypedRate;
pub use self::typing::{CORRECTABLE, TypedCorrection};
use crate::bill::{Bill, FIELD_CHARS_MAX, Field, Kind};
use crate::money::{AMOUNT_MAX, Currency, Money, in_minor_units};
use crate::tax::ChosenTreatment;
use crate::text::one_line;

/// How far a new total may exceed the one that its tax was charged on: a generous tip.
const TIP_SHARE_MAX: Decimal = dec!(0.3);

/// In percent. For a bill that states no rate, it is above any country's.
const TAX_RATE_MAX: Decimal = dec!(35);

/// For each field at fault, a sentence that says what to type instead.
pub type FieldErrors = BTreeMap<Field, String>;

/// `None` leaves a field as it is. For fields that a bill can lack, `Some(None)` clears it.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Correction {
    pub kind: Option<Kind>,
    pub vendor: Option<String>,
    pub date: Option<Date>,
    pub currency: Option<Currency>,
    pub total: Option<Decimal>,
    #[serde(with = "serde_with::rust::double_option")]
    pub number: Option<Option<String>>,
    #[serde(with = "serde_with::rust::double_option")]
    pub due_date: Option<Option<Date>>,
    #[serde(with = "serde_with::rust::double_option")]
    pub tax: Option<Option<Decimal>>,
    #[serde(with = "serde_with::rust::double_option")]
    pub category: Option<Option<String>>,
    #[serde(with = "serde_with::rust::double_option")]
    pub iban: Option<Option<String>>,
    pub tax_rates: Option<Vec<TypedRate>>,
    pub treatments: Option<Vec<ChosenTreatment>>,
    #[serde(with = "serde_with::rust::double_option")]
    pub home_total: Option<Option<Money>>,
    #[serde(with = "serde_with::rust::double_option")]
    pub payer: Option<Option<String>>,
    #[serde(with = "serde_with::rust::double_option")]
    pub project: Option<Option<String>>,
    /// Empty for none.
    pub memo: Option<String>,
    /// Fields that the person says are right as they stand.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub confirmed: BTreeSet<Field>,
}

impl Correction {
    /// Whether the person set or confirmed this field.
    pub fn covers(&self, field: Field) -> bool {
        self.confirmed.contains(&field)
            || match field {
                Field::Kind => self.kind.is_some(),
                Field::Vendor => self.vendor.is_some(),
                Field::Date => self.date.is_some(),
                Field::Currency => self.currency.is_some(),
                Field::Total | Field::Subtotal | Field::Tip => self.total.is_some(),
                Field::Number => self.number.is_some(),
                Field::DueDate => self.due_date.is_some(),
                Field::Tax | Field::TaxByRate => self.tax.is_some() || self.tax_rates.is_some(),
                Field::Category => self.category.is_some(),
                Field::Iban => self.iban.is_some(),
                _ => false,
            }
    }

    /// Checks the corrected bill as a whole. What was misread in a field that this leaves alone
    /// is that field's doubt, and does not stand in the way.
    pub fn check(&self, old: &Bill, today: Date) -> FieldErrors {
        let (bill, mut errors) = (self.applied_to(old), FieldErrors::new());
        let mut refuse = |field, text: String| _ = errors.entry(field).or_insert(text);
        for (field, date) in [(Field::Date, self.date), (Field::DueDate, self.due_date.flatten())] {
            if date.is_some_and(|date| !date_is_plausible(date)) {
                refuse(field, "The year must be between 1900 and 2199.".into());
            }
        }
        // It is already tomorrow in some time zones.
        if let Some(date) = self.date.filter(|date| *date > today.saturating_add(1.day())) {
            refuse(Field::Date, format!("{date} is in the future. Give the day it was issued."));
        }
        if let Some(text) = self.tax_rates.as_ref().and_then(|_| rates::misfit(&bill)) {
            refuse(Field::TaxByRate, text);
        }
        let rates = || bill.tax_by_rate.iter().map(|line| line.percent);
        let mut chosen = self.treatments.iter().flatten().filter_map(|it| it.percent);
        if let Some(percent) = chosen.find(|percent| !rates().any(|it| it == *percent)) {
            refuse(
                Field::Treatment,
                format!("The bill has no tax at {percent}%. Type that rate first."),
            );
        }
        if self.total.is_none() && self.tax.is_none() && self.currency.is_none() {
            return errors;
        }
        for (field, amount) in [(Field::Total, bill.total), (Field::Tax, bill.tax)] {
            if let Some(text) = amount.and_then(|amount| amount_error(amount, bill.currency)) {
                refuse(field, text);
            }
        }
        let (Some(total), Some(tax)) = (bill.total, bill.tax) else { return errors };
        if tax.abs() > total.abs() {
            let text =
                format!("The tax, {tax}, is more than the total, {total}, which includes it.");
            refuse(Field::Tax, text);
        } else if bill.tax != old.tax
            && !self.confirmed.contains(&Field::Tax)
            && is_above_any_rate(tax, total)
        {
            refuse(
                Field::Tax,
                format!(
                    "A tax of {tax} in a total of {total} is above any VAT rate. If it is right, confirm it."
                ),
            );
        } else if bill.total != old.total && !self.covers(Field::Tax) && !tax_fits(total, old) {
            let advice = "Correct the tax too, clear it, or confirm it.";
            refuse(
                Field::Tax,
                format!("The tax, {tax}, does not fit a total of {total}. {advice}"),
            );
        }
        errors
    }

    pub fn applied_to(&self, old: &Bill) -> Bill {
        let tidy =
            |text: &String| Some(one_line(text, FIELD_CHARS_MAX)).filter(|text| !text.is_empty());
        let text = |new: &Option<Option<String>>, old: &Option<String>| {
            new.as_ref().unwrap_or(old).as_ref().and_then(tidy)
        };

        let mut bill = old.clone();
        // Someone approving an unrecognised document has said that it is a bill.
        bill.kind = match self.kind.unwrap_or(old.kind) {
            Kind::Other => Kind::Invoice,
            kind => kind,
        };
        let is_credit = bill.kind == Kind::CreditNote;
        let is_negative = old.total.is_some_and(|total| total < Decimal::ZERO);
        if is_credit != (old.kind == Kind::CreditNote) && is_credit != is_negative {
            bill.negate();
        }
        // People type a credit note's amounts with or without the minus; it is applied once.
        let signed = |amount: Decimal| if is_credit { -amount.abs() } else { amount };
        let before = (bill.total, bill.tax);
        bill.total = self.total.map(signed).or(bill.total);
        let is_refund = bill.total.is_some_and(|total| total < Decimal::ZERO);
        bill.tax =
            self.tax.unwrap_or(bill.tax).map(|tax| if is_refund { -tax.abs() } else { tax.abs() });

        // What was derived from the old amounts would now contradict the new ones.
        if bill.tax != before.1 {
            bill.tax_by_rate.clear();
        }
        if (bill.total, bill.tax) != before {
            bill.subtotal = None;
        }
        if bill.total != before.0 {
            bill.balance_due = bill.balance_due.filter(Decimal::is_zero);
            // The new total leaves a deposit out, so it no longer counts that bill in.
            if !old.paid_before().is_zero()
                && bill.total == before.0.map(|it| it - old.paid_before())
            {
                (bill.prepaid, bill.preceding_invoice) = (None, None);
            }
        }

        bill.vendor = self.vendor.as_ref().and_then(tidy).or(bill.vendor);
        bill.date = self.date.or(old.date);
        bill.currency = self.currency.or(old.currency);
        if bill.money() != old.money() {
            (bill.converted, bill.home_total) = (None, None);
        }
        let typed_rates = match (&self.tax_rates, &old.tax_by_rate[..]) {
            (Some(rates), _) => Some(rates.clone()),
            // A bill with one rate keeps it, if the new amounts still fit.
            (None, [only]) if bill.tax_by_rate.is_empty() && rates::fits(&bill, only.percent) => {
                Some(vec![TypedRate { percent: only.percent, tax: None }])
            }
            _ => None,
        };
        if let Some(rates) = typed_rates {
            let is_tax_outdated = bill.total != before.0 && self.tax.is_none();
            rates::apply(&mut bill, &rates, is_tax_outdated);
        }
        bill.booked_on = bill.booked_on.filter(|_| self.date.is_none());
        bill.treatments = self.treatments.clone().unwrap_or(bill.treatments);
        bill.home_total = self.home_total.unwrap_or(bill.home_total);
        bill.payer = text(&self.payer, &old.payer);
        bill.project = text(&self.project, &old.project);
        bill.memo = self.memo.clone().or(bill.memo);
        bill.due_date = self.due_date.unwrap_or(old.due_date);
        bill.number = text(&self.number, &old.number);
        bill.category = text(&self.category, &old.category);
        bill.iban = text(&self.iban, &old.iban).map(|iban| iban.replace(' ', "").to_uppercase());
        bill
    }
}

pub fn date_is_plausible(date: Date) -> bool {
    (1900..2200).contains(&date.year())
}

/// Why no ledger can hold this amount, if none can.
pub fn amount_error(amount: Decimal, currency: Option<Currency>) -> Option<String> {
    if amount.abs() > AMOUNT_MAX {
        return Some(format!("An amount can be at most {AMOUNT_MAX}."));
    }
    let currency = currency.filter(|_| in_minor_units(amount, currency) != amount)?;
    Some(format!("{currency} has {} decimal places.", currency.decimal_places()))
}

fn is_above_any_rate(tax: Decimal, total: Decimal) -> bool {
    tax.abs().saturating_mul(Decimal::ONE_HUNDRED)
        > (total.abs() - tax.abs()).saturating_mul(TAX_RATE_MAX)
}

/// Whether the bill's tax could be the tax on this total.
fn tax_fits(total: Decimal, bill: &Bill) -> bool {
    let tax = bill.tax.unwrap_or_default().abs();
    if tax.is_zero() || total.abs() > AMOUNT_MAX {
        return true;
    }
    let rates = || bill.tax_by_rate.iter().map(|line| line.percent).filter(|it| !it.is_zero());
    // Each rate's tax is rounded, so the net that it implies is known only roughly.
    let net_at = |percent: Decimal, rounding: Decimal| {
        (tax + rounding).saturating_mul(Decimal::ONE_HUNDRED).checked_div(percent)
    };
    let highest = rates().reduce(Decimal::saturating_add).unwrap_or(TAX_RATE_MAX);
    let net_min = net_at(highest, dec!(-0.02)).unwrap_or_default();
    let by_rate = rates().min().and_then(|lowest| net_at(lowest, dec!(0.02)));
    let as_read = bill.total.map(|total| total.abs().saturating_sub(tax));
    let as_read = as_read.filter(|net| by_rate.is_none() && *net >= net_min);
    let net_max = [by_rate, bill.subtotal.map(|it| it.abs()), as_read].into_iter().flatten().max();
    let with_tip =
        |net: Decimal| net.saturating_add(tax).saturating_mul(Decimal::ONE + TIP_SHARE_MAX);
    total.abs() - tax >= net_min && net_max.is_none_or(|net| total.abs() <= with_tip(net))
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    fn invoice() -> Bill {
        let (subtotal, tax, total) = (Some(dec!(100)), Some(dec!(19)), Some(dec!(119)));
        Bill {
            kind: Kind::Invoice,
            number: Some("42".into()),
            subtotal,
            tax,
            total,
            ..Bill::default()
        }
    }

    #[test]
    fn a_credit_notes_sign_is_applied_once_however_it_is_typed() {
        for total in [None, Some(dec!(119)), Some(dec!(-119))] {
            let changes =
                Correction { kind: Some(Kind::CreditNote), total, ..Correction::default() };
            let credit = changes.applied_to(&invoice());
            assert_eq!((credit.total, credit.tax), (Some(dec!(-119)), Some(dec!(-19))));
            assert_eq!(changes.applied_to(&credit), credit);
            let back = Correction { kind: Some(Kind::Invoice), ..Correction::default() };
            assert_eq!(back.applied_to(&credit), invoice());
        }
    }

    fn refused(changes: Correction, bill: &Bill) -> Vec<Field> {
        changes.check(bill, date(2026, 4, 1)).into_keys().collect()
    }

    #[test]
    fn a_total_must_fit_its_tax_unless_the_tax_is_set_or_confirmed_too() {
        let line = crate::bill::TaxLine { percent: dec!(19), net: None, tax: dec!(19) };
        let bill = Bill { tax_by_rate: vec![line], ..invoice() };
        let total = |total| Correction { total: Some(total), ..Correction::default() };
        for fitting in [dec!(118.99), dec!(-119), dec!(135)] {
            assert_eq!(refused(total(fitting), &bill), [], "{fitting}");
        }
        for unfit in [dec!(11.90), dec!(91), dec!(191), dec!(1190)] {
            assert_eq!(refused(total(unfit), &bill), [Field::Tax], "{unfit}");
        }
        let confirmed = Correction { confirmed: [Field::Tax].into(), ..total(dec!(191)) };
        assert_eq!(refused(confirmed, &bill), []);
        assert_eq!(refused(Correction { tax: Some(None), ..total(dec!(1)) }, &bill), []);
        let more = Correction { tax: Some(Some(dec!(1900))), ..Correction::default() };
        assert_eq!(refused(more, &bill), [Field::Tax]);
    }

    #[test]
    fn a_date_that_is_set_must_have_come_and_a_misread_one_blocks_no_other_field() {
        let on = |day| Correction { date: Some(day), ..Correction::default() };
        assert_eq!(refused(on(date(2026, 4, 2)), &invoice()), []);
        assert_eq!(refused(on(date(2026, 4, 3)), &invoice()), [Field::Date]);
        let never_due = Bill { due_date: Some(date(9999, 12, 31)), ..invoice() };
        assert_eq!(refused(on(date(2026, 3, 1)), &never_due), []);
    }

    #[test]
    fn clearing_a_field_survives_the_queue() {
        let changes = Correction { number: Some(None), ..Correction::default() };
        let queued: Correction =
            serde_json::from_str(&serde_json::to_string(&changes).unwrap()).unwrap();
        assert_eq!(queued.applied_to(&invoice()), Bill { number: None, ..invoice() });
    }

    #[test]
    fn a_new_total_drops_the_subtotal_that_no_longer_fits() {
        let corrected =
            Correction { total: Some(dec!(191)), ..Correction::default() }.applied_to(&invoice());
        assert_eq!((corrected.subtotal, corrected.total), (None, Some(dec!(191))));
    }
}
