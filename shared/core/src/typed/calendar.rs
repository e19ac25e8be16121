//! `4 Mar 2026`, `4.3.26`, `yesterday`, `March`

use jiff::civil::Date;

use super::DateOrder::{DayFirst, MonthFirst};
use super::month::not_a_month;
use super::written_date::DatePart::{self, Named, Small, Year};
use super::written_date::YEARS;
use super::{Locale, Mistyped, Month, WrittenDate, tidy};

/// `26-03-04` is not a bill from 2004.
const SHORT_YEAR_DISTANCE_MAX: i16 = 10;

/// A month without a year is the latest that has begun.
pub fn month(text: &str, today: Date) -> Result<Month, Mistyped> {
    let text = tidy(text)?.to_lowercase();
    match text.replace(['-', '_'], " ").as_str() {
        "this month" | "this" | "current" => return Ok(Month::of(today)),
        "last month" | "last" | "previous" => return Ok(Month::of(today).previous()),
        _ => {}
    }
    let (year, number) = match DatePart::all(&text).as_deref() {
        Some(
            &([Year(year), Small(number) | Named(number)]
            | [Small(number) | Named(number), Year(year)]),
        ) => (year, number),
        Some(&[Named(number), Small(year)]) => (full_year(year, today)?, number),
        Some(&[Named(number) | Small(number)]) => {
            (today.year() - i16::from(number > today.month()), number)
        }
        _ => return Err(not_a_month()),
    };
    if !YEARS.contains(&year) {
        return Err(implausible_year());
    }
    Date::new(year, number, 1).map(Month::of).map_err(|_| not_a_month())
}

/// A date without a year is the latest that is not after today.
pub fn date(text: &str, today: Date, locale: Locale) -> Result<Date, Mistyped> {
    read_date(text, today, locale, |month, day| {
        today.year() - i16::from((month, day) > (today.month(), today.day()))
    })
}

/// A date without a year is the first that is not before the bill's own date.
pub fn due_date(text: &str, issued: Date, today: Date, locale: Locale) -> Result<Date, Mistyped> {
    read_date(text, today, locale, |month, day| {
        issued.year() + i16::from((month, day) < (issued.month(), issued.day()))
    })
}

fn read_date(
    text: &str,
    today: Date,
    locale: Locale,
    implied_year: impl Fn(i8, i8) -> i16,
) -> Result<Date, Mistyped> {
    let text = tidy(text)?.to_lowercase();
    let relative = match text.as_str() {
        "today" => Some(today),
        "yesterday" => today.yesterday().ok(),
        "tomorrow" => today.tomorrow().ok(),
        _ => None,
    };
    if let Some(date) = relative {
        return Ok(date);
    }

    let parts = DatePart::all(&text).ok_or_else(not_a_date)?;
    let meaning = |order| {
        let parts = match *parts.as_slice() {
            [first, second, third] => [first, second, third],
            [first @ (Small(_) | Named(_)), second @ (Small(_) | Named(_))] => {
                // 2000 was a leap year, so it has every day.
                let day =
                    WrittenDate::of_parts([first, second, Year(2000)], None).meaning(order)?;
                [first, second, Year(implied_year(day.month(), day.day()))]
            }
            _ => return None,
        };
        WrittenDate::of_parts(parts, None).in_country(locale.country).meaning(order)
    };
    // Wherever dates are written with points, the day comes first.
    let custom = locale.date_order.or(text.contains('.').then_some(DayFirst));
    let date = match (custom.and_then(meaning), meaning(DayFirst), meaning(MonthFirst)) {
        (Some(date), ..) => date,
        (None, Some(one), Some(other)) if one != other => {
            let [one, other] = [one, other].map(|date| date.strftime("%-d %b %Y"));
            return Err(Mistyped(format!("{text} can be read two ways. Type {one} or {other}.")));
        }
        (None, one, other) => one.or(other).ok_or_else(|| fault_in(&parts))?,
    };
    let is_near = (date.year() - today.year()).abs() <= SHORT_YEAR_DISTANCE_MAX;
    match parts.as_slice() {
        [Small(_) | Named(_), _, Small(_)] if !is_near => Err(short_year()),
        _ => Ok(date),
    }
}

fn fault_in(parts: &[DatePart]) -> Mistyped {
    match *parts {
        [Year(year), _, _] | [_, _, Year(year)] if !YEARS.contains(&year) => implausible_year(),
        [_, _, _] | [Small(_) | Named(_), Small(_) | Named(_)] => {
            Mistyped("The calendar has no such day. Check the day and month.".into())
        }
        _ => not_a_date(),
    }
}

fn full_year(short: i8, today: Date) -> Result<i16, Mistyped> {
    Some(2000 + i16::from(short))
        .filter(|year| (year - today.year()).abs() <= SHORT_YEAR_DISTANCE_MAX)
        .ok_or_else(short_year)
}

fn short_year() -> Mistyped {
    Mistyped("Type the year with four digits.".into())
}

fn implausible_year() -> Mistyped {
    Mistyped(format!("Type a year from {} to {}.", YEARS.start(), YEARS.end()))
}

fn not_a_date() -> Mistyped {
    Mistyped("That is not a date. Type it like 2026-03-04 or 4 Mar 2026.".into())
}

#[cfg(test)]
mod tests {
    use jiff::{ToSpan, civil};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const TODAY: Date = civil::date(2026, 4, 2);

    /// The date, or the refusal.
    fn read(text: &str, country: &str) -> String {
        date(text, TODAY, Locale::of_country(country))
            .map_or_else(|refusal| refusal.0, |date| date.to_string())
    }

    #[test]
    fn one_day_has_many_spellings() {
        for text in [
            "2026-03-04",
            "2026/3/4",
            "20260304",
            "4 Mar 2026",
            "04-MAR-26",
            "Wednesday, March 4th, 2026",
            "4. März 2026",
            "4 de marzo de 2026",
            "4.3.26",
            "2026年3月4日",
            "4 March",
        ] {
            assert_eq!(read(text, ""), "2026-03-04", "{text}");
        }
        assert_eq!(read("Yesterday", ""), "2026-04-01");
    }

    #[test]
    fn day_and_month_are_never_guessed() {
        assert_eq!(read("01/02/2026", "GB"), "2026-02-01");
        assert_eq!(read("01/02/2026", "US"), "2026-01-02");
        assert_eq!(read("13/02/2026", "US"), "2026-02-13");
        assert_eq!(read("26/03/04", "JP"), "2026-03-04");
        assert_eq!(read("26/03/04", ""), "Type the year with four digits.");
        for country in ["", "CA"] {
            assert_eq!(
                read("01/02/2026", country),
                "01/02/2026 can be read two ways. Type 1 Feb 2026 or 2 Jan 2026."
            );
        }
    }

    #[test]
    fn impossible_dates_are_refused() {
        assert!(read("30 Feb 2026", "").starts_with("The calendar has no such day."));
        assert_eq!(read("4 Mar 0226", ""), "Type a year from 1970 to 2099.");
        for text in ["", "soon", "March 2026", "4 jui 2026", "4 Mar 20266", "4+3"] {
            assert_eq!(read(text, ""), not_a_date().0, "{text}");
        }
    }

    #[test]
    fn a_missing_year_looks_back_for_a_bill_and_forward_for_its_due_date() {
        assert_eq!(read("20 Dec", ""), "2025-12-20");
        let due = due_date("19 Jan", civil::date(2025, 12, 20), TODAY, Locale::default());
        assert_eq!(due, Ok(civil::date(2026, 1, 19)));
    }

    #[test]
    fn one_month_has_many_spellings() {
        for text in ["2026-03", "2026-3", "03/2026", "March", "mar 2026", "März 26", "last month"]
        {
            assert_eq!(month(text, TODAY).unwrap().to_string(), "2026-03", "{text}");
        }
        assert_eq!(month("December", TODAY).unwrap().name(), "December 2025");
        for text in ["2026-13", "2026", "2026-03-04", "spring"] {
            assert_eq!(month(text, TODAY), Err(not_a_month()), "{text}");
        }
        assert_eq!("2026-01".parse::<Month>().unwrap().previous().to_string(), "2025-12");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_date_is_read_rightly_at_home_and_never_wrongly_elsewhere(
            days_ago in -400i32..3000,
            (layout, home) in prop::sample::select(vec![
                ("%m/%d/%Y", "US"), ("%-m/%-d/%y", "US"), ("%b %-d, %Y", "US"), ("%d/%m/%Y", "GB"),
                ("%-d %B %Y", "GB"), ("%-d.%-m.%y", "DE"), ("%d-%m-%Y", "NL"), ("%Y/%m/%d", "JP"),
            ]),
        ) {
            let day = TODAY - days_ago.days();
            let text = day.strftime(layout).to_string();
            prop_assert_eq!(read(&text, home), day.to_string());
            let unsettled = read(&text, "");
            prop_assert!(unsettled == day.to_string() || unsettled.contains("two ways"), "{unsettled}");
        }
    }
}
