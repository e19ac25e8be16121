//! Making one reading of two: what the page does not support goes, and the rules fill the gaps.

use docket_core::bill::{Bill, Field};
use docket_core::reading::{Doubt, Reading};
use rust_decimal::Decimal;

use super::answer::adds_up;
use super::page::not_on_page;
use super::printed::{
    is_amount_printed, is_date_printed, is_within_a_line, shape_of, stands_whole,
};
use crate::Context;
use crate::rules::Draft;
use crate::sheet::Sheet;

/// Clears what the page does not bear out and no person need be asked about. `complete` then
/// takes the rules' value, if there is one.
pub fn drop_unsupported(bill: &mut Bill, sheet: &Sheet, draft: &Draft, context: Context<'_>) {
    let found = &draft.reading.bill;
    bill.iban.take_if(|iban| !is_within_a_line(iban, sheet));
    bill.vendor_tax_id.take_if(|id| !is_within_a_line(id, sheet));
    bill.quoted_invoice.take_if(|number| !stands_whole(number, sheet));
    bill.due_date.take_if(|due| {
        !is_date_printed(*due, sheet) || found.due_date.is_some_and(|found| found != *due)
    });
    if found.vendor.is_some() {
        bill.vendor.take_if(|vendor| context.preferences.own_names.includes(vendor));
    }
    if let Some(labelled) = found.number.as_deref().filter(|_| draft.is_number_labelled) {
        bill.number
            .take_if(|number| number != labelled && shape_of(labelled).contains(&shape_of(number)));
    }
}

/// Drops rates that the page does not bear out, and doubts a tax that then has no support.
fn check_tax(bill: &mut Bill, found: Option<Decimal>, sheet: &Sheet) -> Option<Doubt> {
    let by_rate = || bill.tax_by_rate.iter().map(|row| row.tax);
    let is_sum_of_rates = by_rate().all(|tax| tax.is_zero() || is_amount_printed(tax, sheet))
        && bill.tax.is_none_or(|tax| tax == by_rate().sum());
    if !is_sum_of_rates {
        bill.tax_by_rate.clear();
    }
    let tax = bill.tax.filter(|tax| Some(*tax) != found && !is_amount_printed(*tax, sheet))?;
    if tax.is_zero() {
        // Models write 0 for a page that names no tax.
        bill.tax = None;
        return None;
    }
    (!is_sum_of_rates).then(|| not_on_page("tax", tax))
}

/// Takes from the rules what the model left out, or gave with no support on the page.
pub fn complete(reading: &mut Reading, sheet: &Sheet, draft: Draft) {
    let is_consistent = adds_up(reading) != Some(false);
    let bill = &mut reading.bill;
    let found = draft.reading.bill;
    let is_same_total = bill.total.is_none() || bill.total == found.total;
    if is_same_total && !is_consistent {
        (bill.subtotal, bill.tax, bill.tip) = (None, None, None);
        bill.tax_by_rate.clear();
    }
    if is_same_total && found.tax.is_some() && bill.tax != found.tax {
        (bill.subtotal, bill.tax) = (None, None);
        bill.tax_by_rate.clear();
    }
    reading.doubts.extend(check_tax(bill, found.tax, sheet));
    let mut taken = Vec::new();
    macro_rules! take_missing {
        ($($name:ident: $field:ident),*) => {$(
            if bill.$name.is_none() && found.$name.is_some() {
                bill.$name = found.$name;
                taken.push(Field::$field);
            }
        )*};
    }
    take_missing!(vendor: Vendor, vendor_tax_id: VendorTaxId, iban: Iban);
    take_missing!(number: Number, quoted_invoice: QuotedInvoice);
    take_missing!(date: Date, time: Time, due_date: DueDate);
    take_missing!(currency: Currency, category: Category);
    if is_same_total {
        take_missing!(total: Total, subtotal: Subtotal, tax: Tax);
        take_missing!(tip: Tip, balance_due: BalanceDue);
        if bill.tax_by_rate.is_empty() && bill.tax == found.tax && !found.tax_by_rate.is_empty() {
            bill.tax_by_rate = found.tax_by_rate;
            taken.push(Field::TaxByRate);
        }
    }
    let inherited = draft.field_doubts.into_iter().filter(|(field, _)| taken.contains(field));
    reading.doubts.extend(inherited.map(|(_, doubt)| doubt));
    reading
        .sources
        .extend(taken.into_iter().map(|field| (field, sheet.origin().as_str().to_owned())));
}
