//! Files that were once read wrongly. A photo is stored as the words that OCR found in it.

use std::fs;
use std::path::Path;

use docket_core::bill::Field;
use docket_core::reading::{DoubtKind, Reading};
use docket_reader::{Preferences, Text, pdf, rules};
use jiff::civil::date;
use rust_decimal::dec;

use crate::support::*;

fn read_case(name: &str, preferences: &Preferences) -> Reading {
    let bytes =
        fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/cases").join(name)).unwrap();
    let text = if name.ends_with(".pdf") {
        let pages = pdf::extract(&bytes).unwrap().pages.into_iter().map(|it| it.page);
        Text { pages: pages.collect(), ..Text::default() }
    } else {
        serde_json::from_slice(&bytes).unwrap()
    };
    rules::read(&text, docket_reader::ReadingContext { preferences, today: date(2026, 12, 29) })
}

/// As Fernhill Studio in Britain reads it.
fn fernhill(name: &str) -> Reading {
    let own_names = "Fernhill Studio Ltd".parse().unwrap();
    read_case(name, &Preferences { own_names, ..in_locale("en-GB") })
}

/// Each line is a file's name and its row. All the differences are reported together.
fn assert_rows(table: &str, read: impl Fn(&str) -> Reading) {
    let cases = table.trim().lines().map(|line| line.trim().split_once(": ").unwrap());
    let found = cases.map(|(name, wanted)| (name, row(&read(name)), wanted));
    let wrong: Vec<_> = found
        .filter(|(_, row, wanted)| row != wanted)
        .map(|(name, row, _)| format!("{name}: {row}"))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn bills_are_filed_with_no_setting() {
    let table = "
        bilingual-rtl.pdf: invoice | Najd Office Supplies Co. | INV/2026/00341 | 2026-03-15 | 1771.00 SAR | tax 231.00
        cgst-sgst.pdf: invoice | Deccan Print Works | DPW-1187 | 2026-02-18 | 13563.00 INR | tax 1719.90
        credit-balance.pdf: invoice | Kauri Coast Water Ltd | - | 2026-03-18 | 86.25 NZD | tax 11.25
        dollar-after-amount.pdf: invoice | Quillstack, LLC | 7C41B2E0-0006 | 2026-04-15 | 36.00 USD | tax -
        instalments.pdf: invoice | Ashgrove Commercial Insurance Ltd | AC-771204 | 2026-03-02 | 1344.00 GBP | tax 144.00
        marketplace.pdf: invoice | Cables Levante S.L. | ES26-000913 | 2026-03-13 | 36.30 EUR | tax 6.30
        previous-balance.pdf: invoice | Prairie Link Communications | - | 2026-03-05 | 174.10 USD | tax -
        split-tender.pdf: receipt | VALUE BARN | - | 2026-03-08 | 45.97 USD | tax 2.58
        total-on-page-2.pdf: invoice | Segelbedarf Förde GmbH | 9200415 | 2026-01-09 | 217.85 EUR | tax 34.78
        vendor-in-margin.pdf: invoice | Extintores Turia S.L. | A-26-0771 | 2026-03-20 | 121.00 EUR | tax 21.00";
    assert_rows(table, |name| read_case(name, &Preferences::default()));
}

#[test]
fn a_british_studios_bills_are_filed() {
    let table = "
        disbursements.pdf: invoice | Harcourt Vane Solicitors LLP | HV-30418 | 2026-05-12 | 1130.00 GBP | tax 160.00
        freelancer-net30.pdf: invoice | Maya Okafor | 17 | 2026-10-28 | 2400.00 GBP | tax -
        phone-bf.pdf: invoice | Kestrel Telecom Ltd | KT99120 | 2026-11-09 | 54.00 GBP | tax 9.00
        refund.pdf: credit_note | Bramble Office Supplies Ltd | 3301-22 | 2026-12-22 | -60.00 GBP | tax -10.00
        spaced-number.pdf: invoice | Cabot Lift Services Ltd | INV 2026 0042 | 2026-08-03 | 210.00 GBP | tax 35.00
        usd-gbpvat.pdf: invoice | Nimbus Cloud Services Ltd | EUINGB26-881 | 2026-11-02 | 240.00 USD | tax 40.00
        includes-vat.json: receipt | THE TIN WHISTLE CAFE | 4471 | 2026-05-21 | 12.00 GBP | tax 2.00
        postcode-as-vendor.json: receipt | OSTERIA DEL PONTE | - | 2026-08-12 | 31.00 GBP | tax -
        refund-till.json: credit_note | LARKHALL HOMEWARES | 20931 | 2026-05-14 | -24.00 GBP | tax -4.00
        tip-below-total.json: receipt | PONTE ROSSO RESTAURANT | - | 2026-08-11 | 72.00 GBP | tax -";
    assert_rows(table, fernhill);
}

#[test]
fn what_is_no_cost_or_does_not_hold_together_is_doubted_for_that_reason() {
    for (name, kind, field, words) in [
        (
            "own-sales-invoice-filed-as-cost.pdf",
            DoubtKind::NotACost,
            Some(Field::Vendor),
            "your own company",
        ),
        (
            "own-sales-invoice-billto.pdf",
            DoubtKind::NotACost,
            Some(Field::Vendor),
            "your own company",
        ),
        ("wrong-customer.pdf", DoubtKind::NotACost, None, "addressed to Otter Brewing Ltd"),
        ("declined-slip.json", DoubtKind::NotACost, None, "declined"),
        ("wrongvat.pdf", DoubtKind::Arithmetic, Some(Field::Tax), "is not 20% of"),
        ("year-typo.pdf", DoubtKind::Unconfirmed, Some(Field::Date), "before the due date"),
        ("us-date.pdf", DoubtKind::Ambiguous, Some(Field::Date), "03/04/2026 could be"),
    ] {
        let reading = fernhill(name);
        let doubt = reading.doubts.first().unwrap_or_else(|| panic!("{name}: {}", row(&reading)));
        assert_eq!((doubt.kind, doubt.field), (kind, field), "{name}: {}", row(&reading));
        assert!(doubt.text.contains(words), "{name}: {}", doubt.text);
    }
}

#[test]
fn terms_give_the_due_date() {
    assert_eq!(fernhill("freelancer-net30.pdf").bill.due_date, Some(date(2026, 11, 27)));
    assert_eq!(fernhill("terms14.pdf").bill.due_date, Some(date(2027, 1, 1)));
}

#[test]
fn a_bill_names_the_invoice_before_it_and_what_was_paid_on_that() {
    let facts = |name| {
        let reading = fernhill(name);
        assert_eq!(doubts(&reading), [], "{name}: {}", row(&reading));
        (reading.bill.preceding_invoice, reading.bill.prepaid, reading.bill.total.unwrap())
    };
    assert_eq!(facts("reissue.pdf"), (Some("0057".to_owned()), None, dec!(540)));
    assert_eq!(facts("deposit.pdf"), (None, Some(dec!(400)), dec!(1200)));
    assert_eq!(
        facts("flooring-final.pdf"),
        (Some("AF-730".to_owned()), Some(dec!(600)), dec!(2400))
    );
}

#[test]
fn rates_are_taken_from_the_items_where_no_summary_has_them() {
    let rates = fernhill("two-rates.pdf").bill.tax_by_rate;
    let rates: Vec<_> = rates.iter().map(|row| (row.percent, row.net.unwrap(), row.tax)).collect();
    assert_eq!(rates, [(dec!(5), dec!(300), dec!(15)), (dec!(20), dec!(110), dec!(22))]);
}
