//! Reads UBL and CII e-invoices exactly.

mod syntax;
mod xml;

use docket_core::bill::{Bill, Kind, TaxLine};
use docket_core::money::Currency;
use docket_core::reading::{Doubt, DoubtKind, LINE_ITEMS_MAX, LineItem, Reading, Verdict};
use iban::{Iban, IbanLike};
use roxmltree::Node;
use rust_decimal::{Decimal, dec};

use crate::{Context, validate};
use syntax::Syntax;
pub use xml::{XML_BYTES_MAX, XML_DEPTH_MAX};
use xml::{content, select};

/// The document types of UNTDID 1001 that are credit notes.
const CREDIT_NOTE_CODES: [&str; 9] = ["81", "83", "261", "262", "296", "308", "381", "396", "532"];
const UNBOOKED_CODES: [(&str, &str); 6] = [
    ("220", "an order"),
    ("230", "an order"),
    ("231", "an order"),
    ("310", "a quote"),
    ("325", "a pro forma invoice"),
    ("270", "a delivery note"),
];
/// What the names of other business documents' root elements contain.
const UNBOOKED_ROOTS: [(&str, &str); 8] = [
    ("Order", "an order"),
    ("SCRDMCCBDACIOMessageStructure", "an order"),
    ("Quotation", "a quote"),
    ("Statement", "a statement"),
    ("Remittance", "a remittance advice"),
    ("Despatch", "a delivery note"),
    ("Reminder", "a payment reminder"),
    ("Catalogue", "a catalogue"),
];
const TAX_RATES_MAX: usize = 16;
const SOURCE: &str = "xml";

/// Reads an XML file. Whatever is wrong with it is in the reading.
pub fn read(bytes: &[u8], context: Context<'_>) -> Reading {
    match recognise(bytes, context) {
        Ok(Some(reading)) => reading,
        // An invoice in a national format, such as FatturaPA, must not be passed over in silence.
        Ok(None) if mentions_invoice(bytes) => Reading::unreadable(
            "The XML may be an invoice, but it is not UBL or CII. Enter its details, or ask the sender for a PDF.",
        ),
        Ok(None) => validate::not_a_bill("This XML file is not an e-invoice.".to_owned()),
        Err(error) => Reading::refused(error.to_string()),
    }
}

/// Reads the e-invoice among a PDF's attachments. With `None`, the pages are to be read instead.
pub fn read_embedded(attachments: &[Vec<u8>], context: Context<'_>) -> Option<Reading> {
    let readings = attachments.iter().filter_map(|bytes| recognise(bytes, context).ok().flatten());
    // An invoice may carry the order that it answers, so an order leaves the pages to decide.
    let mut bills =
        readings.filter(|reading| reading.verdict == Verdict::Bill && reading.bill.total.is_some());
    let mut first = bills.next()?;
    if bills.any(|other| {
        (&other.bill.number, other.bill.total) != (&first.bill.number, first.bill.total)
    }) {
        first.doubts.push(validate::several_bills());
    }
    Some(first)
}

fn mentions_invoice(bytes: &[u8]) -> bool {
    let head = xml::decode(&bytes[..bytes.len().min(4096)]).to_lowercase();
    ["invoice", "fattura", "factura", "faktura", "rechnung", "comprobante", "nfe"]
        .iter()
        .any(|word| head.contains(word))
}

fn recognise(bytes: &[u8], context: Context<'_>) -> Result<Option<Reading>, xml::XmlError> {
    let text = xml::decode(bytes);
    let document = xml::parse(&text)?;
    let mut root = document.root_element();
    // Peppol delivers a document inside an envelope, after a header.
    if root.has_tag_name("StandardBusinessDocument") {
        root = root.last_element_child().unwrap_or(root);
    }
    let name = root.tag_name().name();
    let has = |path: &str| !select(root, path).is_empty();
    let unbooked = |what: &str| Some(validate::not_a_bill(format!("This is {what}, not a bill.")));
    if let Some((_, what)) = UNBOOKED_ROOTS.iter().find(|(part, _)| name.contains(part)) {
        return Ok(unbooked(what));
    }
    let syntax = if has("SupplyChainTradeTransaction") {
        &syntax::CII
    } else if has("HeaderExchangedDocument") {
        if has(syntax::ZUGFERD_1.date) { &syntax::ZUGFERD_1 } else { &syntax::ZUGFERD_DRAFT }
    } else if has("AccountingSupplierParty|LegalMonetaryTotal")
        && (name.ends_with("Invoice") || name.ends_with("CreditNote"))
    {
        &syntax::UBL
    } else {
        return Ok(None);
    };
    let code = text_at(root, &[syntax.type_code]).unwrap_or_default();
    if let Some((_, what)) = UNBOOKED_CODES.iter().find(|(unbooked, _)| *unbooked == code) {
        return Ok(unbooked(what));
    }
    let is_credit = name.ends_with("CreditNote") || CREDIT_NOTE_CODES.contains(&code.as_str());
    let mut reading =
        fields(root, syntax, if is_credit { Kind::CreditNote } else { Kind::Invoice });
    let items = reading.line_items.iter().map(|item| item.description.as_str());
    reading.bill.category =
        context.preferences.categories.choose(reading.bill.vendor.as_deref(), items);
    if is_credit && reading.bill.total.is_some_and(|total| total < Decimal::ZERO) {
        let text = "This credit note has a negative total, so it may be a charge. It was read as a credit.";
        reading.doubts.push(Doubt::new(DoubtKind::Ambiguous, text));
    }
    validate::sign_credit_note(&mut reading);
    validate::finish(&mut reading, SOURCE, 0, context);
    Ok(Some(reading))
}

fn text_at(from: Node<'_, '_>, paths: &[&str]) -> Option<String> {
    paths.iter().flat_map(|path| select(from, path)).find_map(content)
}

fn decimal_at(from: Node<'_, '_>, path: &str) -> Option<Decimal> {
    xml::decimal(&text_at(from, &[path])?)
}

fn fields(root: Node<'_, '_>, syntax: &Syntax, kind: Kind) -> Reading {
    let settlement = syntax.settlement.and_then(|path| select(root, path).pop()).unwrap_or(root);
    let seller = select(root, syntax.seller).pop();
    let stated =
        select(settlement, syntax.total).first().and_then(|total| total.attribute("currencyID"));
    let currency: Option<Currency> = text_at(settlement, &[syntax.currency])
        .as_deref()
        .or(stated)
        .and_then(|code| code.parse().ok());
    // Tax may be stated a second time, in the currency of the seller's accounts.
    let is_in_currency = |node: &Node<'_, '_>| {
        node.attribute("currencyID").is_none_or(|code| {
            currency.is_none_or(|own| own.code().eq_ignore_ascii_case(code.trim()))
        })
    };
    let amount = |from: Node<'_, '_>, path| {
        xml::decimal(&select(from, path).into_iter().find(is_in_currency).and_then(content)?)
    };
    let rows = select(settlement, syntax.tax_rows).into_iter().filter_map(|row| {
        let percent = decimal_at(row, syntax.row_percent).unwrap_or_default().normalize();
        Some(TaxLine {
            percent,
            net: amount(row, syntax.row_net),
            tax: amount(row, syntax.row_tax)?,
        })
    });
    let tax_by_rate: Vec<TaxLine> = rows.collect();
    let tax_of_rows = tax_by_rate.iter().map(|row| row.tax).reduce(|sum, tax| sum + tax);
    let accounts = select(settlement, syntax.accounts).into_iter().filter_map(content);
    let iban = accounts
        .filter_map(|account| account.replace(' ', "").to_ascii_uppercase().parse::<Iban>().ok())
        .next();
    let bill = Bill {
        kind,
        vendor: seller.and_then(|seller| text_at(seller, syntax.seller_names)),
        vendor_tax_id: seller.and_then(|seller| tax_id(seller, syntax)),
        iban: iban.map(|iban| iban.electronic_str().to_owned()),
        number: text_at(root, &[syntax.number]),
        quoted_invoice: text_at(settlement, &[syntax.quoted_invoice])
            .filter(|_| kind == Kind::CreditNote),
        date: text_at(root, &[syntax.date]).as_deref().and_then(xml::date),
        due_date: text_at(settlement, syntax.due_date).as_deref().and_then(xml::date),
        currency,
        subtotal: amount(settlement, syntax.subtotal),
        tax: amount(settlement, syntax.tax).or(tax_of_rows),
        tax_by_rate: tax_by_rate.into_iter().take(TAX_RATES_MAX).collect(),
        total: amount(settlement, syntax.total),
        balance_due: amount(settlement, syntax.balance_due),
        ..Bill::default()
    };
    let items = select(root, syntax.lines).into_iter().filter_map(|line| {
        Some(LineItem {
            description: text_at(line, syntax.line_name)?,
            quantity: decimal_at(line, syntax.line_quantity).map(|quantity| quantity.normalize()),
            amount: decimal_at(line, syntax.line_amount),
        })
    });
    let doubts = Vec::from_iter(failed_sum(&bill, amount(settlement, syntax.rounding)));
    Reading { bill, doubts, line_items: items.take(LINE_ITEMS_MAX).collect(), ..Reading::default() }
}

/// Prefers the VAT id, which starts with its country, to a local tax number.
fn tax_id(seller: Node<'_, '_>, syntax: &Syntax) -> Option<String> {
    let ids = select(seller, syntax.seller_tax_ids).into_iter().filter_map(content);
    ids.min_by_key(|id| !id.starts_with(char::is_alphabetic)).map(|id| id.replace(' ', ""))
}

fn failed_sum(bill: &Bill, rounding: Option<Decimal>) -> Option<Doubt> {
    let (subtotal, tax, total) = (bill.subtotal?, bill.tax.unwrap_or_default(), bill.total?);
    let sum = subtotal + tax;
    // Older profiles round the total itself, and not just the amount to pay.
    let holds = [sum, sum + rounding.unwrap_or_default()]
        .iter()
        .any(|sum| (sum - total).abs() <= dec!(0.01));
    let text =
        format!("The subtotal {subtotal} and tax {tax} make {sum}, but the total is {total}.");
    (!holds).then(|| Doubt::new(DoubtKind::Arithmetic, text))
}
