//! QR codes, and a hybrid's page against its XML.

use docket_core::bill::Field;
use docket_core::reading::{Doubt, DoubtKind, Reading, Verdict};
use docket_reader::witness::{PaymentCode, check_with_codes, page_against_xml};
use docket_reader::{Preferences, Text};
use proptest::prelude::*;
use proptest::sample::Index;
use rust_decimal::dec;

use crate::einvoices::{CII, read_xml};
use crate::support::*;

const IBAN: &str = "DE89370400440532013000";
const OTHER_IBAN: &str = "GB33BUKB20201555555555";
const EPC: &str =
    "BCD\n002\n1\nSCT\n\nAcme Gas GmbH\nDE89370400440532013000\nEUR119\n\n\nBill 0042";
const SWISS: &str = "SPC\r\n0200\r\n1\r\nCH9300762011623852957\r\nS\r\nAlpen Holz AG\r\nWeg\r\n1\r\n\
    3000\r\nBern\r\nCH\r\n\r\n\r\n\r\n\r\n\r\n\r\n\r\n250.05\r\nCHF\r\n\r\n\r\n\r\n\r\n\r\n\r\n\r\n\
    SCOR\r\nRF18539007547034\r\n\r\nEPD\r\n//S1/10/7\\/26/11/260304/30/106017086";

fn checked(mut reading: Reading, codes: &[&str]) -> Reading {
    let codes = codes.iter().filter_map(|code| PaymentCode::parse(code, &text(GAS_BILL)));
    check_with_codes(&mut reading, &codes.collect::<Vec<_>>());
    reading
}

fn doubted(codes: &[&str]) -> Vec<Field> {
    checked(read(GAS_BILL), codes).doubts.iter().map(|doubt| doubt.field.unwrap()).collect()
}

#[test]
fn a_code_that_agrees_adds_only_its_reference() {
    let reading = checked(read(GAS_BILL), &["https://example.com/pay", EPC]);
    assert_eq!(row(&reading), row(&read(GAS_BILL)));
    assert_eq!(reading.bill.payment_reference.unwrap(), "Bill 0042");
    assert_eq!(reading.sources[&Field::PaymentReference], "qr");
}

#[test]
fn a_code_that_disagrees_is_a_doubt_about_that_field() {
    assert_eq!(doubted(&[&EPC.replace("119", "191")]), [Field::Total]);
    assert_eq!(doubted(&[&EPC.replace("EUR", "CHF")]), [Field::Currency]);
    assert_eq!(doubted(&[&EPC.replace("Acme Gas", "Quill")]), [Field::Vendor]);
    assert_eq!(doubted(&[&EPC.replace(IBAN, OTHER_IBAN)]), [Field::Iban]);
}

#[test]
fn a_payee_answers_the_doubt_about_the_same_name_only() {
    let mut unsure = read(GAS_BILL);
    unsure.doubts.push(Doubt::new(DoubtKind::Unconfirmed, "Too little.").about(Field::Vendor));
    assert_eq!(checked(unsure.clone(), &[EPC]).doubts, []);
    let kinds = crate::support::doubts(&checked(unsure, &[&EPC.replace("Acme Gas", "Acme Pay")]));
    assert_eq!(kinds, [DoubtKind::Unconfirmed]);
}

#[test]
fn instalments_an_open_amount_and_a_second_currency_are_no_disagreement() {
    let half = EPC.replace("119", "59.50");
    assert_eq!(doubted(&[&half, &half]), []);
    assert_eq!(doubted(&[&EPC.replace("EUR119", "")]), []);
    assert_eq!(doubted(&[&EPC.replace("EUR119", "CHF111"), EPC]), []);
}

#[test]
fn a_swiss_code_fills_every_gap() {
    let reading = checked(Reading::default(), &[SWISS]);
    assert_eq!(row(&reading), "other | Alpen Holz AG | 7/26 | 2026-03-04 | 250.05 CHF | tax -");
    assert_eq!(reading.bill.iban.unwrap(), "CH9300762011623852957");
    assert_eq!(reading.bill.payment_reference.unwrap(), "RF18539007547034");
}

#[test]
fn a_page_that_asks_for_payment_is_not_ignored() {
    let verdict = Verdict::NotABill { reason: "This is a letter.".into() };
    let reading = checked(Reading { verdict, ..Reading::default() }, &[EPC]);
    assert_eq!(row(&reading), "review: This is a letter. But its QR code asks for a payment.");
}

#[test]
fn a_hybrids_page_must_show_what_its_xml_says() {
    let (xml, preferences) = (read_xml(CII).bill, Preferences::default());
    let doubted = |page: &str| {
        let doubts = page_against_xml(&xml, &text(page), context(&preferences));
        doubts.iter().map(|doubt| doubt.field.unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(doubted(GAS_BILL), []);
    assert_eq!(doubted("See the attached XML."), []);
    let dearer = GAS_BILL.replace("119,00", "238,00").replace("100,00", "200,00");
    assert_eq!(doubted(&dearer.replace("19,00", "38,00")), [Field::Total]);
    assert_eq!(doubted(&GAS_BILL.replace("04.03.2026", "05.03.2026")), [Field::Date]);
    assert_eq!(
        doubted(&GAS_BILL.replace("DE89 3704 0044 0532 0130 00", OTHER_IBAN)),
        [Field::Iban]
    );
}

proptest! {
    #![proptest_config(crate::einvoices::seeded())]

    #[test]
    fn a_mangled_code_gives_a_sound_account_and_amount_or_nothing(
        is_swiss: bool,
        at: Index,
        junk in r"(\PC|\n|/|-|9{30}){1,4}",
    ) {
        let mut code = if is_swiss { SWISS } else { EPC }.to_owned();
        code.insert_str(at.index(code.len()), &junk);
        if let Some(code) = PaymentCode::parse(&code, &Text::default()) {
            prop_assert!([IBAN, "CH9300762011623852957"].contains(&code.iban.as_str()));
            prop_assert!(code.amount.is_none_or(|it| it > dec!(0) && it < dec!(1e15)));
        }
    }
}
