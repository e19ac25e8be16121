//! National e-invoices. Each sample is cut down to the elements that are read.

use docket_core::reading::{DoubtKind, Reading};
use docket_reader::{Preferences, einvoice};
use proptest::prelude::*;
use proptest::sample::Index;
use rust_decimal::dec;

use crate::einvoices::{as_company, read_xml};
use crate::support::*;

const FATTURA: &str = include_str!("fatturapa.xml");
const SEMPLIFICATA: &str = include_str!("semplificata.xml");
const FACTURAE: &str = include_str!("facturae.xml");
const KSEF: &str = include_str!("ksef.xml");
const EB_INTERFACE: &str = include_str!("ebinterface.xml");
const FINVOICE: &str = include_str!("finvoice.xml");
const ISDOC: &str = include_str!("isdoc.xml");
const CFDI: &str = include_str!("cfdi.xml");
const NFE: &str = include_str!("nfe.xml");

const SAMPLES: [(&str, &str, &str); 9] = [
    (FATTURA, "Lucia Ferri", "122.00 EUR | tax 22.00"),
    (SEMPLIFICATA, "Bar Aurora", "110.00 EUR | tax 10.00"),
    (FACTURAE, "Olmo Verde SL", "121.00 EUR | tax 21.00"),
    (KSEF, "Żuraw sp. z o.o.", "133.00 EUR | tax 23.00"),
    (EB_INTERFACE, "Alm Druck GmbH", "120.00 EUR | tax 20.00"),
    (FINVOICE, "Järvi Oy", "125.50 EUR | tax 25.50"),
    (ISDOC, "Lípa s.r.o.", "3025.00 CZK | tax 525.00"),
    (CFDI, "NOPAL DIGITAL", "116.00 MXN | tax 16.00"),
    (NFE, "Ipê Papelaria Ltda", "105.00 BRL | tax -"),
];

fn changed(xml: &str, old: &str, new: &str) -> Reading {
    assert!(xml.contains(old), "{old}");
    read_xml(xml.replace(old, new))
}

#[test]
fn every_syntax_is_read_exactly() {
    for (xml, vendor, money) in SAMPLES {
        let reading = as_company("Fernhill Studio Ltd", xml);
        assert_eq!(row(&reading), format!("invoice | {vendor} | 42 | 2026-03-04 | {money}"));
        assert!(reading.bill.vendor_tax_id.unwrap().ends_with('8'), "{vendor}");
        assert_eq!(reading.line_items[0].description, "Work");
    }
}

#[test]
fn every_syntax_names_its_customer_and_its_seller() {
    for (xml, vendor, _) in SAMPLES {
        assert!(row(&as_company("Quill Ltd", xml)).contains("addressed to Fernhill"), "{vendor}");
        assert!(row(&as_company(vendor, xml)).contains("own company"), "{vendor}");
    }
    assert_eq!(doubts(&as_company("El Olmo", FACTURAE)), [DoubtKind::NotACost]);
}

#[test]
fn rates_accounts_and_references_are_read() {
    let rates = [FATTURA, FACTURAE, KSEF, EB_INTERFACE, FINVOICE, ISDOC, CFDI]
        .map(|xml| read_xml(xml).bill.tax_by_rate[0].percent.to_string());
    assert_eq!(rates, ["22", "21", "23", "20", "25.5", "21", "16"]);
    let ibans = [FATTURA, KSEF, EB_INTERFACE, FINVOICE].map(|xml| read_xml(xml).bill.iban.unwrap());
    assert_eq!(ibans.each_ref().map(|iban| &iban[..4]), ["IT60", "PL61", "AT61", "FI21"]);
    for xml in [FATTURA, KSEF, FINVOICE, NFE] {
        assert_eq!(read_xml(xml).bill.due_date, Some(jiff::civil::date(2026, 3, 18)));
    }
    for xml in [EB_INTERFACE, FINVOICE] {
        assert_eq!(read_xml(xml).bill.payment_reference.unwrap(), "4242");
    }
    let names = [FACTURAE, NFE].map(|xml| read_xml(xml).bill.trading_name.unwrap());
    assert_eq!(names, ["El Olmo", "Casa do Papel"]);
    assert_eq!(read_xml(FATTURA).bill.preceding_invoice.unwrap(), "41");
    assert_eq!(
        [FACTURAE, ISDOC].map(|xml| read_xml(xml).bill.prepaid.unwrap()),
        [dec!(6), dec!(1000)]
    );
}

#[test]
fn withheld_tax_is_in_the_total_and_not_in_the_balance() {
    let amounts =
        |reading: Reading| (reading.bill.total.unwrap(), reading.bill.balance_due.unwrap());
    assert_eq!(amounts(read_xml(CFDI)), (dec!(116), dec!(106)));
    assert_eq!(amounts(read_xml(FACTURAE)), (dec!(121), dec!(100)));
    // FatturaPA's total may be stated before withholding, after it, or not at all.
    for stated in [">122.00<", ">102.00<", "><"] {
        let reading = changed(FATTURA, ">122.00<", stated);
        assert_eq!(doubts(&reading), []);
        assert_eq!(amounts(reading), (dec!(122), dec!(102)));
    }
    assert_eq!(doubts(&changed(FATTURA, ">122.00<", ">112.00<")), [DoubtKind::Arithmetic]);
}

#[test]
fn credits_are_negative_however_each_syntax_writes_them() {
    let signed = |xml: &str, amounts: &[&str]| {
        amounts
            .iter()
            .fold(xml.to_owned(), |xml, it| xml.replace(&format!(">{it}<"), &format!(">-{it}<")))
    };
    let finvoice = signed(FINVOICE, &["100,00", "25,50", "125,50"]);
    let credits = [
        (changed(FATTURA, "TD01", "TD04"), dec!(-122)),
        (changed(SEMPLIFICATA, "TD07", "TD08"), dec!(-110)),
        (changed(EB_INTERFACE, "=\"Invoice\"", "=\"CreditMemo\""), dec!(-120)),
        (changed(ISDOC, "Type>1<", "Type>2<"), dec!(-3025)),
        (changed(CFDI, "=\"I\"", "=\"E\""), dec!(-116)),
        (changed(&finvoice, "INV01", "INV02"), dec!(-125.5)),
        (read_xml(signed(KSEF, &["100", "23", "10", "133"])), dec!(-133)),
        (read_xml(signed(FACTURAE, &["100.00", "21.00", "15.00", "106.00"])), dec!(-121)),
    ];
    for (reading, total) in credits {
        assert_eq!((reading.bill.total, doubts(&reading)), (Some(total), vec![]));
    }
}

#[test]
fn a_code_that_speaks_against_a_cost_keeps_it_from_being_filed() {
    for (xml, old, new) in [
        (FATTURA, "TD01", "TD17"),
        (FACTURAE, ">FC<", ">AF<"),
        (KSEF, "P_17>2<", "P_17>1<"),
        (EB_INTERFACE, "=\"Invoice\"", "=\"SelfBilling\""),
        (FINVOICE, "INV01", "INV08"),
        (ISDOC, "Type>1<", "Type>4<"),
        (NFE, "finNFe>1<", "finNFe>4<"),
        (NFE, "tpAmb>1<", "tpAmb>2<"),
        (NFE, "cStat>100<", "cStat>101<"),
    ] {
        assert_eq!(doubts(&changed(xml, old, new)), [DoubtKind::NotACost], "{new}");
    }
    assert!(row(&changed(CFDI, "=\"I\"", "=\"P\"")).starts_with("ignored: This is a confirmation"));
    assert!(row(&changed(FINVOICE, "INV01", "QUO01")).starts_with("ignored: This is a quote"));
}

#[test]
fn a_total_that_is_all_tax_is_doubted() {
    let reading = changed(SEMPLIFICATA, "<Imposta>10.00<", "<Imposta>110.00<");
    assert!(row(&reading).starts_with("review: The whole total, 110"), "{}", row(&reading));
}

#[test]
fn the_files_that_come_beside_an_invoice_are_ignored() {
    for xml in [
        "<manifest><maindocument filename='faktura.isdoc'/></manifest>",
        "<FileMetadati>fattura</FileMetadati>",
    ] {
        assert!(row(&read_xml(xml)).starts_with("ignored"), "{xml}");
    }
}

#[test]
fn a_foreign_isdoc_is_read_in_its_own_currency() {
    let code = "</LocalCurrencyCode><ForeignCurrencyCode>EUR</ForeignCurrencyCode>";
    assert!(row(&changed(ISDOC, "</LocalCurrencyCode>", code)).ends_with("121.00 EUR | tax 21.00"));
}

#[test]
fn several_invoices_in_one_file_go_to_review() {
    let twice = |xml: &str, start: &str, end: &str| {
        let part = &xml[xml.find(start).unwrap()..xml.find(end).unwrap() + end.len()];
        changed(xml, part, &format!("{part}{}", part.replace(">42<", ">43<")))
    };
    for reading in [
        twice(FATTURA, "<FatturaElettronicaBody>", "</FatturaElettronicaBody>"),
        twice(FACTURAE, "<Invoice>", "</Invoice>"),
        twice(FINVOICE, "<SOAP", "</Finvoice>"),
        twice(NFE, "<NFe>", "</NFe>"),
    ] {
        assert_eq!(doubts(&reading), [DoubtKind::SeveralBills]);
    }
    // The tenth may differ although the first nine do not.
    assert_eq!(doubts(&read_xml(FINVOICE.repeat(10))), [DoubtKind::SeveralBills]);
}

#[test]
fn one_is_found_inside_a_signature_and_inside_a_pdf() {
    let signed = format!("<Signature><SignedInfo/><Object>{FACTURAE}</Object></Signature>");
    assert_eq!(read_xml(signed), read_xml(FACTURAE));
    let embedded = einvoice::read_embedded(&[ISDOC.into()], context(&Preferences::default()));
    assert_eq!(embedded, Some(read_xml(ISDOC)));
}

proptest! {
    #![proptest_config(crate::einvoices::seeded())]

    /// These syntaxes state a sum to check.
    #[test]
    fn one_wrong_byte_moves_a_filed_total_by_a_cent_at_most(sample: Index, at: Index, byte: u8) {
        let xml = *sample.get(&[FATTURA, FACTURAE, KSEF, EB_INTERFACE, FINVOICE, ISDOC, CFDI]);
        let mut bytes = xml.as_bytes().to_vec();
        *at.get_mut(&mut bytes) = byte;
        let (reading, right) = (read_xml(bytes), read_xml(xml).bill.total.unwrap());
        if row(&reading).contains(" | ") {
            prop_assert!((reading.bill.total.unwrap().abs() - right).abs() <= dec!(0.01));
        }
    }

    #[test]
    fn a_file_that_is_cut_short_is_never_filed(sample: Index, at: Index) {
        let xml = sample.get(&SAMPLES).0.trim_end().as_bytes();
        let reading = read_xml(&xml[..at.index(xml.len())]);
        prop_assert_eq!(reading.bill.total, None);
    }

    #[test]
    fn enormous_amounts_are_no_total(sample: Index, digits in "9{16,40}") {
        let xml = sample.get(&SAMPLES).0;
        let grown = [">1", ">2", ">3", "=\"1"].iter().fold(xml.to_owned(), |xml, start| {
            xml.replace(start, &format!("{start}{digits}"))
        });
        prop_assert_eq!(read_xml(grown).bill.total, None);
    }
}
