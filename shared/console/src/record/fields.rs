//! A bill's fields, each with its doubts and its rival values.

use docket_core::bill::{Field, Kind};
use docket_core::correction::{CORRECTABLE, FieldErrors, TypedCorrection};
use docket_core::decision::Verb;
use docket_core::money::in_minor_units;
use docket_core::reading::{Doubt, DoubtKind, Permille, Reading};
use docket_core::record::Record;
use maud::{Markup, html};

use crate::form::FormValues;
use crate::parts::capitalised;

const RIVAL_CHANCE_MIN: Permille = 10;

pub const MAIN: [(Field, &str); 10] = [
    (Field::Vendor, "Vendor"),
    (Field::Date, "Date"),
    (Field::Number, "Number"),
    (Field::Total, "Total"),
    (Field::Currency, "Currency"),
    (Field::Tax, "Tax"),
    (Field::DueDate, "Due"),
    (Field::Category, "Category"),
    (Field::Kind, "Kind"),
    (Field::Iban, "IBAN"),
];
const MORE: [(Field, &str); 6] = [
    (Field::TaxByRate, "Tax rates"),
    (Field::Treatment, "Tax treatment"),
    (Field::HomeTotal, "Total in the home currency"),
    (Field::Project, "Project"),
    (Field::Payer, "Paid personally by"),
    (Field::Memo, "Memo"),
];

/// What a person typed into a form that was refused.
#[derive(Default)]
pub struct RefusedForm {
    pub typed: TypedCorrection,
    pub reason: String,
    pub errors: FieldErrors,
    pub refusal: Option<String>,
}

impl RefusedForm {
    /// Holds only the fields that differ from what the form showed.
    pub fn of(form: &FormValues) -> Self {
        let edit = |field: Field| {
            let text = *form.all(&field.name()).first()?;
            (text != form.text(&format!("shown_{}", field.name()))).then(|| (field, text.into()))
        };
        let texts = CORRECTABLE.into_iter().filter_map(edit).collect();
        let confirmed = form.all("confirm").into_iter().filter_map(Field::named).collect();
        let reason = form.text("reason").to_owned();
        Self { typed: TypedCorrection { texts, confirmed }, reason, ..Self::default() }
    }
}

/// The field at which a doubt is shown.
pub fn of(doubt: &Doubt) -> Option<Field> {
    match doubt.field? {
        Field::Subtotal | Field::Tip => Some(Field::Total),
        field => Some(field).filter(|field| CORRECTABLE.contains(field)),
    }
}

pub fn first_to_check(record: &Record, draft: &RefusedForm) -> Option<Field> {
    let in_order = || MAIN.into_iter().chain(MORE).map(|(field, _)| field);
    let missing = record.bill.missing_essentials();
    let is_doubted = |field: &Field| {
        record.status.doubts().iter().any(|doubt| of(doubt) == Some(*field))
            || record.allows(Verb::Correct) && missing.contains(&field.name().as_str())
    };
    in_order()
        .find(|field| draft.errors.contains_key(field))
        .or_else(|| in_order().find(is_doubted))
}

pub fn all(record: &Record, reading: &Reading, draft: &RefusedForm) -> Markup {
    let has_news = |(field, _): &(Field, &str)| {
        draft.typed.texts.contains_key(field)
            || draft.errors.contains_key(field)
            || record.status.doubted_fields().contains(field)
            || *field != Field::TaxByRate && record.text_of(*field).is_some()
    };
    let group = |fields: &[(Field, &str)]| {
        html! {
            div.fields {
                @for (field, label) in fields { (one(record, reading, draft, *field, label)) }
            }
        }
    };
    html! {
        (group(&MAIN))
        details.more open[MORE.iter().any(has_news)] {
            summary { "Tax rates, project and memo" }
            (group(&MORE))
        }
    }
}

fn one(
    record: &Record,
    reading: &Reading,
    draft: &RefusedForm,
    field: Field,
    label: &str,
) -> Markup {
    let (name, shown) = (field.name(), record.text_of(field).unwrap_or_default());
    let value = draft.typed.texts.get(&field).unwrap_or(&shown);
    let doubts = Vec::from_iter(record.status.doubts().iter().filter(|it| of(it) == Some(field)));
    let (error, is_locked) = (draft.errors.get(&field), !record.allows(Verb::Correct));
    let rivals = rivals(record, reading, field, &doubts);
    let has_rivals = !is_locked && rivals.iter().any(|rival| *rival != shown);
    let is_confirmed = draft.typed.confirmed.contains(&field);
    // An approval confirms every doubted field, so a box is needed only where there can be none.
    let can_confirm = matches!(field, Field::Tax | Field::Category) && error.is_some()
        || !(doubts.is_empty() || shown.is_empty() || is_locked || record.allows(Verb::Approve));
    let is_wide = !doubts.is_empty()
        || error.is_some()
        || matches!(field, Field::Vendor | Field::Iban | Field::Memo);
    let (id, notes) = (format!("field-{name}"), format!("notes-{name}"));
    let has_focus = first_to_check(record, draft) == Some(field);
    html! {
        div.field.across[is_wide].doubted[!doubts.is_empty()] {
            label for=(id) { (label) }
            input type="hidden" name={ "shown_" (name) } value=(shown) disabled[is_locked];
            @if field == Field::Kind {
                select id=(id) name=(name) disabled[is_locked] autofocus[has_focus]
                    aria-describedby=(notes) { (kinds(&shown, value)) }
            } @else {
                input id=(id) name=(name) value=(value) disabled[is_locked] autofocus[has_focus]
                    placeholder=[example(field).filter(|_| !is_locked)] spellcheck="false"
                    list=[(field == Field::Category).then_some("categories")]
                    data-key=[(field == Field::Vendor).then_some("e")]
                    aria-invalid=[error.map(|_| "true")] aria-describedby=(notes);
            }
            div.notes id=(notes) {
                @if let Some(error) = error { p.error { (error) } }
                @for doubt in doubts { p.doubt { (doubt.text) } }
                @if can_confirm || is_confirmed {
                    label.row {
                        input type="checkbox" name="confirm" value=(name) checked[is_confirmed];
                        "It is right as it stands"
                    }
                }
                @if has_rivals {
                    div.rivals {
                        @for rival in rivals {
                            button type="button" tabindex="-1" data-rival=(rival) { (rival) }
                        }
                        kbd { "↓" }
                    }
                }
            }
        }
    }
}

/// Unless the field is in doubt, the reader's long shots would only be noise.
fn rivals(record: &Record, reading: &Reading, field: Field, doubts: &[&Doubt]) -> Vec<String> {
    let candidates = reading.candidates.get(&field).into_iter().flatten();
    let likely = candidates.filter(|it| !doubts.is_empty() || it.chance >= RIVAL_CHANCE_MIN);
    let mut rivals = Vec::from_iter(likely.map(|it| it.value.clone()).filter(|it| !it.is_empty()));
    let taxed = record.valuation.shares.iter().filter(|share| share.percent.is_some());
    let (bill, taxed) = (&record.bill, taxed.map(|share| share.net).reduce(|a, b| a + b));
    if field == Field::Total
        && doubts.iter().any(|doubt| doubt.kind == DoubtKind::Arithmetic)
        && let Some((net, tax)) = bill.subtotal.or(taxed).zip(bill.tax)
    {
        let sum = net.saturating_add(tax).saturating_add(bill.tip.unwrap_or_default());
        let sum = in_minor_units(sum, bill.currency).to_string();
        if !rivals.contains(&sum) {
            rivals.insert(rivals.len().min(1), sum);
        }
    }
    rivals
}

fn kinds(shown: &str, chosen: &str) -> Markup {
    let all = [Kind::Invoice, Kind::Receipt, Kind::CreditNote, Kind::Other].map(Kind::as_str);
    html! {
        @for kind in all.into_iter().filter(|it| *it != Kind::Other.as_str() || *it == shown) {
            option value=(kind) selected[kind == chosen] { (capitalised(&kind.replace('_', " "))) }
        }
    }
}

fn example(field: Field) -> Option<&'static str> {
    match field {
        Field::Date | Field::DueDate => Some("YYYY-MM-DD"),
        Field::TaxByRate => Some("Such as 20%"),
        Field::Treatment => Some("Such as reclaimable"),
        Field::Payer => Some("A name, or me"),
        _ => None,
    }
}
