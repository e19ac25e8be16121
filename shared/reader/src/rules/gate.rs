//! Decides from the chances whether a document is filed, reviewed or ignored.

use docket_core::bill::Field;
use docket_core::reading::{Doubt, DoubtKind, Reading};

use super::kind::{self, Nature};
use super::rank::{Features, Topic, Weights};
use super::{Rankings, Survey, total};
use crate::validate::spell;

/// A bill is filed unaided from this confidence. docs/accuracy.md plots what it trades.
const FILE_FROM: f32 = 0.8;
/// A wrong sum or day costs more than a wrong name, so the values must reach this by themselves.
const VALUES_FROM: f32 = 0.95;
/// Ignoring a bill loses it, so that takes more.
const IGNORE_FROM: f32 = 0.9;

/// Why the document is no bill, if that is beyond doubt.
pub fn dismissal(survey: &Survey<'_>, rankings: &Rankings) -> Option<String> {
    let is_bill = rankings.nature.chance_of(|nature| *nature != Nature::NotABill);
    if rankings.nature.best() == Some(&Nature::NotABill) && 1.0 - is_bill >= IGNORE_FROM {
        return Some(format!("This is {}, not a bill.", kind::other_description(survey)));
    }
    let text = "Nothing in it looks like a bill: it has no total and no invoice number.";
    kind::is_prose(survey).then(|| text.to_owned())
}

fn chances(rankings: &Rankings) -> [(Field, f32); 5] {
    let nature = if rankings.is_credit() { Nature::Credit } else { Nature::Cost };
    [
        (Field::Kind, rankings.nature.chance_of(|it| *it == nature)),
        (Field::Total, rankings.total.chance()),
        (Field::Date, rankings.date.chance()),
        (Field::Currency, rankings.currency.chance()),
        (Field::Vendor, rankings.vendor.chance()),
    ]
}

/// The product of the fields' chances, which training corrects on documents that they were not
/// learned from.
pub fn features(rankings: &Rankings) -> Features {
    let product: f32 = chances(rankings).iter().map(|(_, chance)| chance).product();
    let product = product.clamp(0.0001, 0.9999);
    let odds = (product / (1.0 - product)).ln();
    let mut features = Features { prior: odds, ..Features::new() };
    features.favour("underconfident", odds / 4.0);
    features.oppose("overconfident", odds / 4.0);
    features
}

pub fn confidence(survey: &Survey<'_>, rankings: &Rankings, weights: &Weights) -> f32 {
    weights.chances(Topic::Gate, survey.paper, [&features(rankings)])[0]
}

/// Doubts the weakest fields, until the rest would pass if a person confirmed those.
pub fn add_doubts(
    reading: &mut Reading,
    survey: &Survey<'_>,
    rankings: &Rankings,
    confidence: f32,
) {
    let mut fields = chances(rankings).to_vec();
    let mut weak = Vec::new();
    if confidence < FILE_FROM {
        weak = weakest(&fields, FILE_FROM);
        weak.extend(weakest(&fields, 1.0).first());
    }
    // Among the values, the kind counts only for its sign.
    let is_bill = rankings.nature.chance_of(|nature| *nature != Nature::NotABill);
    if let Some((_, chance)) = fields.iter_mut().find(|(field, _)| *field == Field::Kind) {
        *chance /= is_bill.max(f32::MIN_POSITIVE);
    }
    fields.retain(|(field, _)| *field != Field::Vendor && !weak.contains(field));
    weak.extend(weakest(&fields, VALUES_FROM));
    for field in weak {
        if !reading.doubts.iter().any(|doubt| doubt.field == Some(field)) {
            reading.doubts.extend(doubt(field, survey, rankings).map(|doubt| doubt.about(field)));
        }
    }
}

/// The fewest fields without which the chances multiply to `least`.
fn weakest(fields: &[(Field, f32)], least: f32) -> Vec<Field> {
    let mut fields = fields.to_vec();
    fields.sort_by(|a, b| a.1.total_cmp(&b.1));
    let falls_short = |from: &usize| fields[*from..].iter().map(|it| it.1).product::<f32>() < least;
    (0..fields.len()).take_while(falls_short).map(|at| fields[at].0).collect()
}

/// `None` for a field with no value, which the general checks report.
fn doubt(field: Field, survey: &Survey<'_>, rankings: &Rankings) -> Option<Doubt> {
    let either = |text: String| Doubt::new(DoubtKind::Ambiguous, text);
    let unsure = |text: String| Doubt::new(DoubtKind::Unconfirmed, text);
    let Rankings { nature, vendor, date, currency, total, .. } = rankings;
    Some(match field {
        Field::Total => {
            let best = total.best()?;
            let value = best.value();
            match (total::failed_sum(best, &survey.sums), total.rival()) {
                _ if best.sightings.is_empty() => unsure(format!(
                    "The other amounts make {value}, but no such total could be read."
                )),
                (Some(text), _) => Doubt::new(DoubtKind::Arithmetic, text),
                (_, Some(rival)) => {
                    either(format!("The total could be {value} or {}.", rival.value()))
                }
                _ => unsure(format!("The total looks like {value}, but too little confirms it.")),
            }
        }
        Field::Date => {
            let best = *date.best()?;
            let Some(&rival) = date.rival() else {
                return Some(unsure(format!(
                    "The date looks like {}, but too little confirms it.",
                    spell(best)
                )));
            };
            let both = survey.dates.iter().find(|it| it.may_mean(best) && it.may_mean(rival));
            let subject = both.map_or("The bill's date".to_owned(), |it| {
                format!("The date {}", it.quote(survey.layout))
            });
            either(format!("{subject} could be {} or {}.", spell(best), spell(rival)))
        }
        Field::Currency => match (currency.best()?, currency.rival()) {
            (best, Some(rival)) => either(format!("The currency could be {best} or {rival}.")),
            (best, None) => {
                unsure(format!("The currency looks like {best}, but too little confirms it."))
            }
        },
        Field::Vendor => {
            match (vendor.best().filter(|_| rankings.own_issuer.is_none())?, vendor.rival()) {
                (best, Some(rival)) => {
                    either(format!("The vendor could be \"{best}\" or \"{rival}\"."))
                }
                (best, None) => {
                    unsure(format!("The vendor looks like \"{best}\", but too little confirms it."))
                }
            }
        }
        _ => match nature
            .0
            .iter()
            .find(|it| it.value != Nature::Cost && it.chance > nature.chance_of_none())
            .map(|it| it.value)
        {
            Some(Nature::NotABill) => may_be_no_bill(survey),
            Some(_) => either(
                "It is not clear whether this is a credit, whose amounts are negative.".to_owned(),
            ),
            None => unsure("Too little on it says that it is an invoice or a receipt.".to_owned()),
        },
    })
}

pub fn may_be_no_bill(survey: &Survey<'_>) -> Doubt {
    let other = kind::other_description(survey);
    let text = format!("This may be {other}, which is not booked, and not a bill.");
    Doubt::new(DoubtKind::Ambiguous, text)
}
