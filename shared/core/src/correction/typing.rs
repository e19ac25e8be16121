//! Making a correction from what a person typed, in a command, a form or a request.

use std::collections::{BTreeMap, BTreeSet};

use iban::IbanLike as _;
use jiff::civil::Date;

use super::{Correction, FieldErrors};
use crate::bill::{Bill, FIELD_CHARS_MAX, Field};
use crate::text::one_line;
use crate::typed::{self, Locale, Mistyped};

pub const CORRECTABLE: [Field; 10] = [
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
    ) -> Result<Correction, FieldErrors> {
        let mut fields = Parser { texts: &self.texts, errors: FieldErrors::new() };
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
            kind: fields.needed(Field::Kind, typed::kind),
            vendor: fields.needed(Field::Vendor, line),
            number: fields.optional(Field::Number, line),
            category: fields.optional(Field::Category, line),
            iban: fields.optional(Field::Iban, iban),
            tax: fields.optional(Field::Tax, |text| typed::amount(text, in_force, locale)),
            due_date: fields
                .optional(Field::DueDate, |text| typed::due_date(text, issued, today, locale)),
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

struct Parser<'a> {
    texts: &'a BTreeMap<Field, String>,
    errors: FieldErrors,
}

impl Parser<'_> {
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
    match text.chars().nth(FIELD_CHARS_MAX) {
        None => Ok(text.to_owned()),
        Some(_) => Err(Mistyped(format!("That is longer than {FIELD_CHARS_MAX} characters."))),
    }
}

/// A filed account becomes the vendor's known one, so a slip must not get that far.
fn iban(text: &str) -> Result<String, Mistyped> {
    let compact: String = text.chars().filter(char::is_ascii_alphanumeric).collect();
    let checked = compact.to_uppercase().parse::<iban::BaseIban>();
    let advice = "That IBAN fails its check digits. Look for a typing slip.";
    checked.map(|iban| iban.electronic_str().to_owned()).map_err(|_| Mistyped(advice.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(texts: &[(Field, &str)]) -> Result<Correction, Vec<Field>> {
        let old = Bill { currency: "USD".parse().ok(), ..Bill::default() };
        let texts = texts.iter().map(|(field, text)| (*field, (*text).to_owned())).collect();
        TypedCorrection { texts, ..TypedCorrection::default() }
            .parse(&old, jiff::civil::date(2026, 4, 1), Locale::default())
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
