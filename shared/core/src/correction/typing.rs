//! Making a correction from what a person typed, in a command, a form or a request.

use std::collections::{BTreeMap, BTreeSet};

use iban::IbanLike as _;
use jiff::civil::Date;

use super::{Correction, FieldErrors, TypedRate};
use crate::bill::{Bill, FIELD_CHARS_MAX, Field, Kind};
use crate::money::{Currency, Money};
use crate::tax;
use crate::text::{fold, one_line};
use crate::typed::{self, Locale, Mistyped};
use crate::upload::MEMO_CHARS_MAX;

const RATES_MAX: usize = 16;

pub const CORRECTABLE: [Field; 16] = [
    Field::Vendor,
    Field::Total,
    Field::Currency,
    Field::Date,
    Field::Kind,
    Field::Number,
    Field::Tax,
    Field::DueDate,
    Field::Category,
    Field::Iban,
    Field::TaxByRate,
    Field::Treatment,
    Field::HomeTotal,
    Field::Payer,
    Field::Project,
    Field::Memo,
];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TypedCorrection {
    /// Blank text clears a field.
    pub texts: BTreeMap<Field, String>,
    pub confirmed: BTreeSet<Field>,
}

impl TypedCorrection {
    pub fn parse(
        &self,
        old: &Bill,
        today: Date,
        locale: Locale,
        home: Option<Currency>,
    ) -> Result<Correction, FieldErrors> {
        let mut fields = FieldParser { texts: &self.texts, errors: FieldErrors::new() };
        for field in self.texts.keys().filter(|field| !CORRECTABLE.contains(field)) {
            fields.errors.insert(*field, "This field cannot be corrected.".into());
        }
        let chosen = fields.needed(Field::Currency, |text| typed::currency(text, locale));
        let total = fields.needed(Field::Total, |text| match chosen {
            Some(_) => Ok((typed::amount(text, chosen, locale)?, None)),
            None => typed::money(text, old.currency, locale),
        });
        let currency = chosen.or(total.and_then(|(_, named)| named));
        let date = fields.needed(Field::Date, |text| typed::date(text, today, locale));
        let (issued, in_force) = (date.or(old.date).unwrap_or(today), currency.or(old.currency));
        let changes = Correction {
            kind: fields.needed(Field::Kind, kind),
            vendor: fields.needed(Field::Vendor, line),
            number: fields.optional(Field::Number, line),
            category: fields.optional(Field::Category, line),
            iban: fields.optional(Field::Iban, iban),
            tax: fields.optional(Field::Tax, |text| typed::amount(text, in_force, locale)),
            due_date: fields
                .optional(Field::DueDate, |text| typed::due_date(text, issued, today, locale)),
            tax_rates: fields
                .optional(Field::TaxByRate, |text| rates(text, in_force, locale))
                .map(Option::unwrap_or_default),
            treatments: fields
                .optional(Field::Treatment, |text| each(text, str::parse))
                .map(Option::unwrap_or_default),
            home_total: fields.optional(Field::HomeTotal, |text| home_total(text, home, locale)),
            payer: fields.optional(Field::Payer, line),
            project: fields.optional(Field::Project, line),
            memo: fields
                .optional(Field::Memo, |text| within(text, MEMO_CHARS_MAX))
                .map(Option::unwrap_or_default),
            total: total.map(|(amount, _)| amount),
            confirmed: self.confirmed.clone(),
            currency,
            date,
        };
        let errors =
            if fields.errors.is_empty() { changes.check(old, today) } else { fields.errors };
        if errors.is_empty() { Ok(changes) } else { Err(errors) }
    }
}

struct FieldParser<'a> {
    texts: &'a BTreeMap<Field, String>,
    errors: FieldErrors,
}

impl FieldParser<'_> {
    /// `None` if the field was not typed or is mistyped, and `Some(None)` if it was cleared.
    fn optional<T>(
        &mut self,
        field: Field,
        parse: impl FnOnce(&str) -> Result<T, Mistyped>,
    ) -> Option<Option<T>> {
        let text = one_line(self.texts.get(&field)?, usize::MAX);
        let parsed = (!text.is_empty()).then(|| parse(&text)).transpose();
        parsed.map_err(|Mistyped(advice)| self.errors.insert(field, advice)).ok()
    }

    fn needed<T>(
        &mut self,
        field: Field,
        parse: impl FnOnce(&str) -> Result<T, Mistyped>,
    ) -> Option<T> {
        let value = self.optional(field, parse)?;
        if value.is_none() {
            self.errors.insert(field, "A bill cannot be filed without this.".into());
        }
        value
    }
}

fn line(text: &str) -> Result<String, Mistyped> {
    within(text, FIELD_CHARS_MAX)
}

fn within(text: &str, chars_max: usize) -> Result<String, Mistyped> {
    match text.chars().nth(chars_max) {
        None => Ok(text.to_owned()),
        Some(_) => Err(Mistyped(format!("That is longer than {chars_max} characters."))),
    }
}

/// Semicolons part the entries, since amounts have commas.
fn each<T>(text: &str, parse: impl Fn(&str) -> Result<T, Mistyped>) -> Result<Vec<T>, Mistyped> {
    if text.split(';').count() > RATES_MAX {
        return Err(Mistyped(format!("A bill can have {RATES_MAX} tax rates at most.")));
    }
    text.split(';').filter(|entry| !entry.trim().is_empty()).map(parse).collect()
}

/// `20%`, or `5%: 15.00; 20%: 22.00`.
fn rates(
    text: &str,
    currency: Option<Currency>,
    locale: Locale,
) -> Result<Vec<TypedRate>, Mistyped> {
    let rates = each(text, |entry| {
        let (rate, tax) =
            entry.split_once([':', '=']).map_or((entry, None), |it| (it.0, Some(it.1)));
        let tax = tax.map(|tax| typed::amount(tax, currency, locale)).transpose()?;
        Ok(TypedRate { percent: tax::percent(rate)?, tax })
    })?;
    if rates.len() > 1 && rates.iter().any(|rate| rate.tax.is_none()) {
        return Err(Mistyped("Give each rate its tax, like 5%: 15.00; 20%: 22.00.".into()));
    }
    Ok(rates)
}

fn home_total(text: &str, home: Option<Currency>, locale: Locale) -> Result<Money, Mistyped> {
    let home = home.ok_or_else(|| Mistyped("Set home-currency first.".into()))?;
    Ok(Money::new(typed::amount(text, Some(home), locale)?.abs(), home))
}

/// A filed account becomes the vendor's known one, so a slip must not get that far.
fn iban(text: &str) -> Result<String, Mistyped> {
    let compact: String = text.chars().filter(char::is_ascii_alphanumeric).collect();
    let checked = compact.to_uppercase().parse::<iban::BaseIban>();
    let advice = "That IBAN fails its check digits. Look for a typing slip.";
    checked.map(|iban| iban.electronic_str().to_owned()).map_err(|_| Mistyped(advice.to_owned()))
}

fn kind(text: &str) -> Result<Kind, Mistyped> {
    match fold(text).as_str() {
        "invoice" | "bill" => Ok(Kind::Invoice),
        "receipt" => Ok(Kind::Receipt),
        "creditnote" | "creditmemo" | "credit" => Ok(Kind::CreditNote),
        _ => Err(Mistyped("Type invoice, receipt or credit note.".into())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_is_understood_however_it_is_joined() {
        for text in ["credit_note", "Credit note", "credit-note"] {
            assert_eq!(kind(text), Ok(Kind::CreditNote));
        }
        assert!(kind("quote").is_err());
    }

    fn parse(texts: &[(Field, &str)]) -> Result<Correction, Vec<Field>> {
        let old = Bill { currency: "USD".parse().ok(), ..Bill::default() };
        let texts = texts.iter().map(|(field, text)| (*field, (*text).to_owned())).collect();
        TypedCorrection { texts, ..TypedCorrection::default() }
            .parse(&old, jiff::civil::date(2026, 4, 1), Locale::default(), None)
            .map_err(|errors| errors.into_keys().collect())
    }

    #[test]
    fn a_total_brings_its_currency_and_blank_text_clears() {
        let (currency, total) = ("EUR".parse().ok(), "1190".parse().ok());
        assert_eq!(
            parse(&[(Field::Total, "1.190,00 €"), (Field::Number, " ")]),
            Ok(Correction { currency, total, number: Some(None), ..Correction::default() })
        );
        let sound = parse(&[(Field::Iban, "de89-3704-0044-0532-0130-00")]).unwrap();
        assert_eq!(sound.iban, Some(Some("DE89370400440532013000".into())));
    }

    #[test]
    fn each_slip_is_refused_under_its_own_field() {
        let slips = [
            (Field::Vendor, ""),
            (Field::Iban, "DE89370400440532013001"),
            (Field::Date, "01/02/2026"),
            (Field::Tip, "1"),
        ];
        assert_eq!(parse(&slips), Err(slips.map(|(field, _)| field).into()));
    }
}
