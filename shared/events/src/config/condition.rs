//! Conditions on an event's data, such as `data.total >= 1000`.
//!
//! They are not template expressions: amounts arrive as decimal strings, and a template engine
//! orders every string above every number.

use std::cmp::Ordering;

use rust_decimal::Decimal;
use serde_json::Value;

/// Longer spellings come first, so that `>=` is not read as `>`.
const OPERATORS: [(&str, Operator); 8] = [
    ("==", Operator::Equal),
    ("!=", Operator::Unequal),
    (">=", Operator::Ordered(Ordering::Greater, true)),
    ("<=", Operator::Ordered(Ordering::Less, true)),
    (">", Operator::Ordered(Ordering::Greater, false)),
    ("<", Operator::Ordered(Ordering::Less, false)),
    ("in ", Operator::In),
    ("contains ", Operator::Contains),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Operator {
    Equal,
    Unequal,
    /// With whether equality also counts.
    Ordered(Ordering, bool),
    In,
    Contains,
}

#[derive(Debug)]
pub struct Condition {
    path: Vec<String>,
    operator: Operator,
    operand: Value,
}

impl Condition {
    pub fn parse(text: &str) -> Result<Self, String> {
        let wrong = |why: &str| format!("In the condition `{text}`: {why}");
        let text = text.trim();
        let (path, rest) =
            text.split_at(text.find([' ', '=', '!', '<', '>']).unwrap_or(text.len()));
        let mut path = path.split('.').map(str::to_owned);
        let is_data = path.next().is_some_and(|root| root == "data");
        let path: Vec<_> = path.collect();
        if !is_data || path.iter().any(|field| field.is_empty() || field.contains(['[', '|'])) {
            return Err(wrong("start with a field, such as `data.total` or `data.lines.0.sku`."));
        }
        let (operator, operand) = OPERATORS
            .iter()
            .find_map(|(sign, operator)| Some((*operator, rest.trim_start().strip_prefix(sign)?)))
            .ok_or_else(|| wrong("use one of ==, !=, >, >=, <, <=, in, contains."))?;
        let operand: Value = serde_json::from_str(operand)
            .or_else(|_| serde_json::from_str(&operand.replace('\'', "\"")))
            .map_err(|_| {
                wrong(
                    "compare with one number, quoted text, true, false, null or [list]. \
                     To require several things, list several conditions.",
                )
            })?;
        match (operator, &operand) {
            (Operator::In, Value::Array(_)) => {}
            (Operator::In, _) => return Err(wrong("`in` takes a list, such as ['EUR', 'USD'].")),
            (Operator::Ordered(..), Value::String(text)) if decimal(text).is_some() => {
                return Err(wrong("write the number without quotes."));
            }
            (Operator::Ordered(..), other) if !other.is_number() && !other.is_string() => {
                return Err(wrong("only numbers and text can be ordered."));
            }
            _ => {}
        }
        Ok(Self { path, operator, operand })
    }

    /// A missing field is null. Values that cannot be ordered fail every ordering.
    pub fn holds(&self, data: &Value) -> bool {
        let found = self.path.iter().try_fold(data, |value, field| match value {
            Value::Array(items) => items.get(field.parse::<usize>().ok()?),
            other => other.get(field),
        });
        let (found, operand) = (found.unwrap_or(&Value::Null), &self.operand);
        match self.operator {
            Operator::Equal => equal(found, operand),
            Operator::Unequal => !equal(found, operand),
            Operator::Ordered(wanted, or_equal) => {
                compare(found, operand).is_some_and(|it| it == wanted || or_equal && it.is_eq())
            }
            Operator::In => operand.as_array().is_some_and(|it| it.iter().any(|x| equal(found, x))),
            Operator::Contains => match (found, operand) {
                (Value::Array(items), _) => items.iter().any(|item| equal(item, operand)),
                (Value::String(text), Value::String(part)) => text.contains(part.as_str()),
                _ => false,
            },
        }
    }
}

fn equal(found: &Value, operand: &Value) -> bool {
    compare(found, operand).map_or(found == operand, Ordering::is_eq)
}

/// The operand decides: a number compares as a decimal, and text as text.
fn compare(found: &Value, operand: &Value) -> Option<Ordering> {
    let number = |value: &Value| match value {
        Value::Number(number) => decimal(&number.to_string()),
        Value::String(text) => decimal(text),
        _ => None,
    };
    match operand {
        Value::Number(_) => match (number(found), number(operand)) {
            (Some(found), Some(operand)) => Some(found.cmp(&operand)),
            _ => found.as_f64()?.partial_cmp(&operand.as_f64()?),
        },
        Value::String(text) => Some(found.as_str()?.cmp(text)),
        _ => None,
    }
}

fn decimal(text: &str) -> Option<Decimal> {
    Decimal::from_str_exact(text.trim()).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn conditions_read_as_a_person_means_them() {
        let data = json!({
            "total": "119.00", "count": 3, "huge": 1e300, "currency": "EUR", "number": "0042",
            "date": "2026-03-04", "paid": false, "tags": ["gas"], "lines": [{"sku": "a"}],
        });
        for (text, expected) in [
            ("data.total > 1000", false),
            ("data.total>=119", true),
            ("data.total == 119.0", true),
            ("data.count < 3", false),
            ("data.huge > 5", true),
            ("data.number == '42'", false),
            ("data.currency in ['EUR', 'USD']", true),
            ("data.currency != \"EUR\"", false),
            ("data.currency > 5", false),
            ("data.date >= '2026-01-01'", true),
            ("data.paid == false", true),
            ("data.tags contains 'gas'", true),
            ("data.currency contains 'EU'", true),
            ("data.lines.0.sku == 'a'", true),
            ("data.absent < 5", false),
            ("data.absent.deeper == null", true),
        ] {
            assert_eq!(Condition::parse(text).unwrap().holds(&data), expected, "{text}");
        }
    }

    #[test]
    fn a_condition_that_could_be_misread_is_refused() {
        for text in [
            "total > 5",
            "data.total = 5",
            "data.total > 1,000",
            "data.total > '1000'",
            "data.currency == EUR",
            "data.lines[0] == 1",
            "data.a == 1 and data.b == 2",
            "data.a in 'EUR'",
        ] {
            assert!(Condition::parse(text).is_err(), "{text}");
        }
    }
}
