//! Buttons. Each carries all that is needed to act on it, the revision that it showed included.

use docket_core::bill::{Bill, FIELD_CHARS_MAX, Field};
use docket_core::decision::{Action, Subject, Verb};
use docket_core::ids::RecordId;
use docket_core::reading::{DoubtKind, Match, Relation};
use docket_core::record::Record;
use docket_core::text::one_line;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::blocks::plain_text;

const RATES_MAX: usize = 4;
const VALUE_CHARS_MAX: usize = 2000;

/// A button's value. Messages keep theirs for years, so a test pins the encoding.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Control {
    Decide { record: RecordId, revision: u32, action: Action },
    Edit(Box<FormContents>),
    Retry { subject: Subject },
}

/// What the form shows. It travels in the button, so the ingress opens the form with one call and
/// no read, well within the three seconds that Slack allows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FormContents {
    pub record: RecordId,
    pub revision: u32,
    pub bill: Bill,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubted: Vec<Field>,
    /// Fields that the form leaves out, because the button has no room for their text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub omitted: Vec<Field>,
}

impl FormContents {
    /// Only what the form shows or checks, which keeps it under a value's 2,000 characters.
    pub fn of(record: &Record) -> Self {
        let Bill { kind, date, due_date, currency, total, tax, subtotal, tip, .. } = record.bill;
        let short = |text: &Option<String>| text.as_ref().map(|t| one_line(t, FIELD_CHARS_MAX));
        let bill = Bill {
            vendor: short(&record.bill.vendor),
            number: short(&record.bill.number),
            category: short(&record.bill.category),
            iban: short(&record.bill.iban),
            tax_by_rate: record.bill.tax_by_rate.iter().take(RATES_MAX).cloned().collect(),
            treatments: record.bill.treatments.clone(),
            payer: record.bill.payer.clone(),
            project: record.bill.project.clone(),
            memo: record.text_of(Field::Memo),
            ..Bill { kind, date, due_date, currency, total, tax, subtotal, tip, ..Bill::default() }
        };
        let lacks_rates = record.bill.tax_by_rate.len() > RATES_MAX;
        let mut shown = Self {
            record: record.id.clone(),
            revision: record.revision,
            bill,
            doubted: record.status.doubted_fields(),
            omitted: if lacks_rates {
                vec![Field::TaxByRate, Field::Treatment]
            } else {
                Vec::new()
            },
        };
        for field in [Field::Memo, Field::Treatment, Field::Project, Field::Payer] {
            if Control::Edit(Box::new(shown.clone())).fits_a_button() {
                break;
            }
            shown.omitted.push(field);
            match field {
                Field::Memo => shown.bill.memo = None,
                Field::Treatment => shown.bill.treatments.clear(),
                Field::Project => shown.bill.project = None,
                _ => shown.bill.payer = None,
            }
        }
        shown
    }
}

impl Control {
    pub fn fits_a_button(&self) -> bool {
        json!(self).to_string().chars().count() <= VALUE_CHARS_MAX
    }
}

pub fn button(id: &str, label: &str, control: &Control) -> Value {
    let value = json!(control).to_string();
    json!({ "type": "button", "action_id": id, "text": plain_text(label, 75), "value": value })
}

fn styled(mut button: Value, style: &str) -> Value {
    button["style"] = style.into();
    button
}

fn confirmed(mut button: Value, verb: &str, consequence: &str) -> Value {
    button["confirm"] = json!({
        "title": plain_text("Are you sure?", 100),
        "text": plain_text(consequence, 300),
        "confirm": plain_text(verb, 30),
        "deny": plain_text("Cancel", 30),
    });
    button
}

fn decide(record: &Record, id: &str, label: &str, action: Action) -> Value {
    let (record, revision) = (record.id.clone(), record.revision);
    button(id, label, &Control::Decide { record, revision, action })
}

pub fn retry(subject: Subject) -> Value {
    styled(button("retry", "Retry", &Control::Retry { subject }), "primary")
}

/// A button for each action that the record allows, but for those about one near duplicate.
pub fn for_record(record: &Record) -> Vec<Value> {
    let has_match = record.status.matches().next().is_some();
    let button_for = |verb: &Verb| {
        Some(match verb {
            Verb::Approve if has_match => {
                decide(record, "file_anyway", "File anyway", Action::Approve)
            }
            Verb::Approve => {
                styled(decide(record, "approve", "Approve", Action::Approve), "primary")
            }
            Verb::Correct => {
                let edit =
                    button("edit", "Edit", &Control::Edit(Box::new(FormContents::of(record))));
                if record.bill.missing_essentials().is_empty() {
                    edit
                } else {
                    styled(edit, "primary")
                }
            }
            Verb::Reject => styled(decide(record, "reject", "Reject", Action::Reject), "danger"),
            Verb::Void => {
                let consequence = "This takes the bill out of the books. You can reopen it later.";
                confirmed(decide(record, "void", "Void", Action::Void), "Void", consequence)
            }
            Verb::Reopen => decide(record, "reopen", "Reopen", Action::Reopen),
            Verb::Retry => retry(Subject::Record(record.id.clone())),
            // With no pieces named, the worker takes those that the reader found.
            Verb::Split
                if record.status.doubts().iter().any(|it| it.kind == DoubtKind::SeveralBills) =>
            {
                decide(record, "split", "Split", Action::Split { pieces: Vec::new() })
            }
            Verb::SameBill | Verb::Replace | Verb::Split | Verb::Join => return None,
        })
    };
    record.actions.iter().filter_map(button_for).collect()
}

/// What can be done about one near duplicate.
pub fn for_match(record: &Record, matched: &Match) -> Vec<Value> {
    let (of, earlier) = (matched.record.clone(), matched.record.clone());
    let (same, replace) = match matched.relation {
        Relation::Copy => ("Same bill", "Replace the earlier one"),
        Relation::Receipt => ("Same cost", "Book this one instead"),
        Relation::Original => ("Same bill", "Replace the original"),
        Relation::Replacement => ("Keep the replacement", "Book this one instead"),
        Relation::Deposit => ("Same bill", "Book this in place of the deposit"),
        Relation::FinalInvoice => ("Counted in the final invoice", "Book this one instead"),
    };
    let same = styled(decide(record, "same_bill", same, Action::SameBill { of }), "primary");
    let replace = decide(record, "replace", replace, Action::Replace { earlier });
    let replace = if record.allows(Verb::SameBill) { replace } else { styled(replace, "primary") };
    let consequence = "This takes the earlier bill out of the books, and files this one.";
    let buttons =
        [(Verb::SameBill, same), (Verb::Replace, confirmed(replace, "Replace", consequence))];
    buttons.into_iter().filter(|(verb, _)| record.allows(*verb)).map(|(_, it)| it).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buttons_already_in_slack_keep_their_meaning() {
        let read = |value| serde_json::from_str::<Control>(value).unwrap();
        let record = RecordId::new("r1");
        assert_eq!(
            read(r#"{"do":"decide","record":"r1","revision":2,"action":{"verb":"void"}}"#),
            Control::Decide { record: record.clone(), revision: 2, action: Action::Void }
        );
        assert_eq!(
            read(r#"{"do":"retry","subject":{"record":"r1"}}"#),
            Control::Retry { subject: Subject::Record(record.clone()) }
        );
        let bill = Bill { total: "1.50".parse().ok(), ..Bill::default() };
        assert_eq!(
            read(r#"{"do":"edit","record":"r1","revision":0,"bill":{"total":"1.50"}}"#),
            Control::Edit(Box::new(FormContents {
                record,
                revision: 0,
                bill,
                doubted: Vec::new(),
                omitted: Vec::new()
            }))
        );
    }
}
