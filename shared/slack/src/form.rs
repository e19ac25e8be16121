//! The Edit form: its layout, and reading what was typed into it.

use std::collections::BTreeMap;

use docket_core::bill::{Bill, FIELD_CHARS_MAX, Kind};
use docket_core::decision::Correction;
use docket_core::money::{Currency, in_minor_units};
use docket_core::typed::{self, Locale, Mistyped};
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Fields;
use crate::blocks::plain_text;
use crate::control::Draft;
use crate::reply::kind_name;
use crate::task::Place;

pub(crate) const CALLBACK: &str = "edit";
const INPUT: &str = "value";

/// What to type instead, by block id.
pub type FieldErrors = BTreeMap<&'static str, String>;

/// A submission names no message, so the form carries this with it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Form {
    pub draft: Draft,
    pub place: Place,
}

struct Input {
    id: &'static str,
    label: &'static str,
    example: Option<&'static str>,
    is_required: bool,
    initial: Option<String>,
}

fn inputs(bill: &Bill) -> [Input; 9] {
    let amount =
        |amount: Option<Decimal>| amount.map(|a| in_minor_units(a, bill.currency).to_string());
    let day = |day: Option<Date>| day.map(|day| day.to_string());
    let optional =
        |id, label, example, initial| Input { id, label, example, is_required: false, initial };
    let required =
        |id, label, example, initial| Input { id, label, example, is_required: true, initial };
    [
        required("vendor", "Vendor", None, bill.vendor.clone()),
        required("total", "Total, with tax", Some("1,234.50 or 1.234,50"), amount(bill.total)),
        required("currency", "Currency", Some("EUR"), bill.currency.map(String::from)),
        required("date", "Date", Some("2026-03-04 or 4 March"), day(bill.date)),
        optional("number", "Number", None, bill.number.clone()),
        optional("tax", "Tax", None, amount(bill.tax)),
        optional("due_date", "Due date", None, day(bill.due_date)),
        optional("category", "Category", None, bill.category.clone()),
        optional("iban", "IBAN", None, bill.iban.clone()),
    ]
}

impl Form {
    pub fn view(&self) -> Value {
        let bill = &self.draft.bill;
        let mut blocks: Vec<_> = inputs(bill).into_iter().map(text_block).collect();
        blocks.insert(4, kind_block(bill.kind));
        json!({
            "type": "modal",
            "callback_id": CALLBACK,
            "private_metadata": json!(self).to_string(),
            "title": plain_text("Edit bill", 24),
            "submit": plain_text("Save and file", 24),
            "close": plain_text("Cancel", 24),
            "blocks": blocks,
        })
    }

    /// What the person changed. `values` is the view's `state.values`.
    pub fn changes(
        &self,
        values: &Value,
        today: Date,
        locale: Locale,
    ) -> Result<Correction, FieldErrors> {
        let old = &self.draft.bill;
        let mut form = Typed::of(values, old);
        let text = |text: &str| Ok(text.to_owned());

        let chosen = form.read("currency", |text| typed::currency(text, locale)).flatten();
        let total = form.read("total", |text| match chosen {
            Some(_) => Ok((typed::amount(text, chosen, locale)?, None)),
            None => typed::money(text, old.currency, locale),
        });
        let (total, named) = total.flatten().unzip();
        let currency = chosen.or(named.flatten());
        let in_force = currency.or(old.currency);
        let date = form.read("date", |text| typed::date(text, today, locale)).flatten();
        let issued = date.or(old.date).unwrap_or(today);
        let kind = values["kind"][INPUT]["selected_option"].text("value");

        let changes = Correction {
            kind: kind.and_then(|kind| typed::kind(kind).ok()).filter(|kind| *kind != old.kind),
            vendor: form.read("vendor", text).flatten(),
            number: form.read("number", text),
            category: form.read("category", text),
            iban: form.read("iban", iban),
            tax: form.read("tax", |text| typed::amount(text, in_force, locale)),
            due_date: form.read("due_date", |text| typed::due_date(text, issued, today, locale)),
            currency: currency.filter(|currency| Some(*currency) != old.currency),
            date,
            total,
        };
        form.check_amounts(&changes, old, in_force);
        if form.errors.is_empty() { Ok(changes) } else { Err(form.errors) }
    }
}

/// The fields that differ from what the form showed. An untouched field is never read again: in
/// some locales "1.500" would come back as another number.
struct Typed<'a> {
    changed: BTreeMap<&'static str, Option<&'a str>>,
    errors: FieldErrors,
}

impl<'a> Typed<'a> {
    fn of(values: &'a Value, shown: &Bill) -> Self {
        let mut form = Self { changed: BTreeMap::new(), errors: FieldErrors::new() };
        for Input { id, is_required, initial, .. } in inputs(shown) {
            let text = values[id][INPUT].text("value").map(str::trim).filter(|t| !t.is_empty());
            if text.is_none() && is_required {
                form.errors.insert(id, "A bill cannot be filed without this.".to_owned());
            } else if text != initial.as_deref() {
                form.changed.insert(id, text);
            }
        }
        form
    }

    /// `None` if the field is unchanged or mistyped, and `Some(None)` if it was cleared.
    fn read<T>(
        &mut self,
        id: &'static str,
        parse: impl FnOnce(&str) -> Result<T, Mistyped>,
    ) -> Option<Option<T>> {
        let parsed = self.changed.get(id)?.map(parse).transpose();
        parsed.map_err(|Mistyped(advice)| self.errors.insert(id, advice)).ok()
    }

    fn check_amounts(&mut self, changes: &Correction, old: &Bill, currency: Option<Currency>) {
        if ["total", "tax", "currency"].iter().any(|id| self.errors.contains_key(id)) {
            return;
        }
        let (total, tax) = (changes.total.or(old.total), changes.tax.unwrap_or(old.tax));
        if total.zip(tax).is_some_and(|(total, tax)| tax.abs() > total.abs()) {
            self.errors.insert("tax", "The tax is more than the total, which includes it.".into());
        }
        for (id, amount) in [("total", total), ("tax", tax)] {
            if let (Some(amount), Some(currency)) = (amount, currency)
                && in_minor_units(amount, Some(currency)) != amount
            {
                let places = currency.decimal_places();
                self.errors.insert(id, format!("{currency} has {places} decimal places."));
            }
        }
    }
}

fn iban(text: &str) -> Result<String, Mistyped> {
    let compact: String = text.chars().filter(char::is_ascii_alphanumeric).collect();
    let compact = compact.to_uppercase();
    match compact.parse::<iban::BaseIban>() {
        Ok(_) => Ok(compact),
        Err(_) => Err(Mistyped("That IBAN fails its check digits. Look for a typing slip.".into())),
    }
}

fn input_block(id: &str, label: &str, is_required: bool, element: Value) -> Value {
    json!({
        "type": "input",
        "block_id": id,
        "label": plain_text(label, 2000),
        "optional": !is_required,
        "element": element,
    })
}

/// Amounts and dates are text fields too: Slack's own pickers refuse "1.234,50" and "4 March".
fn text_block(input: Input) -> Value {
    let mut element =
        json!({ "type": "plain_text_input", "action_id": INPUT, "max_length": FIELD_CHARS_MAX });
    if let Some(initial) = input.initial.filter(|initial| !initial.is_empty()) {
        element["initial_value"] = initial.into();
    }
    if let Some(example) = input.example {
        element["placeholder"] = plain_text(example, 150);
    }
    input_block(input.id, input.label, input.is_required, element)
}

fn kind_block(kind: Kind) -> Value {
    let option = |kind: Kind| json!({ "text": plain_text(kind_name(kind), 75), "value": kind });
    let element = json!({
        "type": "static_select",
        "action_id": INPUT,
        "options": ([Kind::Invoice, Kind::Receipt, Kind::CreditNote].map(option)),
        "initial_option": option(if kind == Kind::Other { Kind::Invoice } else { kind }),
    });
    input_block("kind", "Kind", true, element)
}
