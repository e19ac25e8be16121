//! What the books need beside the main fields: accounts, tax notes, deposits and statements.

use docket_core::bill::{Bill, Field};
use docket_core::reading::{DoubtKind, Reading, Verdict};
use docket_core::tax::TaxNote;
use docket_reader::Preferences;
use docket_reader::model::{self, ModelAnswer};
use rust_decimal::dec;

use crate::einvoices::{UBL, read_xml};
use crate::support::*;

const HEAD: &str =
    "Avon Print Co Ltd\nBath BA1 2AB\nINVOICE\nInvoice number: 0057\nDate: 12 October 2026\n";
const TAXED: &str =
    "Banners    £100.00\nSubtotal    £100.00\nVAT 20%    £20.00\nTotal    £120.00\n";
const GERMAN: &str = "DE89370400440532013000";
const BRITISH: &str = "GB29NWBK60161331926819";

fn with_footer(footer: &str) -> Reading {
    read(&format!("{HEAD}{TAXED}{footer}"))
}

fn doubts_its_account(reading: &Reading) -> bool {
    let mut doubts = reading.doubts.iter();
    doubts.any(|it| (it.kind, it.field) == (DoubtKind::NewBankDetails, Some(Field::Iban)))
}

#[test]
fn every_account_is_kept_once() {
    let sort_code = "sort code 20-00-00, account 12345678";
    let cases: [(&str, &[&str]); 8] = [
        ("Sort code 20-00-00 Account 12345678", &[sort_code]),
        ("Account No: 1234 5678\nSort Code: 20 00 00", &[sort_code]),
        ("Sort code      Account number\n200000         12345678", &[sort_code]),
        (
            "Routing number: 021000021\nAcct # 123456789",
            &["routing number 021000021, account 123456789"],
        ),
        ("IBAN DE89 3704 0044 0532 0130 00\nIBAN GB29 NWBK 6016 1331 9268 19", &[GERMAN, BRITISH]),
        ("Sort code 60-16-13 Account 31926819\nIBAN GB29 NWBK 6016 1331 9268 19", &[BRITISH]),
        ("Paid by direct debit\nSort code 20-00-00 Account 12345678", &[]),
        ("Customer account 12345678", &[]),
    ];
    for (footer, accounts) in cases {
        assert_eq!(with_footer(footer).bill.accounts().collect::<Vec<_>>(), accounts, "{footer}");
    }
}

#[test]
fn a_failed_checksum_is_doubted() {
    let wrong = "IBAN DE89 3704 0044 0532 0130 01";
    assert!(doubts_its_account(&with_footer(&format!("IBAN {BRITISH}\n{wrong} BIC COBADEFF"))));
    assert!(doubts_its_account(&read_photo(&format!("{HEAD}{TAXED}{wrong}"))));
    let twice = format!("{HEAD}{TAXED}{wrong}\nIBAN DE89 3704 0044 0532 0130 00");
    assert!(!doubts_its_account(&read_photo(&twice)));
    assert!(!doubts_its_account(&with_footer("IBAN GB29 XXXX 0000 0000 0068 19")));
    let second = format!(
        "<cac:PayeeFinancialAccount><cbc:ID>{wrong}</cbc:ID></cac:PayeeFinancialAccount></cac:PaymentMeans>"
    );
    assert!(doubts_its_account(&read_xml(UBL.replace("</cac:PaymentMeans>", &second))));
}

#[test]
fn wording_about_tax_is_noted() {
    let notes = |reading: Reading| Vec::from_iter(reading.bill.tax_notes);
    assert_eq!(
        notes(with_footer("Steuerschuldnerschaft des Leistungsempfängers")),
        [TaxNote::ReverseCharge]
    );
    assert_eq!(notes(with_footer("This is not a VAT invoice.")), [TaxNote::NoTaxInvoice]);
    assert_eq!(notes(with_footer("If you are abroad, the reverse charge applies.")), []);
    assert_eq!(
        notes(read(&format!("{HEAD}{}", TAXED.replace("VAT", "Sales tax")))),
        [TaxNote::OtherTax]
    );
    assert_eq!(notes(read(&format!("{HEAD}{}", TAXED.replace("Banners", "Customs duty")))), []);
}

#[test]
fn rates_on_the_items_are_summed() {
    let items = "Oil    5%    £200.00\nCoal    5%    £100.00\nService    20%    £110.00\n\
        Subtotal    £410.00\nTotal VAT    £37.00\nTotal    £447.00";
    let rows = read(&format!("{HEAD}{items}")).bill.tax_by_rate;
    let rows: Vec<_> = rows.iter().map(|row| (row.percent, row.net, row.tax)).collect();
    assert_eq!(rows, [(dec!(5), Some(dec!(300)), dec!(15)), (dec!(20), Some(dec!(110)), dec!(22))]);
}

#[test]
fn an_einvoices_codes_are_read() {
    let typed = |code| read_xml(UBL.replace(">380<", code));
    assert!(typed(">386<").bill.is_deposit && !typed(">380<").bill.is_deposit);
    assert!(row(&typed(">384<")).contains("does not say which one it replaces"));
    let coded = UBL
        .replace("<cbc:Percent>", "<cbc:ID>AE</cbc:ID><cbc:Percent>")
        .replace("<cbc:DueDate>", "<cbc:TaxCurrencyCode>SEK</cbc:TaxCurrencyCode><cbc:DueDate>");
    let bill = read_xml(coded).bill;
    assert!(bill.tax_notes.contains(&TaxNote::ReverseCharge));
    assert_eq!(
        bill.converted.map(|it| (it.currency.to_string(), it.tax)),
        Some(("SEK".into(), Some(dec!(210))))
    );
}

#[test]
fn a_model_hides_none_of_it() {
    let page = format!("{HEAD}{TAXED}IBAN {GERMAN}\nIBAN {BRITISH}\nThis is not a VAT invoice.");
    let by_rules = read(&page);
    let (iban, tax_notes) = (Some(BRITISH.to_owned()), Default::default());
    let bill = Bill { iban, other_accounts: Vec::new(), tax_notes, ..by_rules.bill.clone() };
    let answer = ModelAnswer {
        model: "m".into(),
        bill,
        line_items: Vec::new(),
        several_bills: false,
        pages_unseen: 0,
    };
    let reading = model::check(&answer, None, &text(&page), context(&Preferences::default()));
    assert_eq!(reading.bill.accounts().collect::<Vec<_>>(), [BRITISH, GERMAN]);
    assert_eq!(reading.bill.tax_notes, by_rules.bill.tax_notes);
    assert!(reading.words.starts_with("avon print ltd bath invoice number"), "{}", reading.words);
}

#[test]
fn a_statement_lists_its_invoices_and_no_payment() {
    let reading = read(
        "Avon Print Co Ltd\nBath BA1 2AB\nSTATEMENT OF ACCOUNT\n\
         08/09/2026 Invoice no. 0042    960.00    960.00\n\
         06/10/2026 Payment for invoice 0042    960.00    0.00\n\
         18/11/2026 Invoice A-63    264.00    264.00",
    );
    let listed: Vec<_> = reading.listed.iter().map(|it| (it.number.as_str(), it.amount)).collect();
    assert!(matches!(reading.verdict, Verdict::NotABill { .. }), "{}", row(&reading));
    assert_eq!(listed, [("0042", dec!(960)), ("A-63", dec!(264))]);
    assert_eq!(reading.bill.vendor.as_deref(), Some("Avon Print Co Ltd"));
}
