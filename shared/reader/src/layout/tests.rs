use docket_core::typed::{DateOrder, Number, Shape};
use jiff::civil::{Date, date};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rust_decimal::Decimal;

use super::{Value, amount, token};

fn values(text: &str) -> Vec<Value> {
    token::split(text).into_iter().map(|(_, value)| value).collect()
}

fn dates(text: &str, order: DateOrder) -> Vec<Date> {
    let meaning =
        |value| if let Value::Date(printed) = value { printed.meaning(order) } else { None };
    values(text).into_iter().filter_map(meaning).collect()
}

#[test]
fn dates_are_read_in_the_forms_that_people_print() {
    let forms = [
        "1. März 2026",
        "1er mars 2026",
        "1 de marzo de 2026",
        "01-MAR-26",
        "March 1st, 2026",
        "Mar01'26",
        "1 mrt. 2026",
        "2026-03-01T10:00",
        "2026-Mar-01",
        "01.03.202610:15",
        "1. 3. 2026",
        "Sun, 01/03/26 9:00",
    ];
    for form in forms {
        assert_eq!(dates(form, DateOrder::DayFirst), [date(2026, 3, 1)], "{form}");
    }
}

#[test]
fn codes_phones_and_prices_are_not_dates() {
    for text in [
        "01.23.45.67.89",
        "201/113/40209",
        "03-7731 8169",
        "12.05 20",
        "May 12 10:30",
        "31/02/2026",
        "2 Mars 12.50",
    ] {
        assert_eq!(dates(text, DateOrder::DayFirst), [], "{text}");
    }
}

#[test]
fn malformed_numbers_have_no_value() {
    for text in ["1.2.3", "12,34,56", "1,2345.00", "1234567890123456"] {
        assert_eq!(amount::scan(text), (text.len(), None));
    }
}

fn grouped(whole: u64, mark: &str) -> String {
    match whole {
        0..1000 => whole.to_string(),
        _ => format!("{}{mark}{:03}", grouped(whole / 1000, mark), whole % 1000),
    }
}

/// The marks that group thousands and that start the decimals.
const AMOUNT_STYLES: &[(&str, char)] =
    &[(",", '.'), (".", ','), (" ", ','), ("'", '.'), ("", '.'), ("", ',')];
const DATE_STYLES: &[(&str, DateOrder)] = &[
    ("%d.%m.%Y", DateOrder::DayFirst),
    ("%-d/%-m/%y", DateOrder::DayFirst),
    ("%m/%d/%Y", DateOrder::MonthFirst),
    ("%y-%m-%d", DateOrder::YearFirst),
    ("%Y-%m-%d", DateOrder::MonthFirst),
    ("%B %-d, %Y", DateOrder::DayFirst),
    ("%d %b %y", DateOrder::MonthFirst),
];

fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_amount_survives_any_style(
        cents in prop_oneof![0..200_000_u64, 0..100_000_000_000_u64],
        (group, mark) in select(AMOUNT_STYLES),
    ) {
        let printed = format!("{}{mark}{:02}", grouped(cents / 100, group), cents % 100);
        let (value, shape) = (Decimal::new(cents as i64, 2), Shape::Cents(mark));
        prop_assert_eq!(values(&printed), [Value::Number(Number { value, shape })]);
    }

    #[test]
    fn a_date_survives_any_style(
        (year, month, day) in (2000..2060_i16, 1..=12_i8, 1..=28_i8),
        (format, order) in select(DATE_STYLES),
    ) {
        let day = date(year, month, day);
        prop_assert_eq!(dates(&format!("Date: {} 10:30", day.strftime(format)), order), [day]);
    }

    #[test]
    fn tokens_cover_every_letter_and_digit_once(
        text in "([0-9]{1,5}|[-.,/:'% $€h]|May|de|\\PC){0,24}",
    ) {
        let text = token::mend(&text);
        let count = |text: &str| text.bytes().filter(u8::is_ascii_alphanumeric).count();
        let covered: usize = token::split(&text).into_iter().map(|(span, _)| count(&text[span])).sum();
        prop_assert_eq!(covered, count(&text));
    }
}
