//! Making one reading of two: what the page does not support goes, and the rules fill the gaps.

use docket_core::bill::{Bill, Field};
use docket_core::reading::{Doubt, Reading};
use rust_decimal::Decimal;

use super::answer::adds_up;
use super::page::not_on_page;
use super::printed::{
    is_amount_printed, is_date_printed, is_within_a_line, shape_of, stands_whole,
};
use crate::ReadingContext;
use crate::layout::Layout;

/// Clears what the page does not bear out and no person need be asked about. `complete` then
/// takes the rules' value, if there is one.
pub fn drop_unsupported(
    bill: &mut Bill,
    layout: &Layout,
    found: &Bill,
    labelled: Option<&str>,
    context: ReadingContext<'_>,
) {
    bill.iban.take_if(|iban| !is_within_a_line(iban, layout));
    bill.vendor_tax_id.take_if(|id| !is_within_a_line(id, layout));
    bill.quoted_invoice.take_if(|number| !stands_whole(number, layout));
    bill.due_date.take_if(|due| {
        !is_date_printed(*due, layout) || found.due_date.is_some_and(|found| found != *due)
    });
    if found.vendor.is_some() {
        bill.vendor.take_if(|vendor| context.preferences.own_names.includes(vendor));
    }
    if let Some(labelled) = labelled {
        bill.number
            .take_if(|number| number != labelled && shape_of(labelled).contains(&shape_of(number)));
    }
}

/// Drops rates that the page does not bear out, and doubts a tax that then has no support.
fn check_tax(bill: &mut Bill, found: Option<Decimal>, layout: &Layout) -> Option<Doubt> {
    let by_rate = || bill.tax_by_rate.iter().map(|row| row.tax);
    let is_sum_of_rates = by_rate().all(|tax| tax.is_zero() || is_amount_printed(tax, layout))
        && bill.tax.is_none_or(|tax| tax == by_rate().sum());
    if !is_sum_of_rates {
        bill.tax_by_rate.clear();
    }
    let tax = bill.tax.filter(|tax| Some(*tax) != found && !is_amount_printed(*tax, layout))?;
    if tax.is_zero() {
        // Models write 0 for a page that names no tax.
        bill.tax = None;
        return None;
    }
    (!is_sum_of_rates).then(|| not_on_page(Field::Tax, tax))
}

/// Takes from the rules what the model left out, or gave with no support on the page.
pub fn complete(reading: &mut Reading, layout: &Layout, found: Reading) {
    let is_consistent = adds_up(reading) != Some(false);
    (reading.candidates, reading.confidence) = (found.candidates, found.confidence);
    reading.words = found.words;
    let (bill, found) = (&mut reading.bill, found.bill);
    // A model that names one of several accounts must not hide the others.
    let is_other = |account: &&String| bill.iban.as_ref().or(found.iban.as_ref()) != Some(*account);
    bill.other_accounts = found.accounts().filter(is_other).cloned().collect();
    (bill.is_deposit, bill.tax_notes) = (found.is_deposit, found.tax_notes.clone());
    let is_same_total = bill.total.is_none() || bill.total == found.total;
    if is_same_total && !is_consistent {
        (bill.subtotal, bill.tax, bill.tip) = (None, None, None);
        bill.tax_by_rate.clear();
    }
    if is_same_total && found.tax.is_some() && bill.tax != found.tax {
        (bill.subtotal, bill.tax) = (None, None);
        bill.tax_by_rate.clear();
    }
    reading.doubts.extend(check_tax(bill, found.tax, layout));
    // The model's tax stands alone only if it leads from a printed subtotal to the total.
    let has_sum =
        bill.subtotal.is_some_and(|net| is_amount_printed(net, layout) && Some(net) != bill.total);
    if bill.tax != found.tax && !has_sum {
        bill.tax = None;
        bill.tax_by_rate.clear();
    }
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
    take_missing!(trading_name: TradingName, preceding_invoice: PrecedingInvoice);
    take_missing!(payment_reference: PaymentReference);
    take_missing!(number: Number, quoted_invoice: QuotedInvoice);
    take_missing!(date: Date, time: Time, due_date: DueDate);
    take_missing!(currency: Currency, category: Category);
    if is_same_total {
        take_missing!(total: Total, subtotal: Subtotal, tax: Tax);
        (bill.import_tax, bill.converted) =
            (found.import_tax, found.converted.filter(|_| bill.currency == found.currency));
        if bill.tax.is_some() && bill.tax == found.import_tax {
            (bill.tax, bill.subtotal, bill.tax_by_rate) = (None, None, Vec::new());
        }
        take_missing!(tip: Tip, prepaid: Prepaid, balance_due: BalanceDue);
        if bill.tax_by_rate.is_empty() && bill.tax == found.tax && !found.tax_by_rate.is_empty() {
            bill.tax_by_rate = found.tax_by_rate;
            taken.push(Field::TaxByRate);
        }
    }
    reading
        .sources
        .extend(taken.into_iter().map(|field| (field, layout.origin().as_str().to_owned())));
}
