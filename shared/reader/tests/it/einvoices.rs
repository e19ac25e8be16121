use docket_core::bill::Field;
use docket_core::reading::{DoubtKind, Reading};
use docket_reader::{Preferences, einvoice};
use jiff::civil::date;
use proptest::test_runner::{Config as ProptestConfig, RngSeed};
use rust_decimal::dec;

use crate::support::*;

pub const UBL: &str = include_str!("ubl.xml");
pub const CII: &str = include_str!("cii.xml");
pub const ROW: &str = "invoice | Müller Gas GmbH | 0042 | 2026-03-04 | 119.00 EUR | tax 19.00";

pub fn read_xml(bytes: impl AsRef<[u8]>) -> Reading {
    einvoice::read(bytes.as_ref(), context(&Preferences::default()))
}

pub fn as_company(name: &str, xml: &str) -> Reading {
    let preferences = Preferences { own_names: name.parse().unwrap(), ..Preferences::default() };
    einvoice::read(xml.as_bytes(), context(&preferences))
}

pub fn seeded() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases: 256, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

fn latin1(xml: &str) -> Vec<u8> {
    xml.chars().map(|c| c as u8).collect()
}

fn doubted(reading: &Reading) -> Vec<Option<Field>> {
    reading.doubts.iter().map(|doubt| doubt.field).collect()
}

fn as_zugferd_1(cii: &str) -> String {
    let renames = [
        ("CrossIndustryInvoice", "CrossIndustryDocument"),
        (":ExchangedDocument", ":HeaderExchangedDocument"),
        (":SupplyChainTradeTransaction", ":SpecifiedSupplyChainTradeTransaction"),
        ("ApplicableHeaderTrade", "ApplicableSupplyChainTrade"),
        ("SpecifiedLineTrade", "SpecifiedSupplyChainTrade"),
        ("HeaderMonetarySummation", "MonetarySummation"),
        ("LineMonetarySummation", "MonetarySummation"),
        ("RateApplicablePercent", "ApplicablePercent"),
    ];
    renames.iter().fold(cii.to_owned(), |xml, (new, old)| xml.replace(new, old))
}

#[test]
fn every_syntax_gives_the_same_reading() {
    let reading = read_xml(UBL);
    assert_eq!(row(&reading), ROW);
    let bill = &reading.bill;
    assert_eq!(bill.vendor_tax_id.as_deref(), Some("DE123456788"));
    assert_eq!(bill.iban.as_deref(), Some("DE89370400440532013000"));
    assert_eq!((bill.due_date, bill.balance_due), (Some(date(2026, 3, 18)), Some(dec!(69))));
    assert_eq!((bill.tax_by_rate[0].percent, bill.tax_by_rate[0].net), (dec!(19), Some(dec!(100))));
    assert_eq!(
        (reading.line_items[0].description.as_str(), reading.line_items[0].quantity),
        ("Erdgas", Some(dec!(500)))
    );
    assert_eq!(reading.sources[&Field::Total], "xml");
    assert_eq!(read_xml(CII), reading);
    assert_eq!(read_xml(as_zugferd_1(CII)), reading);
}

#[test]
fn the_encoding_makes_no_difference() {
    let utf16 = |to_bytes: fn(u16) -> [u8; 2], mark: &str| {
        format!("{mark}{UBL}").encode_utf16().flat_map(to_bytes).collect::<Vec<_>>()
    };
    let (_, body) = UBL.split_once('\n').unwrap();
    for bytes in [
        format!("\u{feff}{UBL}").into_bytes(),
        format!("\r\n  {}", UBL.replace('\n', "\r\n")).into_bytes(),
        format!("<StandardBusinessDocument><Header/>{body}</StandardBusinessDocument>")
            .into_bytes(),
        utf16(u16::to_le_bytes, "\u{feff}"),
        utf16(u16::to_be_bytes, "\u{feff}"),
        utf16(u16::to_le_bytes, ""),
        latin1(&UBL.replace("UTF-8", "ISO-8859-1")),
        UBL.replace("UTF-8", "UTF-16").into_bytes(),
        [UBL.as_bytes(), b"<!-- Gru\xdf -->\0\x1a"].concat(),
    ] {
        assert_eq!(row(&read_xml(bytes)), ROW);
    }
}

#[test]
fn a_name_that_a_false_declaration_garbles_is_doubted() {
    for bytes in [latin1(UBL), UBL.replace("UTF-8", "ISO-8859-1").into_bytes()] {
        let reading = read_xml(bytes);
        assert_eq!(doubted(&reading), [Some(Field::Vendor)]);
        assert!(row(&reading).contains("not in the encoding that it declares"));
    }
}

#[test]
fn what_ties_an_invoice_to_others_is_read() {
    let more = "<BillingReference><InvoiceDocumentReference><ID>0041</ID></InvoiceDocumentReference>\
        </BillingReference><PaymentMeans><PaymentID>RF18</PaymentID></PaymentMeans>\
        <cac:LegalMonetaryTotal>";
    let ubl = UBL.replace("<cac:LegalMonetaryTotal>", more);
    let more = "<PaymentReference>RF18</PaymentReference><InvoiceReferencedDocument>\
        <IssuerAssignedID>0041</IssuerAssignedID></InvoiceReferencedDocument>\
        <SpecifiedTradeSettlementHeaderMonetarySummation>";
    let cii = CII.replace("<SpecifiedTradeSettlementHeaderMonetarySummation>", more);
    for bill in [read_xml(ubl).bill, read_xml(cii).bill] {
        assert_eq!(bill.trading_name.as_deref(), Some("Gas vom Müller"));
        assert_eq!(bill.preceding_invoice.as_deref(), Some("0041"));
        assert_eq!(
            (bill.payment_reference.as_deref(), bill.prepaid),
            (Some("RF18"), Some(dec!(50)))
        );
    }
}

#[test]
fn a_self_billed_invoice_is_a_cost_only_to_its_buyer() {
    let buyer = "<AccountingCustomerParty><Party><PartyName><Name>Fernhill Studio</Name></PartyName>\
        </Party></AccountingCustomerParty><cac:AccountingSupplierParty>";
    let xml = UBL.replace(">380<", ">389<").replace("<cac:AccountingSupplierParty>", buyer);
    assert_eq!(row(&as_company("Fernhill Studio Ltd", &xml)), ROW);
    assert_eq!(doubts(&as_company("Lantern Ltd", &xml)), [DoubtKind::NotACost]);
    assert_eq!(doubts(&read_xml(&xml)), [DoubtKind::NotACost]);
}

#[test]
fn a_date_that_cannot_be_right_is_left_out_and_doubted() {
    let never = read_xml(UBL.replace("2026-03-18", "9999-12-31"));
    assert_eq!((never.bill.due_date, doubted(&never)), (None, vec![Some(Field::DueDate)]));
    let ancient = read_xml(UBL.replace("2026-03-04", "1900-01-01"));
    assert_eq!((ancient.bill.date, ancient.doubts[0].field), (None, Some(Field::Date)));
}

#[test]
fn an_account_is_a_sound_iban_or_a_doubt() {
    assert_eq!(read_xml(CII.replace("DE89", "IBAN DE89")), read_xml(CII));
    assert_eq!(doubted(&read_xml(CII.replace("DE89", "DE98"))), [Some(Field::Iban)]);
}

#[test]
fn a_credit_note_and_a_negative_invoice_are_both_negative() {
    let credit = "credit_note | Müller Gas GmbH | 0042 | 2026-03-04 | -119.00 EUR | tax -19.00";
    for code in [">381<", ">420<", ">458<", ">503<"] {
        assert_eq!(row(&read_xml(CII.replace(">380<", code))), credit);
    }
    assert_eq!(
        row(&read_xml(UBL.replace("Invoice", "CreditNote").replace(">380<", ">381<"))),
        credit
    );
    let negative = CII
        .replace(">100.00", ">-100.00")
        .replace(">19.00", ">-19.00")
        .replace(">119.00", ">-119.00");
    assert_eq!(row(&read_xml(&negative)), credit.replace("credit_note", "invoice"));
    let both = read_xml(negative.replace(">380<", ">381<"));
    assert_eq!((both.bill.total, doubts(&both)), (Some(dec!(-119)), vec![DoubtKind::Ambiguous]));
}

#[test]
fn wrong_sums_and_malformed_values_go_to_review() {
    assert_eq!(doubts(&read_xml(UBL.replace(">119.00", ">191.00"))), [DoubtKind::Arithmetic]);
    assert_eq!(row(&read_xml(UBL.replace(">119.00", ">1,190"))), "review: No total was found.");
    assert_eq!(
        row(&read_xml(UBL.replace("2026-03-04", "04/03/2026"))),
        "review: No date was found."
    );
}

#[test]
fn orders_and_other_xml_are_not_invoices() {
    assert_eq!(
        row(&read_xml(CII.replace(">380<", ">220<"))),
        "ignored: This is an order, not a bill."
    );
    assert_eq!(
        row(&read_xml(UBL.replace("Invoice", "Order"))),
        "ignored: This is an order, not a bill."
    );
    assert_eq!(
        row(&read_xml("<feed><title>News</title></feed>")),
        "ignored: This XML file is not an e-invoice."
    );
    assert_eq!(doubts(&read_xml("<FatturaElettronica/>")), [DoubtKind::Unreadable]);
}

#[test]
fn broken_and_hostile_xml_is_refused_with_the_cause() {
    assert_eq!(
        row(&read_xml(&UBL[..UBL.len() / 2])),
        "refused: The XML is cut short. Download it again."
    );
    assert!(
        row(&read_xml(UBL.replace("</cbc:IssueDate>", "</cbc:Oops>")))
            .contains("damaged at line 6")
    );
    assert!(row(&read_xml("<a x='/>'>".repeat(100_000))).contains("nested more than 100 levels"));
    let entities = "<!DOCTYPE a [<!ENTITY b 'bb'><!ENTITY c '&b;&b;'>]><a>&c;</a>";
    assert!(row(&read_xml(entities)).contains("document type declaration"));
}
