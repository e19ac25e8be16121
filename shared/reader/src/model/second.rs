//! With no words on the page, an answer must add up and agree with a second one.

use docket_core::bill::{Field, Kind};
use docket_core::names::same_company;
use docket_core::reading::{Doubt, DoubtKind, Reading};
use docket_core::text::fold;

use super::answer::{ModelAnswer, adds_up, failed_sum, tidy};

pub fn check_against_second(reading: &mut Reading, second: Option<&ModelAnswer>) {
    let unconfirmed = |why: &str| {
        Doubt::new(
            DoubtKind::Unconfirmed,
            format!("There is no text to check the model's reading against, and {why}."),
        )
    };
    let second = second.map(|second| tidy(second).bill);
    // No sum bears these out, and a payment may follow them.
    let bill = &mut reading.bill;
    bill.iban.take_if(|iban| second.as_ref().is_none_or(|it| it.iban.as_ref() != Some(iban)));
    bill.due_date.take_if(|due| second.as_ref().is_none_or(|it| it.due_date != Some(*due)));
    let doubt = match (adds_up(reading), second) {
        (Some(false), _) => failed_sum(),
        (None, _) => unconfirmed("no sum that confirms its total"),
        (Some(true), None) => unconfirmed("no second reading"),
        (Some(true), Some(second)) => {
            let first = &reading.bill;
            let is_confirmed = |vendor: &str| {
                second.vendor.as_deref().is_some_and(|other| same_company(vendor, other))
            };
            let numbers = first.number.as_deref().zip(second.number.as_deref());
            let agreement = [
                (Field::Kind, second.kind != Kind::Other),
                (Field::Total, first.total == second.total),
                (Field::Tax, first.tax.unwrap_or_default() == second.tax.unwrap_or_default()),
                (Field::Date, first.date == second.date),
                (Field::Currency, first.currency == second.currency),
                (Field::Number, numbers.is_none_or(|(a, b)| fold(a) == fold(b))),
                (Field::Vendor, first.vendor.as_deref().is_none_or(is_confirmed)),
            ];
            let disputed = agreement.into_iter().filter(|(_, agrees)| !agrees);
            reading.doubts.extend(disputed.map(|(field, _)| {
                let name = format!("{field:?}").to_lowercase();
                let text = format!("Two readings by the model disagree on the {name}.");
                Doubt::new(DoubtKind::Contradicted, text).about(field)
            }));
            return;
        }
    };
    reading.doubts.push(doubt);
}
