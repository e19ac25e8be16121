//! The Edit form: its layout, and reading what was typed into it.

use docket_core::bill::{FIELD_CHARS_MAX, Field, Kind};
use docket_core::correction::{CORRECTABLE, TypedCorrection};
use docket_core::upload::MEMO_CHARS_MAX;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::JsonFields;
use crate::blocks::plain_text;
use crate::control::FormContents;
use crate::reply::kind_name;
use crate::task::Surface;

pub(crate) const CALLBACK: &str = "edit";
const INPUT: &str = "value";

const CONFIRM: &str = "confirm";

/// A submission names no message, so the form carries this with it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Form {
    #[serde(rename = "draft")]
    pub shown: FormContents,
    pub place: Surface,
}

/// The label, an example, and whether a bill needs it.
fn wording(field: Field) -> (&'static str, Option<&'static str>, bool) {
    match field {
        Field::Vendor => ("Vendor", None, true),
        Field::Total => ("Total, with tax", Some("1,234.50 or 1.234,50"), true),
        Field::Currency => ("Currency", Some("EUR"), true),
        Field::Date => ("Date", Some("2026-03-04 or 4 March"), true),
        Field::Kind => ("Kind", None, true),
        Field::Number => ("Number", None, false),
        Field::Tax => ("Tax", None, false),
        Field::DueDate => ("Due date", None, false),
        Field::Category => ("Category", None, false),
        Field::TaxByRate => ("Tax rate", Some("20%, or 5%: 15.00; 20%: 22.00"), false),
        Field::Treatment => {
            ("Tax treatment, for reviewers", Some("reclaimable, or reverse charge"), false)
        }
        Field::Payer => ("Paid with their own money by", Some("me, or a name"), false),
        Field::Project => ("Project", None, false),
        Field::Memo => ("Memo", None, false),
        _ => ("IBAN", None, false),
    }
}

impl Form {
    /// A home amount needs the books' home currency, which the ingress does not read.
    fn fields(&self) -> impl Iterator<Item = Field> {
        CORRECTABLE
            .into_iter()
            .filter(|it| *it != Field::HomeTotal && !self.shown.omitted.contains(it))
    }

    pub fn view(&self) -> Value {
        let bill = &self.shown.bill;
        let block = |field| match field {
            Field::Kind => kind_block(bill.kind),
            _ => text_block(field, bill.text_of(field)),
        };
        let blocks: Vec<_> = self.fields().map(block).chain(self.confirm_block()).collect();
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

    /// A doubted field that is left as it is stays doubted, unless it is ticked here. So does the
    /// tax beside a new total.
    fn confirm_block(&self) -> Option<Value> {
        let offered = self.fields().filter(|field| {
            (self.shown.doubted.contains(field) || *field == Field::Tax)
                && self.shown.bill.text_of(*field).is_some()
        });
        let option = |field| json!({ "text": plain_text(wording(field).0, 75), "value": field });
        let options: Vec<_> = offered.map(option).collect();
        let element = json!({ "type": "checkboxes", "action_id": INPUT, "options": options });
        (!options.is_empty())
            .then(|| input_block(CONFIRM, "I checked these, and they are right", false, element))
    }

    /// What the person changed or ticked. `values` is the view's `state.values`. An untouched
    /// field is never read again: in some locales "1.500" would come back as another number.
    pub fn typed(&self, values: &Value) -> TypedCorrection {
        let change = |field: Field| {
            // A form that an older version opened lacks some fields.
            let input = &values.get(field.name())?[INPUT];
            let text = input.text("value").or(input["selected_option"].text("value"));
            let (text, shown) = (text.unwrap_or_default().trim(), self.shown.bill.text_of(field));
            let is_lacking = text.is_empty() && wording(field).2;
            (is_lacking || text != shown.unwrap_or_default()).then(|| (field, text.to_owned()))
        };
        let ticked = values[CONFIRM][INPUT].list("selected_options").iter();
        TypedCorrection {
            texts: self.fields().filter_map(change).collect(),
            confirmed: ticked.filter_map(|option| Field::named(option.text("value")?)).collect(),
        }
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
fn text_block(field: Field, initial: Option<String>) -> Value {
    let (label, example, is_required) = wording(field);
    let chars_max = if field == Field::Memo { MEMO_CHARS_MAX } else { FIELD_CHARS_MAX };
    let mut element =
        json!({ "type": "plain_text_input", "action_id": INPUT, "max_length": chars_max });
    if let Some(initial) = initial.filter(|initial| !initial.is_empty()) {
        element["initial_value"] = initial.into();
    }
    if let Some(example) = example {
        element["placeholder"] = plain_text(example, 150);
    }
    input_block(&field.name(), label, is_required, element)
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
