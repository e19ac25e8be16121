//! What the three parts of a date mean, whether a person, a bill or a bank wrote them.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use jiff::civil::Date;

use super::DateOrder::{self, DayFirst, MonthFirst, YearFirst};
use crate::text::{fold, rows};

/// Outside these, four digits are a code or a slip of the finger.
pub(super) const YEARS: RangeInclusive<i16> = 1970..=2099;
/// Two-digit years from here on are in the last century.
const CENTURY_PIVOT: i16 = 80;
/// Thailand counts its years from 543 BC.
const BUDDHIST_ERA: i16 = 543;

/// Ordinal endings and small words between the parts of a date.
pub const DATE_FILLERS: [&str; 9] = ["st", "nd", "rd", "th", "er", "de", "del", "of", "o"];
/// The last three are how 年, 月 and 日 are transliterated.
const OTHER_WORDS: &str = "the monday tuesday wednesday thursday friday saturday sunday mon tue wed \
                           thu fri sat sun nian yue ri";

pub struct MonthName {
    /// In lower case, without accents.
    pub name: &'static str,
    pub number: i8,
    /// Its heading in `data/months.txt`.
    pub language: &'static str,
}

pub static MONTH_NAMES: LazyLock<Vec<MonthName>> = LazyLock::new(|| {
    let mut all = Vec::new();
    for (language, months) in rows(include_str!("../../data/months.txt")) {
        for (number, names) in (1..).zip(months.split(',')) {
            all.extend(names.trim().split('/').map(|name| MonthName { name, number, language }));
        }
    }
    all
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum DatePart {
    /// Of one or two digits.
    Small(i8),
    Year(i16),
    Named(i8),
}

impl DatePart {
    fn of(word: &str) -> Option<Self> {
        match (word.starts_with(|c: char| c.is_ascii_digit()), word.len()) {
            (true, 1 | 2) => word.parse().ok().map(Self::Small),
            (true, 4) => word.parse().ok().map(Self::Year),
            (true, _) => None,
            (false, _) => {
                let word = fold(word);
                MONTH_NAMES.iter().find(|it| it.name == word).map(|it| Self::Named(it.number))
            }
        }
    }

    /// By three or more letters that begin no other month's name.
    fn abbreviated(word: &str) -> Option<Self> {
        let mut months =
            MONTH_NAMES.iter().filter(|it| word.len() >= 3 && it.name.starts_with(word));
        let number = months.next()?.number;
        months.all(|it| it.number == number).then_some(Self::Named(number))
    }

    /// `None` if any word is not part of a date.
    pub(super) fn all(text: &str) -> Option<Vec<Self>> {
        let ascii = deunicode::deunicode(text).to_lowercase();
        let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic());
        let mut parts = Vec::new();
        for run in ascii.as_bytes().chunk_by(|one, other| class(one) == class(other)) {
            let word = str::from_utf8(run).ok()?;
            match class(&run[0]) {
                (true, _) if word.len() == 8 => {
                    let is_year_first = matches!(&word[..2], "19" | "20") && &word[4..6] <= "12";
                    let [one, two] = if is_year_first { [4, 6] } else { [2, 4] };
                    for digits in [&word[..one], &word[one..two], &word[two..]] {
                        parts.push(Self::of(digits)?);
                    }
                }
                (false, false) if word.chars().all(|c| " .,/-'".contains(c)) => {}
                _ if DATE_FILLERS.contains(&word)
                    || OTHER_WORDS.split(' ').any(|it| it == word) => {}
                _ => parts.push(Self::of(word).or_else(|| Self::abbreviated(word))?),
            }
        }
        Some(parts)
    }
}

/// A date whose order may be open. One that names its month, or starts with a four-digit year,
/// means the same in every order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WrittenDate {
    parts: [DatePart; 3],
    /// Between the numbers, if the order is open.
    pub separator: Option<char>,
    /// Not in `12/3/26`: those who put a short year first pad the month.
    may_year_lead: bool,
    is_buddhist: bool,
}

impl WrittenDate {
    /// From numbers and a month's name, as they follow each other. `None` if no calendar has it.
    pub fn new(words: [&str; 3], separator: Option<char>) -> Option<Self> {
        let [first, second, third] = words;
        let date = Self::of_parts(
            [DatePart::of(first)?, DatePart::of(second)?, DatePart::of(third)?],
            separator,
        );
        Self { may_year_lead: first.len() == 2 && second.len() == 2, ..date }.real()
    }

    /// From a text that holds a whole date and nothing else.
    pub fn parse(text: &str) -> Option<Self> {
        let separator = text.chars().find(|c| "./-".contains(*c));
        Self::of_parts(DatePart::all(text)?.try_into().ok()?, separator.or(Some(' '))).real()
    }

    pub(super) fn of_parts(parts: [DatePart; 3], separator: Option<char>) -> Self {
        let is_open = matches!(parts, [DatePart::Small(_), DatePart::Small(_), _]);
        Self {
            parts,
            separator: separator.filter(|_| is_open),
            may_year_lead: true,
            is_buddhist: false,
        }
    }

    fn real(self) -> Option<Self> {
        self.meanings().next().map(|_| self)
    }

    /// As read in this country. In Thailand, `69` is the Buddhist year 2569, which is 2026.
    #[must_use]
    pub fn in_country(self, code: &str) -> Self {
        Self { is_buddhist: self.is_buddhist || code == "TH", ..self }
    }

    pub fn meaning(&self, order: DateOrder) -> Option<Date> {
        use DatePart::{Named, Small, Year};
        let (year, month, day) = match (self.parts, order) {
            ([year @ Year(_), Small(month) | Named(month), Small(day)], _)
            | ([Small(day), Named(month), year] | [Named(month), Small(day), year], _)
            | ([Small(day), Small(month), year], DayFirst)
            | ([Small(month), Small(day), year], MonthFirst) => (year, month, day),
            ([year, Small(month), Small(day)], YearFirst) if self.may_year_lead => {
                (year, month, day)
            }
            _ => return None,
        };
        let year = match year {
            Small(year @ 43..) if self.is_buddhist => 2500 + i16::from(year) - BUDDHIST_ERA,
            Small(year) if i16::from(year) < CENTURY_PIVOT => 2000 + i16::from(year),
            Small(year) => 1900 + i16::from(year),
            Year(year @ 2543..2600) => year - BUDDHIST_ERA,
            Year(year) => year,
            Named(_) => return None,
        };
        Date::new(year, month, day).ok().filter(|_| YEARS.contains(&year))
    }

    /// In any order and any country.
    fn meanings(self) -> impl Iterator<Item = Date> {
        [self, self.in_country("TH")].into_iter().flat_map(|date| {
            [DayFirst, MonthFirst, YearFirst]
                .into_iter()
                .filter_map(move |order| date.meaning(order))
        })
    }

    pub fn may_mean(&self, date: Date) -> bool {
        self.meanings().any(|meaning| meaning == date)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_stands_for_two_months() {
        for month in MONTH_NAMES.iter() {
            assert_eq!(
                DatePart::of(month.name),
                Some(DatePart::Named(month.number)),
                "{}",
                month.name
            );
            assert!(month.number <= 12, "{}", month.language);
        }
    }

    #[test]
    fn a_buddhist_year_is_known_by_its_size_or_its_country() {
        let read = |text, country| {
            let date = WrittenDate::parse(text).unwrap().in_country(country);
            date.meaning(DayFirst).unwrap().to_string()
        };
        assert_eq!(read("14/03/2569", "GB"), "2026-03-14");
        assert_eq!(read("29/02/67", "TH"), "2024-02-29");
        assert_eq!(read("14/03/26", "TH"), "2026-03-14");
        assert_eq!(read("14/03/69", "GB"), "2069-03-14");
    }
}
