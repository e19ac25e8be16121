//! `4 Mar 2026`, `4.3.26`, `yesterday`, `March`

use std::ops::RangeInclusive;

use jiff::civil::Date;

use super::month::not_a_month;
use super::{DateOrder, Locale, Mistyped, Month, tidy};

/// A year outside these is a slip of the finger.
const YEARS: RangeInclusive<i16> = 1970..=2099;

/// `26-03-04` is not a bill from 2004.
const SHORT_YEAR_DISTANCE_MAX: i16 = 10;

/// In English, German, French, Spanish, Italian, Dutch and Portuguese, without accents.
const MONTH_NAMES: [&str; 12] = [
    "january januar janner janvier enero gennaio januari janeiro",
    "february februar fevrier febrero febbraio februari fevereiro",
    "march marz maerz mrz mars marzo maart mrt marco",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
];

/// Words within a date that say nothing. The last three are how 年, 月 and 日 are transliterated.
const FILLERS: &str = "st nd rd th er of the de del monday tuesday wednesday thursday friday \
                       saturday sunday mon tue wed thu fri sat sun nian yue ri";

#[derive(Clone, Copy)]
enum Part {
    /// Of one or two digits.
    Small(i8),
    Year(i16),
    Named(i8),
}

/// A month without a year is the latest that has begun.
pub fn month(text: &str, today: Date) -> Result<Month, Mistyped> {
    use Part::{Named, Small, Year};
    let text = tidy(text)?.to_lowercase();
    match text.replace(['-', '_'], " ").as_str() {
        "this month" | "this" | "current" => return Ok(Month::of(today)),
        "last month" | "last" | "previous" => return Ok(Month::of(today).previous()),
        _ => {}
    }
    let (year, number) = match parts(&text).as_deref() {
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
    Date::new(plausible(year)?, number, 1).map(Month::of).map_err(|_| not_a_month())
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
    use Part::{Named, Small, Year};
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

    let parts = parts(&text).ok_or_else(not_a_date)?;
    let (first, second, year) = match *parts.as_slice() {
        [Year(year), Small(month) | Named(month), Small(day)] => {
            (Named(month), Small(day), Some(year))
        }
        [Small(year), Small(month), Small(day)]
            if locale.date_order == Some(DateOrder::YearFirst) =>
        {
            (Named(month), Small(day), Some(full_year(year, today)?))
        }
        [first, second, Year(year)] => (first, second, Some(year)),
        [first, second, Small(year)] => (first, second, Some(full_year(year, today)?)),
        [first, second] => (first, second, None),
        _ => return Err(not_a_date()),
    };
    let on = |month: i8, day: i8| {
        let year = plausible(year.unwrap_or_else(|| implied_year(month, day)))?;
        Date::new(year, month, day)
            .map_err(|_| Mistyped("The calendar has no such day. Check the day and month.".into()))
    };
    match (first, second, locale.date_order) {
        (Named(month), Small(day), _) | (Small(day), Named(month), _) => on(month, day),
        (Small(day), Small(month), _) if day > 12 || day == month => on(month, day),
        (Small(month), Small(day), _) if day > 12 => on(month, day),
        (Small(month), Small(day), Some(DateOrder::MonthFirst)) => on(month, day),
        (Small(day), Small(month), Some(DateOrder::DayFirst)) => on(month, day),
        // Wherever dates are written with points, the day comes first.
        (Small(day), Small(month), None) if text.contains('.') => on(month, day),
        (Small(first), Small(second), _) => {
            let spelled = |date: Date| date.strftime("%-d %b %Y").to_string();
            let (one, other) = (spelled(on(second, first)?), spelled(on(first, second)?));
            Err(Mistyped(format!("{text} can be read two ways. Type {one} or {other}.")))
        }
        _ => Err(not_a_date()),
    }
}

/// `None` if any word is not part of a date.
fn parts(text: &str) -> Option<Vec<Part>> {
    let ascii = deunicode::deunicode(text).to_lowercase();
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic());
    let mut parts = Vec::new();
    for run in ascii.as_bytes().chunk_by(|one, other| class(one) == class(other)) {
        let word = str::from_utf8(run).ok()?;
        let small = |digits: &str| digits.parse().ok().map(Part::Small);
        match (class(&run[0]), word.len()) {
            ((true, _), 1 | 2) => parts.push(small(word)?),
            ((true, _), 4) => parts.push(Part::Year(word.parse().ok()?)),
            ((true, _), 8) => {
                let year = Part::Year(word[..4].parse().ok()?);
                parts.extend([year, small(&word[4..6])?, small(&word[6..])?]);
            }
            ((true, _), _) => return None,
            ((_, true), _) if FILLERS.split(' ').any(|filler| filler == word) => {}
            ((_, true), _) => parts.push(Part::Named(month_named(word)?)),
            _ if word.chars().all(|c| " .,/-'".contains(c)) => {}
            _ => return None,
        }
    }
    Some(parts)
}

/// By its name, or by three or more letters that begin no other month's.
fn month_named(word: &str) -> Option<i8> {
    let begins = |names: &str| word.len() >= 3 && names.split(' ').any(|it| it.starts_with(word));
    let mut months = (1..).zip(MONTH_NAMES).filter(|(_, names)| begins(names));
    months.next().filter(|_| months.next().is_none()).map(|(number, _)| number)
}

fn full_year(short: i8, today: Date) -> Result<i16, Mistyped> {
    Some(2000 + i16::from(short))
        .filter(|year| (year - today.year()).abs() <= SHORT_YEAR_DISTANCE_MAX)
        .ok_or_else(|| Mistyped("Type the year with four digits.".into()))
}

fn plausible(year: i16) -> Result<i16, Mistyped> {
    Some(year)
        .filter(|year| YEARS.contains(year))
        .ok_or_else(|| Mistyped(format!("Type a year from {} to {}.", YEARS.start(), YEARS.end())))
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
