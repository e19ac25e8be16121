//! Reads e-invoices exactly: UBL, CII and the national syntaxes.

mod doubts;
mod fields;
mod path;
mod syntax;
mod xml;

use docket_core::bill::{Field, Kind};
use docket_core::reading::{Doubt, DoubtKind, Reading, Verdict};
use roxmltree::{Document, Node};
use rust_decimal::Decimal;

use crate::{ReadingContext, validate};
use path::PathStart;
use syntax::{Meaning, Syntax};
pub use xml::{XML_BYTES_MAX, XML_DEPTH_MAX};

/// What the names of other business documents' root elements contain.
const UNBOOKED_ROOTS: [(&str, &str); 10] = [
    ("Order", "an order"),
    ("SCRDMCCBDACIOMessageStructure", "an order"),
    ("Quotation", "a quote"),
    ("Statement", "a statement"),
    ("Remittance", "a remittance advice"),
    ("Despatch", "a delivery note"),
    ("Reminder", "a payment reminder"),
    ("Catalogue", "a catalogue"),
    // These come beside an ISDOC in its archive, and beside a FatturaPA in its email.
    ("manifest", "a list of files"),
    ("Metadati", "a delivery receipt"),
];
/// How far down an invoice is looked for: inside a batch, inside an envelope or a signature.
const WRAPPERS_MAX: usize = 4;
/// A file with more goes to review whatever they say.
const INVOICES_MAX: usize = 8;
const SOURCE: &str = "xml";
const REPLACES_UNNAMED: &str = "This is a corrected invoice, but it does not say which one it replaces. \
    Void that one if it is booked.";

/// Reads an XML file. Whatever is wrong with it is in the reading.
pub fn read(bytes: &[u8], context: ReadingContext<'_>) -> Reading {
    let text = xml::decode(bytes);
    match read_all(&text, context).map(choose) {
        Ok(Some(reading)) => reading,
        Ok(None) if mentions_invoice(&text) => Reading::unreadable(
            "The XML may be an invoice, but not in a format that Docket reads. Enter its details, or ask the sender for a PDF.",
        ),
        Ok(None) => validate::not_a_bill("This XML file is not an e-invoice.".to_owned()),
        Err(error) => Reading::refused(error.to_string()),
    }
}

/// Reads the e-invoice among a PDF's attachments. With `None`, the pages are to be read instead.
pub fn read_embedded(attachments: &[Vec<u8>], context: ReadingContext<'_>) -> Option<Reading> {
    let readings = attachments.iter().flat_map(|bytes| read_all(&xml::decode(bytes), context));
    // An invoice may carry the order that it answers, so an order leaves the pages to decide.
    choose(readings.flatten().filter(|reading| reading.bill.total.is_some()).collect())
}

/// The first bill, with a doubt if there is another. Without one, the first document.
fn choose(mut readings: Vec<Reading>) -> Option<Reading> {
    readings.sort_by_key(|reading| reading.verdict != Verdict::Bill);
    let mut readings = readings.into_iter();
    let mut first = readings.next()?;
    let is_another = |Reading { verdict, bill, .. }: Reading| {
        let facts = (&bill.number, bill.date, bill.total);
        verdict == Verdict::Bill && facts != (&first.bill.number, first.bill.date, first.bill.total)
    };
    if readings.len() >= INVOICES_MAX || readings.any(is_another) {
        first.verdict = Verdict::Bill;
        first.doubts.push(validate::several_bills());
    }
    Some(first)
}

fn mentions_invoice(text: &str) -> bool {
    let head = text.chars().take(4096).collect::<String>().to_lowercase();
    ["invoice", "fattura", "factur", "faktur", "fatura", "rechnung", "comprobante", "nfe", "nfse"]
        .iter()
        .any(|word| head.contains(word))
}

/// Stops soon after [`INVOICES_MAX`].
fn read_all(text: &str, context: ReadingContext<'_>) -> Result<Vec<Reading>, xml::XmlError> {
    let mut readings = Vec::new();
    for document in xml::parse(text)? {
        readings.extend(read_document(&document?, context));
        if readings.len() > INVOICES_MAX {
            break;
        }
    }
    Ok(readings)
}

fn read_document(document: &Document<'_>, context: ReadingContext<'_>) -> Vec<Reading> {
    let mut root = document.root_element();
    // Peppol delivers a document inside an envelope, after a header.
    if root.has_tag_name("StandardBusinessDocument") {
        root = root.last_element_child().unwrap_or(root);
    }
    let name = root.tag_name().name();
    if let Some((_, what)) = UNBOOKED_ROOTS.iter().find(|(part, _)| name.contains(part)) {
        return vec![no_bill(what)];
    }
    let mut level = vec![root];
    for _ in 0..=WRAPPERS_MAX {
        let invoices = level.iter().map(|node| PathStart::new(*node)).filter_map(|element| {
            let syntax = syntax::ALL.into_iter().find(|syntax| element.is(syntax.invoice))?;
            Some(read_invoice(element, syntax, context))
        });
        let readings: Vec<_> = invoices.take(INVOICES_MAX + 1).collect();
        if !readings.is_empty() {
            return readings;
        }
        level = level.iter().flat_map(Node::children).filter(Node::has_children).collect();
    }
    Vec::new()
}

fn no_bill(what: &str) -> Reading {
    validate::not_a_bill(format!("This is {what}, not a bill."))
}

fn read_invoice(invoice: PathStart<'_>, syntax: &Syntax, context: ReadingContext<'_>) -> Reading {
    let held = syntax.codes.iter().filter(|(condition, _)| invoice.has(condition));
    let meanings: Vec<Meaning> = held.map(|(_, meaning)| *meaning).collect();
    let is_credit = meanings.iter().any(|it| matches!(it, Meaning::Credit | Meaning::SignedCredit));
    let kind = if is_credit { Kind::CreditNote } else { Kind::Invoice };
    let mut reading = fields::read(invoice, syntax, kind);
    let is_negative = reading.bill.total.is_some_and(|total| total < Decimal::ZERO);
    for meaning in &meanings {
        match meaning {
            Meaning::NoBill(what) => return no_bill(what),
            Meaning::Doubtful(text) => reading.doubts.push(Doubt::new(DoubtKind::NotACost, *text)),
            Meaning::Deposit => reading.bill.is_deposit = true,
            Meaning::Tax(note) => reading.bill.tax_notes.extend([*note]),
            Meaning::Replacement if reading.bill.preceding_invoice.is_none() && !is_negative => {
                reading.doubts.push(Doubt::new(DoubtKind::Ambiguous, REPLACES_UNNAMED));
            }
            Meaning::Credit
            | Meaning::SignedCredit
            | Meaning::SelfBilled
            | Meaning::Replacement => {}
        }
    }
    if is_negative && meanings.contains(&Meaning::Credit) {
        let text = "This credit note has a negative total, so it may be a charge. It was read as a credit.";
        reading.doubts.push(Doubt::new(DoubtKind::Ambiguous, text).about(Field::Total));
    }

    let (own, bill) = (&context.preferences.own_names, &mut reading.bill);
    let is_self_billed = meanings.contains(&Meaning::SelfBilled);
    reading.doubts.extend(doubts::of_parties(invoice, syntax, is_self_billed, own));
    let items = reading.line_items.iter().map(|item| item.description.as_str());
    reading.words = validate::search_words(bill.vendor.as_deref().into_iter().chain(items.clone()));
    bill.category = context.preferences.categories.choose(bill.vendor.as_deref(), items);
    reading.doubts.extend(doubts::of_tax(bill));
    let garbled: Vec<_> = doubts::of_encoding(&reading).collect();
    reading.doubts.extend(garbled);
    doubts::drop_impossible_dates(&mut reading, context.today.year());
    validate::sign_credit_note(&mut reading);
    validate::finish(&mut reading, SOURCE, 0, context);
    reading
}
