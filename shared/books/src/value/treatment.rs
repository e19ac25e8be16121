//! Proposing how each part of a bill's tax is treated. Where the paper leaves it open, nothing is
//! reclaimable.

use docket_core::bill::Bill;
use docket_core::money::in_minor_units;
use docket_core::tax::{TaxNote, Treatment};
use docket_core::valuation::Share;
use rust_decimal::Decimal;

use super::parts::{RatePortion, by_rate};
use crate::settings::Settings;

pub fn shares(bill: &Bill, settings: &Settings) -> Vec<Share> {
    let share = |RatePortion { percent, net, tax }| {
        let chosen = |percent| bill.treatments.iter().find(|it| it.percent == percent);
        let (proposed, lacks_evidence) = match tax.is_zero() {
            true => (untaxed(bill, percent), false),
            false => taxed(bill, settings),
        };
        // A word on the whole bill is about its tax, and so passes over a tip beside that.
        let is_aside = tax.is_zero() && bill.shows_tax();
        let chosen =
            chosen(percent).filter(|_| percent.is_some()).or(chosen(None).filter(|_| !is_aside));
        let is_unassessed = settings.own_tax_id.is_none()
            && !tax.is_zero()
            && chosen.is_none()
            && ![TaxNote::OtherTax, TaxNote::NoTaxInvoice]
                .iter()
                .any(|it| bill.tax_notes.contains(it));
        Share {
            percent,
            net,
            tax,
            treatment: chosen.map_or(proposed, |it| it.treatment),
            lacks_evidence,
            is_unassessed,
        }
    };
    let mut shares: Vec<_> = by_rate(bill).into_iter().map(share).collect();
    set_import_apart(&mut shares, bill);
    shares
}

fn untaxed(bill: &Bill, percent: Option<Decimal>) -> Treatment {
    let says = |note| bill.tax_notes.contains(&note);
    match percent {
        None if bill.shows_tax() => Treatment::OutsideScope,
        _ if says(TaxNote::ReverseCharge) => Treatment::ReverseCharge,
        _ if says(TaxNote::OutsideScope) => Treatment::OutsideScope,
        Some(_) => Treatment::ZeroOrExempt,
        None if says(TaxNote::Exempt) => Treatment::ZeroOrExempt,
        None => Treatment::OutsideScope,
    }
}

/// Also says whether a proper VAT invoice is all that a reclaim lacks.
fn taxed(bill: &Bill, settings: &Settings) -> (Treatment, bool) {
    let Some(own) = settings.own_tax_id.as_deref() else {
        return (Treatment::NotReclaimable, false);
    };
    let home =
        country_of(own).or(Some(settings.locale.country.to_owned()).filter(|it| !it.is_empty()));
    let is_foreign = match bill.vendor_tax_id.as_deref().and_then(country_of).zip(home) {
        Some((theirs, home)) => theirs != home,
        None => settings.home_currency.is_some_and(|home| {
            bill.currency != Some(home) && bill.converted.is_none_or(|it| it.currency != home)
        }),
    };
    if is_foreign || bill.tax_notes.contains(&TaxNote::OtherTax) {
        return (Treatment::NotReclaimable, false);
    }
    match bill.vendor_tax_id.is_some() && !bill.tax_notes.contains(&TaxNote::NoTaxInvoice) {
        true => (Treatment::Reclaimable, false),
        false => (Treatment::NotReclaimable, true),
    }
}

fn country_of(tax_id: &str) -> Option<String> {
    let prefix =
        tax_id.trim().get(..2).filter(|it| it.bytes().all(|byte| byte.is_ascii_alphabetic()))?;
    Some(match prefix.to_ascii_uppercase().as_str() {
        "EL" => "GR".to_owned(),
        "XI" => "GB".to_owned(),
        country => country.to_owned(),
    })
}

/// The carrier's bill does not charge the import VAT as its own tax, so it is part of the net.
fn set_import_apart(shares: &mut Vec<Share>, bill: &Bill) {
    let Some(import) = bill.import_tax else { return };
    let Some(holder) = shares.iter().rposition(|share| share.net.abs() >= import.abs()) else {
        return;
    };
    shares[holder].net -= import;
    shares.retain(|share| !(share.net.is_zero() && share.tax.is_zero()));
    let tax = in_minor_units(Decimal::ZERO, bill.currency);
    shares.push(Share {
        percent: None,
        net: import,
        tax,
        treatment: Treatment::Import,
        lacks_evidence: false,
        is_unassessed: false,
    });
}
