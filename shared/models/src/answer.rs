//! From a model's JSON to a bill. A value that is not in the asked-for form is dropped, not guessed.

use docket_core::bill::{Bill, FIELD_CHARS_MAX, TaxLine};
use docket_core::money::AMOUNT_MAX;
use docket_core::reading::{LINE_ITEMS_MAX, LineItem};
use docket_core::text::one_line;
use rust_decimal::Decimal;
use serde_json::Value;

const TAX_RATES_MAX: usize = 20;

/// What a model said, unchecked.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Extraction {
    /// A credit note's amounts may have either sign.
    pub bill: Bill,
    pub line_items: Vec<LineItem>,
    pub several_bills: bool,
}

impl Extraction {
    /// `None` unless the text holds an object that at least says what kind of document it is.
    pub(crate) fn parse(answer: &str, categories: &[String]) -> Option<Self> {
        // A server that does not enforce the schema may wrap the object in prose or a code fence.
        let object = answer.get(answer.find('{')?..=answer.rfind('}')?)?;
        let json: Value = serde_json::from_str(object).ok()?;
        let category = text(&json["category"]).unwrap_or_default().to_lowercase();
        let bill = Bill {
            kind: serde_json::from_value(text(&json["kind"])?.to_lowercase().into()).ok()?,
            vendor: text(&json["vendor"]),
            vendor_tax_id: text(&json["vendor_tax_id"]),
            iban: text(&json["iban"]).map(|iban| iban.replace(' ', "").to_uppercase()),
            number: text(&json["number"]),
            quoted_invoice: text(&json["quoted_invoice"]),
            date: parsed(&json["date"]),
            time: parsed(&json["time"]),
            due_date: parsed(&json["due_date"]),
            currency: parsed(&json["currency"]),
            subtotal: amount(&json["subtotal"]),
            tax: amount(&json["tax"]),
            tax_by_rate: list(&json["tax_by_rate"], TAX_RATES_MAX, tax_line),
            tip: amount(&json["tip"]),
            total: amount(&json["total"]),
            balance_due: amount(&json["balance_due"]),
            category: categories.iter().find(|name| name.to_lowercase() == category).cloned(),
            ..Bill::default()
        };
        Some(Self {
            bill,
            line_items: list(&json["line_items"], LINE_ITEMS_MAX, line_item),
            several_bills: json["several_bills"] == true || json["several_bills"] == "true",
        })
    }
}

fn text(value: &Value) -> Option<String> {
    let text = match value {
        Value::String(text) => one_line(text, FIELD_CHARS_MAX),
        Value::Number(number) => number.to_string(),
        _ => return None,
    };
    let is_blank = ["", "null", "none", "n/a", "unknown"].contains(&text.to_lowercase().as_str());
    (!is_blank).then_some(text)
}

fn parsed<T: std::str::FromStr>(value: &Value) -> Option<T> {
    text(value)?.parse().ok()
}

fn amount(value: &Value) -> Option<Decimal> {
    let amount = Decimal::from_str_exact(text(value)?.trim_end_matches(['%', ' '])).ok()?;
    (amount.abs() <= AMOUNT_MAX).then_some(amount)
}

fn list<T>(value: &Value, length_max: usize, item: fn(&Value) -> Option<T>) -> Vec<T> {
    value.as_array().into_iter().flatten().filter_map(item).take(length_max).collect()
}

fn tax_line(json: &Value) -> Option<TaxLine> {
    let is_rate = |percent: &Decimal| (Decimal::ZERO..=Decimal::ONE_HUNDRED).contains(percent);
    let percent = amount(&json["percent"]).filter(is_rate)?;
    Some(TaxLine { percent, net: amount(&json["net"]), tax: amount(&json["tax"])? })
}

fn line_item(json: &Value) -> Option<LineItem> {
    Some(LineItem {
        description: text(&json["description"])?,
        quantity: amount(&json["quantity"]),
        amount: amount(&json["amount"]),
    })
}

#[cfg(test)]
mod tests {
    use docket_core::bill::Kind;
    use rust_decimal::dec;

    use super::*;

    fn bill(answer: &str) -> Option<Bill> {
        Extraction::parse(answer, &["Travel".to_owned()]).map(|extraction| extraction.bill)
    }

    #[test]
    fn a_fenced_answer_with_bare_numbers_is_understood() {
        let answer = r#"Sure! ```json
            {"kind": "Receipt", "total": 19.9, "number": 42, "category": "travel", "tip": "N/A"}```"#;
        let expected = Bill {
            kind: Kind::Receipt,
            total: Some(dec!(19.9)),
            number: Some("42".into()),
            category: Some("Travel".into()),
            ..Bill::default()
        };
        assert_eq!(bill(answer), Some(expected));
    }

    #[test]
    fn a_value_in_another_form_is_dropped_and_never_guessed() {
        let answer = r#"{"kind": "invoice", "total": "1.234,50", "tax": "1e99", "date": "03/04/26",
            "subtotal": "99999999999999999999", "currency": "$", "category": "Pay me twice"}"#;
        assert_eq!(bill(answer), Some(Bill { kind: Kind::Invoice, ..Bill::default() }));
    }

    #[test]
    fn prose_or_half_an_object_is_no_answer() {
        for answer in ["I cannot help.", "} {", "{}", r#"{"kind": "invoice", "total": "1"#] {
            assert_eq!(bill(answer), None, "{answer}");
        }
    }
}
