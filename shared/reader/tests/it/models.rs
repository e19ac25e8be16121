use docket_core::bill::{Bill, Field, Kind};
use docket_core::reading::{DoubtKind, Reading};
use docket_reader::model::{self, Answer};
use docket_reader::{Preferences, Text};
use jiff::civil::date;
use rust_decimal::{Decimal, dec};

use crate::support::*;

const GAS_ROW: &str = "invoice | Acme Gas | 0042 | 2026-03-04 | 119.00 EUR | tax 19.00";

fn answer(change: impl FnOnce(&mut Bill)) -> Answer {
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
    Answer { model: "test-model".to_owned(), bill, ..Answer::default() }
}

fn check(answer: &Answer, page: &str) -> Reading {
    model::check(answer, None, &text(page), context(&Preferences::default()))
}

fn check_blind(first: &Answer, second: Option<&Answer>) -> Reading {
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
    assert_eq!(doubts(&check(&answer(|_| {}), page)), [DoubtKind::Ambiguous]);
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
