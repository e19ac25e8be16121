//! Making a filter from free words or from flags.

use std::ops::Bound;

use docket_core::money::Currency;
use docket_core::payment::PaymentStatus;
use docket_core::text::comparable_words;
use docket_core::typed::{self, Locale, Mistyped, Month};
use jiff::civil::Date;
use rust_decimal::Decimal;

use super::{AmountRange, Filter, OPEN_STATUSES, SearchTerm};

const QUERY_CHARS_MAX: usize = 500;

/// The names that [`Filter::set`] knows.
pub const FILTER_NAMES: [&str; 12] = [
    "vendor", "number", "amount", "month", "period", "status", "category", "currency", "sender",
    "payer", "project", "payment",
];

/// As `Status::as_str` gives them.
const STATUSES: [&str; 10] = [
    "filed",
    "review",
    "failed",
    "in_progress",
    "ignored",
    "refused",
    "rejected",
    "voided",
    "same_bill",
    "superseded",
];

/// What typed dates and amounts are read by.
#[derive(Debug, Clone, Copy)]
pub struct Customs {
    pub today: Date,
    pub locale: Locale,
    /// The month in which the financial year begins, from 1.
    pub year_start: i8,
}

impl Filter {
    /// Reads `acme march`, `119,00`, `>500 status:review` or `vendor:"May & Co" last month`.
    pub fn parse(query: &str, customs: Customs) -> Result<Self, Mistyped> {
        let Customs { today, locale, .. } = customs;
        if query.chars().nth(QUERY_CHARS_MAX).is_some() {
            return Err(Mistyped(format!(
                "A search can have {QUERY_CHARS_MAX} characters at most."
            )));
        }
        let mut filter = Self::default();
        let mut words = words(query).into_iter().peekable();
        while let Some(QueryWord { text, is_quoted }) = words.next() {
            let named = text.trim_start_matches("--").split_once([':', '=']);
            let named = named.map(|(name, value)| (name.to_lowercase(), value));
            match named.filter(|(name, _)| FILTER_NAMES.contains(&name.as_str())) {
                Some((name, "")) => {
                    let value = words.next().map(|word| word.text).unwrap_or_default();
                    filter.set(&name, &value, customs)?;
                }
                Some((name, value)) => filter.set(&name, value, customs)?,
                None if is_quoted => filter.add_term(text, today, locale),
                None if is_range(&text) => filter.set("amount", &text, customs)?,
                None => {
                    let pair =
                        words.peek().and_then(|next| month_of_pair(&text, &next.text, today));
                    if pair.is_some() {
                        words.next();
                    }
                    match pair.or_else(|| month_of_word(&text, today)) {
                        Some(month) if filter.period.is_some_and(|other| other != month.into()) => {
                            return Err(Mistyped(
                                "Search one month at a time. Put a name like \"May\" in quotes."
                                    .into(),
                            ));
                        }
                        Some(month) => filter.period = Some(month.into()),
                        None => filter.add_term(text, today, locale),
                    }
                }
            }
        }
        Ok(filter)
    }

    /// Sets one of [`FILTER_NAMES`] from the value of a flag, or from what follows `name:`.
    pub fn set(&mut self, name: &str, value: &str, customs: Customs) -> Result<(), Mistyped> {
        let Customs { today, locale, year_start } = customs;
        let value = value.trim();
        if value.is_empty() {
            return Err(Mistyped(format!("Say which {name} to look for.")));
        }
        match name {
            "vendor" => self.vendor = Some(value.into()),
            "number" => self.number = Some(value.into()),
            "category" => self.category = Some(value.into()),
            "sender" => self.sender = Some(value.into()),
            "payer" => self.payer = Some(value.into()),
            "project" => self.project = Some(value.into()),
            "payment" => self.payment = Some(payment_named(value)?),
            "month" => self.period = Some(typed::month(value, today)?.into()),
            "period" => self.period = Some(typed::period(value, today, locale, year_start)?),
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
        let word = <[String; 1]>::try_from(comparable_words(&text)).ok().map(|[word]| word);
        self.terms.push(SearchTerm { text, word, money, date });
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

fn payment_named(name: &str) -> Result<PaymentStatus, Mistyped> {
    let all = [PaymentStatus::Unpaid, PaymentStatus::PartPaid, PaymentStatus::Paid];
    let found = all.into_iter().find(|it| comparable_words(it.name()) == comparable_words(name));
    found.ok_or_else(|| Mistyped("Use unpaid, part-paid or paid.".into()))
}

fn statuses_named(name: &str) -> Result<Vec<&'static str>, Mistyped> {
    let name = comparable_words(name).join("_");
    let name = match name.as_str() {
        "open" => return Ok(OPEN_STATUSES.into()),
        "all" | "any" => return Ok(STATUSES.into()),
        "void" => "voided",
        "working" => "in_progress",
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
struct QueryWord {
    text: String,
    is_quoted: bool,
}

/// Splits at spaces outside quotes. Phones and Slack make the quotes curly.
fn words(query: &str) -> Vec<QueryWord> {
    let (mut words, mut word, mut is_inside) = (Vec::new(), QueryWord::default(), false);
    for c in query.chars() {
        match c {
            '"' | '“' | '”' | '„' => (is_inside, word.is_quoted) = (!is_inside, true),
            c if c.is_whitespace() && !is_inside => words.push(std::mem::take(&mut word)),
            c => word.text.push(c),
        }
    }
    words.into_iter().chain([word]).filter(|word| !word.text.trim().is_empty()).collect()
}
