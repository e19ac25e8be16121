//! Ranking a reading's candidates again, with the bills that the books hold of each supplier.

use docket_core::Fault;
use docket_core::bill::{Bill, Field};
use docket_core::ids::SupplierId;
use docket_core::reading::{Candidate, Reading};

use crate::document::Document;
use crate::suppliers::register::{Register, SupplierKeys, id_of_name};

/// How much likelier a value is for being on a supplier's booked bills.
const FAMILIAR: f32 = 50.0;
/// The same for a name whose supplier also has the bill's tax id.
const IDENTIFIED: f32 = 1000.0;
/// With [`FAMILIAR`], the page itself must give the value an even chance.
const SURE_FROM: f32 = 0.98;
/// A supplier's latest bills that are looked at.
const BILLS_MAX: usize = 5;

/// A candidate for the vendor that the books know.
struct KnownVendor {
    supplier: SupplierId,
    name: String,
    odds: f32,
    chance: f32,
    booked: Vec<Bill>,
}

/// The doubted fields that history makes sure, each with a note. It may choose another vendor.
pub async fn confirm(
    register: &mut Register<'_>,
    reading: &Reading,
    keys: &SupplierKeys,
    bill: &mut Bill,
) -> Result<Vec<(Field, String)>, Fault> {
    let is_doubted =
        |field| reading.doubts.iter().any(|it| it.yields_to_history() && it.field == Some(field));
    let candidates = |field| reading.candidates.get(&field).map_or(&[][..], Vec::as_slice);
    let mut confirmed = Vec::new();
    let Some(vendor) = bill.vendor.clone() else { return Ok(confirmed) };

    let booked = if is_doubted(Field::Vendor) {
        // A payment code may have put its payee in place of the page's names, and has no chance given.
        let first = candidates(Field::Vendor).first().map(|it| &it.value);
        if first != reading.bill.vendor.as_ref() && first != reading.bill.trading_name.as_ref() {
            return Ok(confirmed);
        }
        let mut known = Vec::new();
        for (rank, candidate) in candidates(Field::Vendor).iter().enumerate() {
            // A learned rule may have renamed the first.
            let name = if rank == 0 { &vendor } else { &candidate.value };
            known.extend(recognise(register, name, chance(candidate), keys).await?);
        }
        let Some(KnownVendor { name, booked, .. }) = surest(known) else { return Ok(confirmed) };
        let note = format!("The page left the vendor in doubt, but {name} is a known supplier.");
        confirmed.push((Field::Vendor, note));
        bill.trading_name.take_if(|_| name != vendor);
        bill.vendor = Some(name);
        booked
    } else if is_doubted(Field::Currency) {
        recognise(register, &vendor, 1.0, keys).await?.map(|it| it.booked).unwrap_or_default()
    } else {
        return Ok(confirmed);
    };

    let is_usual = !booked.is_empty() && booked.iter().all(|it| it.currency == bill.currency);
    if let Some((read, currency)) = candidates(Field::Currency).first().zip(bill.currency)
        && is_doubted(Field::Currency)
        && is_usual
        && read.value == currency.code()
        && FAMILIAR * chance(read) / (1.0 + (FAMILIAR - 1.0) * chance(read)) >= SURE_FROM
    {
        let note = format!("The currency, {currency}, is that of this supplier's other bills.");
        confirmed.push((Field::Currency, note));
    }
    Ok(confirmed)
}

fn chance(candidate: &Candidate) -> f32 {
    f32::from(candidate.chance) / 1000.0
}

/// Two spellings of one supplier's name pool their odds.
fn surest(known: Vec<KnownVendor>) -> Option<KnownVendor> {
    let unknown = (1.0 - known.iter().map(|it| it.chance).sum::<f32>()).max(0.0);
    let all = unknown + known.iter().map(|it| it.odds).sum::<f32>();
    let odds_of = |vendor: &KnownVendor| {
        known.iter().filter(|it| it.supplier == vendor.supplier).map(|it| it.odds).sum::<f32>()
    };
    let sure = known.iter().position(|it| odds_of(it) >= SURE_FROM * all)?;
    known.into_iter().nth(sure)
}

/// Only a bill that is still booked under the supplier's name vouches for it, so a misreading that
/// was corrected or voided is not repeated.
async fn recognise(
    register: &mut Register<'_>,
    name: &str,
    chance: f32,
    keys: &SupplierKeys,
) -> Result<Option<KnownVendor>, Fault> {
    let Some(id) = id_of_name(name) else { return Ok(None) };
    let family = register.family(&id).await?;
    let is_member = |id: &SupplierId| family.iter().any(|(member, _)| member == id);
    let is_identified = keys.tax_id.as_ref().is_some_and(is_member);
    let has_tax_id = family.iter().any(|(_, it)| it.tax_id.is_some());
    if keys.tax_id.is_some() && has_tax_id && !is_identified {
        return Ok(None);
    }
    let mut listed: Vec<_> = family.iter().flat_map(|(_, it)| &it.bills).collect();
    listed.sort_by_key(|it| (it.outline.date, &it.record));
    listed.dedup_by_key(|it| &it.record);
    let mut booked = Vec::new();
    for bill in listed.into_iter().rev().take(BILLS_MAX) {
        let record = register.journal.load::<Document>(&bill.record).await?.facts.record;
        let is_named =
            |it: &Bill| it.vendor.as_deref().and_then(id_of_name).is_some_and(|it| is_member(&it));
        booked.extend(record.booked().map(|(_, it)| it.bill.clone()).filter(is_named));
    }
    let odds = chance * if is_identified { IDENTIFIED } else { FAMILIAR };
    let (supplier, name) = (family[0].0.clone(), name.to_owned());
    Ok((!booked.is_empty()).then_some(KnownVendor { supplier, name, odds, chance, booked }))
}
