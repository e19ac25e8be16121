//! What someone is looking for, from free words or from flags.

use std::fmt;
use std::ops::{Bound, RangeBounds};

use docket_core::document::Record;
use docket_core::money::Currency;
use docket_core::text::{clip, comparable_words};
use docket_core::typed::{self, Locale, Mistyped, Month};
use jiff::civil::Date;
use rust_decimal::Decimal;

const QUERY_CHARS_MAX: usize = 500;

/// The names that [`Filter::set`] knows.
pub const FILTER_NAMES: [&str; 7] =
    ["vendor", "number", "amount", "month", "status", "category", "currency"];

/// As `Status::as_str` gives them.
const STATUSES: [&str; 9] = [
    "filed",
    "review",
    "failed",
    "in_progress",
    "ignored",
    "refused",
    "rejected",
    "voided",
    "same_bill",
];
const OPEN_STATUSES: [&str; 3] = ["review", "failed", "in_progress"];

/// A record must meet every condition that is set. The default matches everything.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Filter {
    pub vendor: Option<String>,
    pub number: Option<String>,
    pub amount: Option<AmountRange>,
    pub month: Option<Month>,
    /// Any one of these, named as by `Status::as_str`.
    pub statuses: Vec<&'static str>,
    pub category: Option<String>,
    pub currency: Option<Currency>,
    terms: Vec<Term>,
}

/// Compared without the sign, so that `19` also finds a credit note for 19.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AmountRange(Bound<Decimal>, Bound<Decimal>);

/// A word without a name, with everything it could mean.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Term {
    text: String,
    money: Option<(Decimal, Option<Currency>)>,
    date: Option<Date>,
}

impl Filter {
    pub fn in_month(month: Month) -> Self {
        Self { month: Some(month), ..Self::default() }
    }

    /// Reads `acme march`, `119,00`, `>500 status:review` or `vendor:"May & Co" last month`.
    pub fn parse(query: &str, today: Date, locale: Locale) -> Result<Self, Mistyped> {
        if query.chars().nth(QUERY_CHARS_MAX).is_some() {
            return Err(Mistyped(format!(
                "A search can have {QUERY_CHARS_MAX} characters at most."
            )));
        }
        let mut filter = Self::default();
        let mut words = words(query).into_iter().peekable();
        while let Some(Word { text, is_quoted }) = words.next() {
            let named = text.trim_start_matches("--").split_once([':', '=']);
            let named = named.map(|(name, value)| (name.to_lowercase(), value));
            match named.filter(|(name, _)| FILTER_NAMES.contains(&name.as_str())) {
                Some((name, "")) => {
                    let value = words.next().map(|word| word.text).unwrap_or_default();
                    filter.set(&name, &value, today, locale)?;
                }
                Some((name, value)) => filter.set(&name, value, today, locale)?,
                None if is_quoted => filter.add_term(text, today, locale),
                None if is_range(&text) => filter.set("amount", &text, today, locale)?,
                None => {
                    let pair =
                        words.peek().and_then(|next| month_of_pair(&text, &next.text, today));
                    if pair.is_some() {
                        words.next();
                    }
                    match pair.or_else(|| month_of_word(&text, today)) {
                        Some(month) if filter.month.is_some_and(|other| other != month) => {
                            return Err(Mistyped(
                                "Search one month at a time. Put a name like \"May\" in quotes."
                                    .into(),
                            ));
                        }
                        Some(month) => filter.month = Some(month),
                        None => filter.add_term(text, today, locale),
                    }
                }
            }
        }
        Ok(filter)
    }

    /// Sets one of [`FILTER_NAMES`] from the value of a flag, or from what follows `name:`.
    pub fn set(
        &mut self,
        name: &str,
        value: &str,
        today: Date,
        locale: Locale,
    ) -> Result<(), Mistyped> {
        let value = value.trim();
        if value.is_empty() {
            return Err(Mistyped(format!("Say which {name} to look for.")));
        }
        match name {
            "vendor" => self.vendor = Some(value.into()),
            "number" => self.number = Some(value.into()),
            "category" => self.category = Some(value.into()),
            "month" => self.month = Some(typed::month(value, today)?),
            "currency" => self.currency = Some(typed::currency(value, locale)?),
            "amount" => self.set_amount(value, locale)?,
            "status" => {
                for status in value.split(',') {
                    self.statuses.extend(statuses_named(status)?);
                }
            }
            _ => return Err(Mistyped(format!("Search by {}.", FILTER_NAMES.join(", ")))),
        }
        Ok(())
    }

    fn set_amount(&mut self, value: &str, locale: Locale) -> Result<(), Mistyped> {
        use Bound::{Excluded, Included, Unbounded};
        let mut read = |text: &str| {
            let (amount, currency) = money(text, self.currency, locale)?;
            self.currency = currency.or(self.currency);
            Ok::<_, Mistyped>(amount.abs())
        };
        let range = if let Some((low, high)) = value.split_once("..") {
            let (low, high) = (read(low)?, read(high)?);
            AmountRange(Included(low.min(high)), Included(low.max(high)))
        } else if let Some(low) = value.strip_prefix(">=") {
            AmountRange(Included(read(low)?), Unbounded)
        } else if let Some(low) = value.strip_prefix('>') {
            AmountRange(Excluded(read(low)?), Unbounded)
        } else if let Some(high) = value.strip_prefix("<=") {
            AmountRange(Unbounded, Included(read(high)?))
        } else if let Some(high) = value.strip_prefix('<') {
            AmountRange(Unbounded, Excluded(read(high)?))
        } else {
            let exact = read(value)?;
            AmountRange(Included(exact), Included(exact))
        };
        self.amount = Some(range);
        Ok(())
    }

    fn add_term(&mut self, text: String, today: Date, locale: Locale) {
        let money = money(&text, None, locale).ok();
        let date = typed::date(&text, today, locale).ok().filter(|_| money.is_none());
        self.terms.push(Term { text, money, date });
    }

    pub fn matches(&self, record: &Record) -> bool {
        let bill = &record.bill;
        let holds = |field: &Option<String>, wanted: &Option<String>| {
            wanted.as_ref().is_none_or(|wanted| field.iter().any(|text| contains(text, wanted)))
        };
        let is_in = |AmountRange(low, high): &AmountRange| {
            bill.total.is_some_and(|total| (*low, *high).contains(&total.abs()))
        };
        holds(&bill.vendor, &self.vendor)
            && holds(&bill.number, &self.number)
            && holds(&bill.category, &self.category)
            && self.amount.as_ref().is_none_or(is_in)
            && self.month.is_none_or(|month| month == Month::of(record.day()))
            && self.currency.is_none_or(|currency| bill.currency == Some(currency))
            && (self.statuses.is_empty() || self.statuses.contains(&record.status.as_str()))
            && self.terms.iter().all(|term| term.matches(record))
    }

    pub(crate) fn wants_only_open(&self) -> bool {
        !self.statuses.is_empty() && self.statuses.iter().all(|it| OPEN_STATUSES.contains(it))
    }
}

impl Term {
    fn matches(&self, record: &Record) -> bool {
        let bill = &record.bill;
        if let Some((amount, currency)) = self.money {
            let is_total = bill.total.is_some_and(|total| total.abs() == amount.abs())
                && currency.is_none_or(|currency| bill.currency == Some(currency));
            // `12.50` is an amount and no part of invoice 1250, but `42` may be either.
            let mut names = [&bill.number, &bill.vendor].into_iter().flatten();
            return is_total || names.any(|text| text.contains(&self.text));
        }
        let texts = [&bill.vendor, &bill.number, &bill.category, &record.origin.memo];
        let codes = [record.id.as_str(), record.status.as_str(), bill.kind.as_str()];
        let mut codes = codes.into_iter().chain(bill.currency.map(Currency::code));
        texts.into_iter().flatten().any(|text| contains(text, &self.text))
            || contains(&record.origin.file_name, &self.text)
            || codes.any(|code| code.eq_ignore_ascii_case(&self.text))
            || self.date.is_some_and(|date| bill.date == Some(date))
    }
}

/// A search books nothing, so where `1,200` could be read two ways it is simply twelve hundred.
fn money(
    text: &str,
    usual: Option<Currency>,
    locale: Locale,
) -> Result<(Decimal, Option<Currency>), Mistyped> {
    let decimal_mark = Some(if text.contains(',') { '.' } else { ',' });
    typed::money(text, usual, locale)
        .or_else(|_| typed::money(text, usual, Locale { decimal_mark, ..locale }))
}

/// Without regard to case, accents, spaces or punctuation, unless punctuation is all there is.
fn contains(text: &str, wanted: &str) -> bool {
    // An umlaut is typed as `u` or as `ue`.
    let bare = |text: &str| {
        comparable_words(text).concat().replace("ae", "a").replace("oe", "o").replace("ue", "u")
    };
    match bare(wanted).as_str() {
        "" => text.contains(wanted),
        wanted => bare(text).contains(wanted) || comparable_words(text).concat().contains(wanted),
    }
}

fn statuses_named(name: &str) -> Result<Vec<&'static str>, Mistyped> {
    let name = comparable_words(name).join("_");
    let name = match name.as_str() {
        "open" => return Ok(OPEN_STATUSES.into()),
        "all" | "any" => return Ok(STATUSES.into()),
        "void" => "voided",
        "duplicate" => "same_bill",
        name => name,
    };
    let status = STATUSES.into_iter().find(|status| *status == name);
    status.map(|status| vec![status]).ok_or_else(|| {
        Mistyped(format!("That is not a status. Use open, all or one of {}.", STATUSES.join(", ")))
    })
}

fn is_range(word: &str) -> bool {
    let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());
    word.starts_with(['<', '>']) && has_digit(word)
        || word.split_once("..").is_some_and(|(low, high)| has_digit(low) && has_digit(high))
}

/// `2026-03`, `03/2026` or an English month. `3` may be an amount, and `Mars` a vendor.
fn month_of_word(word: &str, today: Date) -> Option<Month> {
    let month = typed::month(word, today).ok()?;
    let (name, word) = (month.name().to_lowercase(), word.to_lowercase());
    let is_numeric = word.contains(['-', '/']) && word.contains(&month.year().to_string());
    (is_numeric || name.starts_with(&word)).then_some(month)
}

/// `März 2026` or `last month`.
fn month_of_pair(first: &str, second: &str, today: Date) -> Option<Month> {
    let is_pair = first.chars().all(char::is_alphabetic)
        && (second.eq_ignore_ascii_case("month") || second.len() == 4);
    typed::month(&format!("{first} {second}"), today).ok().filter(|_| is_pair)
}

#[derive(Default)]
struct Word {
    text: String,
    is_quoted: bool,
}

/// Splits at spaces outside quotes. Phones and Slack make the quotes curly.
fn words(query: &str) -> Vec<Word> {
    let (mut words, mut word, mut is_inside) = (Vec::new(), Word::default(), false);
    for c in query.chars() {
        match c {
            '"' | '“' | '”' | '„' => (is_inside, word.is_quoted) = (!is_inside, true),
            c if c.is_whitespace() && !is_inside => words.push(std::mem::take(&mut word)),
            c => word.text.push(c),
        }
    }
    words.into_iter().chain([word]).filter(|word| !word.text.trim().is_empty()).collect()
}

impl fmt::Display for AmountRange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Bound::{Excluded, Included, Unbounded};
        match (self.0, self.1) {
            (Included(low), Included(high)) if low == high => write!(formatter, "{low}"),
            (Included(low), Included(high)) => write!(formatter, "{low} to {high}"),
            (Included(low), _) => write!(formatter, "{low} or more"),
            (Excluded(low), _) => write!(formatter, "over {low}"),
            (Unbounded, Included(high)) => write!(formatter, "{high} or less"),
            (Unbounded, Excluded(high)) => write!(formatter, "under {high}"),
            (Unbounded, Unbounded) => write!(formatter, "any"),
        }
    }
}

/// Says how a search was understood: `“acme”, amount over 500, March 2026`.
impl fmt::Display for Filter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |text: &String| format!("“{}”", clip(text, 60));
        let named = |name: &str, value: Option<String>| value.map(|it| format!("{name} {it}"));
        let conditions = [
            named("vendor", self.vendor.as_ref().map(quoted)),
            named("number", self.number.as_ref().map(quoted)),
            named("category", self.category.as_ref().map(quoted)),
            named("amount", self.amount.as_ref().map(ToString::to_string)),
            named("in", self.currency.map(String::from)),
            named("status", Some(self.statuses.join(" or ")).filter(|any| !any.is_empty())),
            self.month.map(Month::name),
        ];
        let terms = self.terms.iter().map(|term| quoted(&term.text));
        let all: Vec<_> = terms.chain(conditions.into_iter().flatten()).collect();
        formatter.write_str(&if all.is_empty() { "an empty search".into() } else { all.join(", ") })
    }
}
