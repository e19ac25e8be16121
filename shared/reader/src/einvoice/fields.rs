//! Takes one invoice's fields from where its syntax keeps them, and checks its sums.

use docket_core::bill::{Bill, Converted, Field, Kind, TaxLine};
use docket_core::money::in_minor_units;
use docket_core::names::bare_name;
use docket_core::reading::{Doubt, DoubtKind, LINE_ITEMS_MAX, LineItem, Reading};
use iban::Iban;
use rust_decimal::{Decimal, dec};

use super::path::PathStart;
use super::syntax::Syntax;
use crate::accounts;

const TAX_RATES_MAX: usize = 16;
/// Norway's, the shortest.
const IBAN_CHARS_MIN: usize = 15;

/// Amounts have the signs that the file gives them.
pub fn read(invoice: PathStart<'_>, syntax: &Syntax, kind: Kind) -> Reading {
    let currency = invoice.text(syntax.currency).and_then(|code| code.parse().ok());
    let invoice = PathStart { currency, decimal_mark: syntax.decimal_mark, ..invoice };
    let seller = invoice.each(syntax.seller).next();
    let vendor = seller.and_then(|seller| seller.text(syntax.party_name));
    let is_other_name = |name: &String| vendor.as_deref().map(bare_name) != Some(bare_name(name));
    let preceding_invoice = invoice.text(syntax.preceding_invoice);
    let rows: Vec<_> = invoice.each(syntax.tax_rows).flat_map(|row| tax_row(row, syntax)).collect();
    let tax_of_rows = rows.iter().map(|row| row.tax).reduce(|sum, tax| sum + tax);
    let mut bill = Bill {
        kind,
        trading_name: seller
            .and_then(|it| it.text(syntax.party_trading_name))
            .filter(is_other_name),
        vendor,
        vendor_tax_id: seller.and_then(|seller| tax_id(seller, syntax)),
        number: invoice.text(syntax.number),
        quoted_invoice: preceding_invoice.clone().filter(|_| kind == Kind::CreditNote),
        preceding_invoice,
        payment_reference: invoice.text(syntax.payment_reference),
        date: invoice.date(syntax.date),
        due_date: invoice.date(syntax.due_date),
        currency,
        subtotal: invoice.amount(syntax.subtotal),
        tax: invoice.amount(syntax.tax).or(tax_of_rows),
        tax_by_rate: rows.into_iter().take(TAX_RATES_MAX).collect(),
        total: invoice.amount(syntax.total),
        prepaid: invoice.amount(syntax.prepaid).filter(|prepaid| !prepaid.is_zero()),
        balance_due: invoice.amount(syntax.balance_due),
        converted: converted(invoice, syntax),
        ..Bill::default()
    };
    let doubts = [reconcile(&mut bill, invoice, syntax), take_accounts(&mut bill, invoice, syntax)];
    let items = invoice.each(syntax.lines).filter_map(|line| {
        Some(LineItem {
            description: line.text(syntax.line_name)?,
            quantity: line.amount(syntax.line_quantity).map(|quantity| quantity.normalize()),
            amount: line.amount(syntax.line_amount),
        })
    });
    Reading {
        bill,
        doubts: doubts.into_iter().flatten().collect(),
        line_items: items.take(LINE_ITEMS_MAX).collect(),
        ..Reading::default()
    }
}

fn tax_row(row: PathStart<'_>, syntax: &Syntax) -> Option<TaxLine> {
    let net = row.amount(syntax.row_net);
    let tax = in_minor_units(row.amount(syntax.row_tax)?, row.currency);
    let percent = match syntax.row_percent {
        // On less than one unit, rounding the tax can move the rate by a whole point.
        "" => (tax * dec!(100) / net.filter(|net| net.abs() > Decimal::ONE)?).round(),
        path => row.amount(path).unwrap_or_default(),
    };
    Some(TaxLine { percent: percent.normalize(), net, tax })
}

/// Prefers the VAT id, which starts with its country, to a local tax number.
fn tax_id(seller: PathStart<'_>, syntax: &Syntax) -> Option<String> {
    let ids = seller.texts(syntax.party_tax_ids).into_iter();
    ids.min_by_key(|id| !id.starts_with(char::is_alphabetic)).map(|id| id.replace(' ', ""))
}

/// Takes every sound account, and doubts the first that is not.
fn take_accounts(bill: &mut Bill, invoice: PathStart<'_>, syntax: &Syntax) -> Option<Doubt> {
    let compact = |account: String| {
        let account =
            account.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
        account.trim_start_matches("IBAN").to_owned()
    };
    let given = invoice.texts(syntax.accounts).into_iter().map(compact);
    let (ibans, others): (Vec<_>, Vec<_>) = given.partition(|it| it.parse::<Iban>().is_ok());
    let locals = invoice.each(syntax.local_accounts).filter_map(|account| {
        let bank = compact(account.text("FinancialInstitutionBranch/ID")?);
        accounts::local(&bank, &compact(account.text("ID")?))
    });
    accounts::set(bill, ibans, locals.collect());
    let unsound = others.iter().find(|account| {
        account.len() >= IBAN_CHARS_MIN
            && matches!(
                account.as_bytes(),
                [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', ..]
            )
    });
    unsound.map(|iban| accounts::unsound(iban))
}

/// The tax in the currency of the seller's accounts.
fn converted(invoice: PathStart<'_>, syntax: &Syntax) -> Option<Converted> {
    let currency = invoice.text(syntax.tax_currency)?.parse().ok()?;
    let in_it = PathStart { currency: Some(currency), ..invoice };
    let tax = in_it.amount(syntax.tax).filter(|tax| Some(*tax) != invoice.amount(syntax.tax));
    tax.map(|tax| Converted { currency, total: None, tax: Some(tax) })
}

/// Finds how the subtotal and the tax make the total, and doubts the total if they cannot.
fn reconcile(bill: &mut Bill, invoice: PathStart<'_>, syntax: &Syntax) -> Option<Doubt> {
    if invoice.is_malformed(syntax.subtotal) {
        let text = "The subtotal is not a number, so the total cannot be checked.";
        return Some(Doubt::new(DoubtKind::Arithmetic, text).about(Field::Total));
    }
    let (subtotal, tax, total) = (bill.subtotal?, bill.tax.unwrap_or_default(), bill.total?);
    let mut extras = vec![tax];
    for adjustment in syntax.adjustments.iter().filter_map(|path| invoice.amount(path)) {
        extras.extend(extras.clone().into_iter().map(|extra| extra + adjustment));
    }
    // Withheld tax is part of the cost, though it is not paid to the seller.
    let costs = [total, total + invoice.amount(syntax.withheld).unwrap_or_default()];
    for net in syntax.subtotal.split(" or ").filter_map(|path| invoice.amount(path)) {
        let is_made =
            |cost: &Decimal| extras.iter().any(|it| (net + it - cost).abs() <= dec!(0.01));
        if let Some(cost) = costs.into_iter().find(is_made) {
            (bill.subtotal, bill.total) = (Some(net), Some(cost));
            bill.balance_due = bill.balance_due.or((cost != total).then_some(total));
            return None;
        }
    }
    let sum = subtotal + tax;
    let text =
        format!("The subtotal {subtotal} and tax {tax} make {sum}, but the total is {total}.");
    Some(Doubt::new(DoubtKind::Arithmetic, text).about(Field::Total))
}
