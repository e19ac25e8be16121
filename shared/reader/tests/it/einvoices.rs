use docket_core::bill::Field;
use docket_core::reading::{DoubtKind, Reading};
use docket_reader::{Preferences, einvoice};
use jiff::civil::date;
use rust_decimal::dec;

use crate::support::*;

pub const UBL: &str = include_str!("ubl.xml");
pub const CII: &str = include_str!("cii.xml");
pub const ROW: &str = "invoice | Müller Gas GmbH | 0042 | 2026-03-04 | 119.00 EUR | tax 19.00";

pub fn read_xml(bytes: impl AsRef<[u8]>) -> Reading {
    einvoice::read(bytes.as_ref(), context(&Preferences::default()))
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
    let latin1 = |xml: &str| xml.chars().map(|c| c as u8).collect::<Vec<_>>();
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
        latin1(UBL),
        UBL.replace("UTF-8", "ISO-8859-1").into_bytes(),
    ] {
        assert_eq!(row(&read_xml(bytes)), ROW);
    }
}

#[test]
fn a_credit_note_and_a_negative_invoice_are_both_negative() {
    let credit = "credit_note | Müller Gas GmbH | 0042 | 2026-03-04 | -119.00 EUR | tax -19.00";
    assert_eq!(row(&read_xml(CII.replace(">380<", ">381<"))), credit);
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
