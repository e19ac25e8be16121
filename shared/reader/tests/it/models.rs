use docket_core::bill::{Bill, Field, Kind, TaxLine};
use docket_core::reading::{DoubtKind, Reading};
use docket_reader::model::{self, ModelAnswer};
use docket_reader::{Preferences, Text};
use jiff::civil::date;
use rust_decimal::{Decimal, dec};

use crate::support::*;

const GAS_ROW: &str = "invoice | Acme Gas | 0042 | 2026-03-04 | 119.00 EUR | tax 19.00";

fn answer(change: impl FnOnce(&mut Bill)) -> ModelAnswer {
    let mut bill = Bill {
        kind: Kind::Invoice,
        vendor: Some("Acme Gas".to_owned()),
        number: Some("0042".to_owned()),
        date: Some(date(2026, 3, 4)),
        currency: "EUR".parse().ok(),
        subtotal: Some(dec!(100)),
        tax: Some(dec!(19)),
        total: Some(dec!(119)),
        ..Bill::default()
    };
    change(&mut bill);
    ModelAnswer { model: "test-model".to_owned(), bill, ..ModelAnswer::default() }
}

fn check(answer: &ModelAnswer, page: &str) -> Reading {
    model::check(answer, None, &text(page), context(&Preferences::default()))
}

fn check_blind(first: &ModelAnswer, second: Option<&ModelAnswer>) -> Reading {
    model::check(first, second, &Text::default(), context(&Preferences::default()))
}

#[test]
fn an_answer_that_the_page_bears_out_is_filed_and_completed() {
    let reading = check(&answer(|_| {}), GAS_BILL);
    assert_eq!(row(&reading), GAS_ROW);
    assert_eq!(reading.sources[&Field::Total], "test-model");
    assert_eq!(reading.sources[&Field::Iban], "text");
}

#[test]
fn the_date_of_a_quoted_mail_header_is_not_filed() {
    let header = "From: a@acme.example\nDate: 6 March 2026 at 09:12\nSubject: Gas\n";
    let sent = answer(|bill| bill.date = Some(date(2026, 3, 6)));
    assert_eq!(
        row(&check(&sent, &format!("{header}{GAS_BILL}"))),
        "review: The model read the date as 6 March 2026, which is the email's."
    );
}

#[test]
fn no_plausible_wrong_total_is_filed_even_with_sums_to_match() {
    for total in [
        dec!(100),
        dec!(19),
        dec!(80),
        dec!(116.62),
        dec!(191),
        dec!(11.9),
        dec!(119.01),
        dec!(400),
        dec!(-119),
    ] {
        let wrong =
            answer(|bill| (bill.total, bill.subtotal, bill.tax) = (Some(total), Some(total), None));
        let kinds = doubts(&check(&wrong, GAS_BILL));
        assert!(
            matches!(kinds[..], [DoubtKind::NotOnPage | DoubtKind::Contradicted]),
            "{total}: {kinds:?}"
        );
    }
}

#[test]
fn a_date_number_or_currency_must_be_the_pages_own() {
    let reviewed = |change: fn(&mut Bill)| row(&check(&answer(change), GAS_BILL));
    assert_eq!(
        reviewed(|bill| bill.date = Some(date(2026, 3, 5))),
        "review: The model read the date as 5 March 2026, which is not in the page's text."
    );
    assert_eq!(
        reviewed(|bill| bill.date = Some(date(2026, 4, 3))),
        "review: The model read the date as 3 April 2026, but the page's text gives 4 March 2026."
    );
    assert!(reviewed(|bill| bill.date = Some(date(2026, 3, 18))).contains("gives 4 March 2026"));
    assert!(
        reviewed(|bill| bill.number = Some("0043".to_owned())).contains("not in the page's text")
    );
    assert!(reviewed(|bill| bill.number = Some("50667".to_owned())).contains("gives 0042"));
    assert!(reviewed(|bill| bill.currency = "USD".parse().ok()).contains("gives EUR"));
}

#[test]
fn a_model_cannot_settle_the_order_of_day_and_month() {
    let page = "Acme Gas\nInvoice No: 0042\nDate: 03/04/2026\nTotal     EUR 119.00";
    for day in [date(2026, 3, 4), date(2026, 4, 3)] {
        let reading = check(&answer(|bill| (bill.date, bill.tax) = (Some(day), None)), page);
        assert_eq!(
            reading.doubts.iter().map(|it| it.field).collect::<Vec<_>>(),
            [Some(Field::Date)]
        );
    }
}

#[test]
fn an_invented_bank_account_gives_way_to_the_printed_one() {
    let invented = answer(|bill| bill.iban = Some("GB82WEST12345698765432".to_owned()));
    assert_eq!(check(&invented, GAS_BILL).bill.iban.as_deref(), Some("DE89370400440532013000"));
}

#[test]
fn a_model_reads_a_language_that_the_rules_do_not() {
    let page = "Acme Gas\nSzámla 0042\n2026-03-04\nNettó      100,00\nÁFA      19,00\nVégösszeg     119,00 EUR";
    assert_eq!(row(&check(&answer(|_| {}), page)), GAS_ROW);
}

#[test]
fn a_model_and_the_page_must_agree_that_it_is_a_bill() {
    let quote = "Acme Gas\nAngebot 0042\n04.03.2026\nSumme     119,00 EUR";
    assert!(row(&check(&answer(|_| {}), quote)).contains("This is a quote"));
    let dismissal = answer(|bill| bill.kind = Kind::Other);
    assert!(row(&check(&dismissal, quote)).starts_with("ignored"));
    assert_eq!(doubts(&check(&dismissal, GAS_BILL)), [DoubtKind::Contradicted]);
}

#[test]
fn without_page_text_it_takes_sums_and_a_second_reading() {
    let good = answer(|_| {});
    assert!(model::needs_second_answer(&good, &Text::default()));
    assert!(!model::needs_second_answer(&good, &text(GAS_BILL)));
    assert_eq!(row(&check_blind(&good, Some(&good))), GAS_ROW);
    assert_eq!(doubts(&check_blind(&good, None)), [DoubtKind::Unconfirmed]);

    let other_day = answer(|bill| bill.date = Some(date(2026, 4, 3)));
    assert_eq!(
        row(&check_blind(&good, Some(&other_day))),
        "review: Two readings by the model disagree on the date."
    );

    let wrong_sum = answer(|bill| bill.total = Some(dec!(191)));
    assert!(!model::needs_second_answer(&wrong_sum, &Text::default()));
    assert_eq!(doubts(&check_blind(&wrong_sum, Some(&wrong_sum))), [DoubtKind::Arithmetic]);

    let no_sum = answer(|bill| bill.subtotal = None);
    assert_eq!(doubts(&check_blind(&no_sum, Some(&no_sum))), [DoubtKind::Unconfirmed]);
}

#[test]
fn a_credit_notes_sign_is_applied_once() {
    let unsigned = answer(|bill| bill.kind = Kind::CreditNote);
    let mut signed = unsigned.clone();
    signed.bill.negate();
    for (first, second) in [(&unsigned, &signed), (&signed, &unsigned)] {
        assert_eq!(
            row(&check_blind(first, Some(second))),
            "credit_note | Acme Gas | 0042 | 2026-03-04 | -119.00 EUR | tax -19.00"
        );
    }
}

#[test]
fn absurd_amounts_and_unlisted_categories_are_dropped() {
    let absurd = answer(|bill| {
        (bill.total, bill.subtotal, bill.tax) =
            (Some(Decimal::MAX), Some(Decimal::MAX), Some(Decimal::MAX));
        bill.category = Some("Bribes".to_owned());
    });
    let bill = check_blind(&absurd, None).bill;
    assert_eq!((bill.total, bill.category), (None, None));
}

const LONG_NUMBER: &str = "Acme Gas Ltd\nInvoice No: 2026-0042\nDate: 4 March 2026
Subtotal     100.00\nVAT 19%      19.00\nTotal     EUR 119.00";
/// The rules know none of its labels.
const TWO_RATES: &str = "Acme Gas\nSzámla 0042\n2026-03-04\nNettó      100,00
Első adó      12,00\nMásodik adó      7,00\nVégösszeg     119,00 EUR";

#[test]
fn an_invented_vendor_is_doubted_but_kept_since_it_may_be_in_a_logo() {
    let named = |name: &str| answer(|bill| bill.vendor = Some(name.to_owned()));
    for name in ["Globex Corp", "Me"] {
        let reading = check(&named(name), GAS_BILL);
        assert_eq!(doubts(&reading), [DoubtKind::NotOnPage], "{name}");
        assert_eq!(reading.bill.vendor.as_deref(), Some(name));
    }
    let page = format!("{GAS_BILL}\nEine Marke der Nordlicht\nEnergie AG");
    for name in ["ACME GAS Ltd.", "Acme Gas Köln", "-"] {
        assert_eq!(doubts(&check(&named(name), &page)), [], "{name}");
    }
    for name in ["Nordlicht Energie", "Muster Design UG"] {
        assert_eq!(doubts(&check(&named(name), &page)), [DoubtKind::Contradicted], "{name}");
    }
}

#[test]
fn a_part_of_the_labelled_number_gives_way_to_the_whole() {
    for part in ["2026", "0042", "-", "6-0", "20260042"] {
        let reading = check(&answer(|bill| bill.number = Some(part.to_owned())), LONG_NUMBER);
        assert_eq!(row(&reading), GAS_ROW.replace("0042", "2026-0042"), "{part}");
        assert_eq!(reading.sources[&Field::Number], "text");
    }
}

#[test]
fn on_a_photo_a_number_must_stand_whole() {
    let doubts_of = |number: &str, printed: &str| {
        let page = photo(&LONG_NUMBER.replace("No: 2026-0042", printed), 0.0);
        let answer = answer(|bill| bill.number = Some(number.to_owned()));
        doubts(&model::check(&answer, None, &page, context(&Preferences::default())))
    };
    for part in ["2026", "0042", "26-004"] {
        assert_eq!(doubts_of(part, "No: 2026-0042"), [DoubtKind::NotOnPage], "{part}");
    }
    for printed in ["No.2026-0042", "#2026-0042.", "No: 2026 - 0042", "番号2026-0042"] {
        assert_eq!(doubts_of("2026-0042", printed), [], "{printed}");
    }
}

#[test]
fn a_wrong_tax_gives_way_to_the_rules() {
    for subtotal in [Some(dec!(28)), Some(dec!(119)), None] {
        let wrong = answer(|bill| {
            (bill.subtotal, bill.tax) = (subtotal, Some(dec!(91)));
            bill.tax_by_rate = vec![TaxLine { percent: dec!(19), net: subtotal, tax: dec!(91) }];
        });
        let reading = check(&wrong, GAS_BILL);
        assert_eq!(row(&reading), GAS_ROW);
        assert_eq!(reading.bill.subtotal, Some(dec!(100)));
        let rates = reading.bill.tax_by_rate.iter().map(|row| (row.percent, row.tax));
        assert_eq!(rates.collect::<Vec<_>>(), [(dec!(19), dec!(19))]);
        assert_eq!(reading.sources[&Field::Tax], "text");
    }
}

#[test]
fn a_tax_must_be_printed_or_be_the_sum_of_printed_rates() {
    let with_rates = |taxes: &[Decimal]| {
        let rates = taxes.iter().map(|&tax| TaxLine { percent: tax, net: None, tax });
        row(&check(&answer(|bill| bill.tax_by_rate = rates.collect()), TWO_RATES))
    };
    assert_eq!(with_rates(&[dec!(12), dec!(7)]), GAS_ROW);
    for taxes in [&[][..], &[dec!(12)], &[dec!(11), dec!(8)]] {
        assert_eq!(
            with_rates(taxes),
            "review: The model read the tax as 19, which is not in the page's text."
        );
    }
    let zero = answer(|bill| (bill.subtotal, bill.tax) = (Some(dec!(119)), Some(dec!(0))));
    assert_eq!(check(&zero, TWO_RATES).bill.tax, None);
}

#[test]
fn a_due_date_or_bank_account_that_is_not_printed_is_not_kept() {
    let invented = answer(|bill| {
        bill.due_date = Some(date(2026, 4, 30));
        bill.iban = Some("GB82WEST12345698765432".to_owned());
    });
    for reading in [check(&invented, TWO_RATES), check_blind(&invented, Some(&answer(|_| {})))] {
        assert_eq!((reading.bill.due_date, reading.bill.iban), (None, None));
    }
    assert_eq!(check(&invented, GAS_BILL).bill.due_date, Some(date(2026, 3, 18)));

    let printed = format!("{TWO_RATES}\nHatáridő 2026-04-30\nGB82 WEST 1234 5698 7654 32");
    for reading in [check(&invented, &printed), check_blind(&invented, Some(&invented))] {
        assert_eq!(reading.bill.due_date, invented.bill.due_date);
        assert_eq!(reading.bill.iban, invented.bill.iban);
    }
}

#[test]
fn two_readings_must_agree_on_the_tax_and_the_vendor() {
    let good = answer(|_| {});
    let other_tax = answer(|bill| (bill.subtotal, bill.tax) = (Some(dec!(28)), Some(dec!(91))));
    assert!(row(&check_blind(&other_tax, Some(&good))).ends_with("disagree on the tax."));
    let nameless = answer(|bill| bill.vendor = None);
    assert!(row(&check_blind(&good, Some(&nameless))).ends_with("disagree on the vendor."));
}
