//! What speaks for and against an amount being the total.

use super::relations::{column_goes_on, is_rounded_later, next_two};
use super::{COIN, LabelStrength, Total, failed_sum, naming};
use crate::layout::Layout;
use crate::layout::lexicon::{AmountLabel, Hint, Term};
use crate::rules::figures::{Caption, Figure};
use crate::rules::rank::Features;
use crate::rules::sums::Sums;

pub fn of(total: &Total, all: &[Total], sums: &Sums<'_>, layout: &Layout) -> Features {
    let mut features = Features::new();
    let others: Vec<&Total> = all.iter().filter(|it| it.value() != total.value()).collect();
    if total.sightings.is_empty() {
        features.oppose("not_printed", true);
        let mends = |other: &&Total| other.is_named && are_one_slip_apart(other, total);
        features.favour("mends_a_misreading", sums.is_ocr && others.iter().any(mends));
        features.favour("implied_twice", total.is_paid && total.derivation.is_some());
        features.favour("adds_a_tip", total.derivation.is_some_and(|step| !step.tip.is_zero()));
        features.favour("no_total_printed", !sums.figures.iter().any(Figure::claims_total));
        return features;
    }
    labels(&mut features, total, sums);
    arithmetic(&mut features, total, sums);
    rivals(&mut features, total, &others, sums);
    print(&mut features, total, sums, layout);
    features
}

fn labels(features: &mut Features, total: &Total, sums: &Sums<'_>) {
    use Caption::*;
    let seen = || total.sightings.iter().map(|index| &sums.figures[*index]);
    let has = |caption| seen().any(|it| it.caption == caption && !it.is_weak);
    let is = |wanted| total.sightings.iter().any(|index| naming(sums.figures, *index) == wanted);
    let is_claimed = total.figure.claims_total() && total.is_named;
    features.favour("named", total.is_named);
    features.favour("claimed", is_claimed);
    features.favour("grand_total", is(LabelStrength::Grand));
    features.favour("total", is(LabelStrength::Total));
    features.favour("due", is(LabelStrength::Due));
    features.oppose("qualified", is_claimed && total.figure.is_qualified);
    let is_under_heading = |it: &Figure| it.is_weak && matches!(it.caption, Grand | Total | Due);
    features.favour("total_from_afar", seen().any(is_under_heading));
    features.favour("amount", has(Amount));
    features.favour("card", has(Paid));
    features.favour("cash", has(Cash) && sums.values(&[Change]).is_empty());
    features.oppose("tendered", has(Cash) && !is_claimed);
    features.oppose("subtotal", has(Subtotal) && !is_claimed);
    features.oppose("tax", (has(Tax) || has(TaxTotal)) && !is_claimed);
    let is_extra = [Tip, Charge, Discount, Rounding, Prepaid, Change].into_iter().any(has);
    features.oppose("extra", is_extra && !is_claimed);
    features.oppose("not_this_bills", (has(Ignored) || has(Carried)) && !is(LabelStrength::Grand));
    let is_part_paid = !sums.values(&[Prepaid, Carried]).is_empty()
        || sums.values(&[Paid]).iter().any(|paid| *paid != total.value() && !total.is_paid);

    let is_due = total.figure.caption == Due;
    features.oppose("due_after_payments", is_due && is_part_paid && !total.adds_tax());
    features.oppose("zero", total.value().is_zero());
}

fn arithmetic(features: &mut Features, total: &Total, sums: &Sums<'_>) {
    let (value, figures) = (total.value(), sums.figures);
    let lines = total.sightings.chunk_by(|a, b| figures[*a].line == figures[*b].line).count();
    features.favour("adds_up", total.adds_up);
    features.favour("adds_tax", total.adds_tax());
    let is_row_sum = total.sightings.iter().take(4).any(|index| sums.is_row_sum(*index));
    features.favour("sums_its_row", is_row_sum);
    features.favour("adds_tip", total.derivation.is_some_and(|step| !step.tip.is_zero()));
    features.favour("paid", total.is_paid);
    features.favour("leaves_change", total.leaves_change(sums));
    features.favour("includes_tax", total.includes_tax);
    features.favour("printed_twice", lines > 1);
    features.favour("printed_thrice", lines > 2);
    features.oppose("unwitnessed_ocr", sums.is_ocr && lines == 1 && !total.is_proven());
    features.oppose("sum_fails", failed_sum(total, sums).is_some());
    features.oppose("explained", total.explanation.is_some());
    let has_account = !sums.values(&[Caption::Carried, Caption::Prepaid]).is_empty();
    features.rule_out(total.explanation == Some("is_balance") && has_account && !sums.is_ocr);
    if let Some(explanation) = total.explanation {
        features.oppose(explanation, true);
    }
    features.oppose("rounded_later", is_rounded_later(total, sums));

    // These need no label, so they hold in any language.
    let is_change = |(tender, change): (&Figure, &Figure)| tender.value - change.value == value;
    features.favour("tender_and_change_follow", next_two(total, sums).any(is_change));
    features.oppose("column_goes_on", column_goes_on(total, sums));
}

fn rivals(features: &mut Features, total: &Total, others: &[&Total], sums: &Sums<'_>) {
    let value = total.value();
    let others = || others.iter().filter(|it| !it.sightings.is_empty() && !it.value().is_zero());
    let claims = || {
        others().filter(|it| it.figure.claims_total() && it.is_named && it.explanation.is_none())
    };
    let is_cost = |it: &&&Total| {
        !matches!(it.figure.caption, Caption::Cash | Caption::Change | Caption::Ignored)
    };
    let larger = others().filter(is_cost).filter(|it| it.value() > value).count();
    features.favour("largest", larger == 0);
    features.oppose("smaller_than_others", (larger as f32).ln_1p());
    features.favour("only_amount", others().filter(is_cost).count() == 0);
    features.favour("only_claim", total.figure.claims_total() && claims().count() == 0);
    features.oppose("larger_claim", claims().any(|it| it.value() > value));
    features.oppose("later_claim", claims().any(|it| it.figure.line > total.last_line));
    features.oppose("proven_rival", !total.is_proven() && claims().any(|it| it.is_proven()));
    let is_paid_otherwise = !total.is_paid
        && !total.figure.is_payment()
        && others().any(|it| it.figure.caption == Caption::Paid && it.value() > value);
    features.oppose("more_was_paid", is_paid_otherwise);
    let is_slip = |it: &&Total| {
        are_one_slip_apart(it, total) && (it.is_named || it.is_proven()) && it.explanation.is_none()
    };
    features
        .oppose("one_slip_from_rival", sums.is_ocr && !total.is_proven() && others().any(is_slip));
    let rounds = |from: &Total, to: &Total| {
        (to.value() % COIN).is_zero()
            && !(from.value() % COIN).is_zero()
            && (from.value() - to.value()).abs() < COIN
            && to.last_line > from.figure.line
    };
    features.favour("rounds_a_total", others().any(|it| it.is_named && rounds(it, total)));
    features.oppose(
        "rounded_below",
        sums.is_ocr && !total.is_paid && others().any(|it| rounds(total, it)),
    );
    features.favour(
        "claimed_and_proven",
        total.figure.claims_total() && total.is_proven() && total.explanation.is_none(),
    );
    let is_tipped = sums.figures.iter().any(|it| {
        it.caption == Caption::Tip
            && !it.is_weak
            && !it.value.is_zero()
            && it.line > total.last_line
    });
    let is_offered = others().any(|it| {
        it.figure.caption == Caption::Ignored
            && it.derivation.is_some_and(|step| !step.tip.is_zero())
    });
    features.oppose("tip_follows", is_tipped && !is_offered);
    features.oppose(
        "payment_beside_claim",
        total.figure.is_payment() && claims().any(|it| it.figure.line > total.last_line),
    );
}

fn print(features: &mut Features, total: &Total, sums: &Sums<'_>, layout: &Layout) {
    const NEARBY_LINES: usize = 3;
    let figure = &total.figure;
    let line = &layout.lines[figure.line];
    let seen = || total.sightings.iter().map(|index| &sums.figures[*index]);
    features.oppose_illegible(seen().map(|it| it.confidence).fold(0.0, f32::max));
    let size = line.cell_of(figure.token).height / layout.text_height;
    features.favour("large_type", (size - 1.0).clamp(0.0, 1.0));
    features.favour("ends_line", seen().any(|it| it.is_last));
    features.favour("has_currency", seen().any(|it| it.currency.is_some()));
    let has_cents = seen().any(|it| layout.lines[it.line].tokens[it.token].is_price());
    features.oppose("no_cents", !has_cents);
    features.oppose("no_cents_in_ocr", !has_cents && sums.is_ocr);
    let has_empty_total =
        layout.lines[total.last_line + 1..].iter().take(NEARBY_LINES).any(|line| {
            let is_total = line.has(Term::Money(AmountLabel::Grand))
                || line.has(Term::Money(AmountLabel::Total));
            is_total && line.cells.len() == 1 && !line.has_price()
        });
    features.oppose("unread_total_follows", sums.is_ocr && has_empty_total && !total.is_paid);
    let first = sums.figures.iter().find(|it| it.currency.is_some());
    let is_foreign = first.is_some_and(|first| {
        figure.currency.is_some() && seen().all(|it| it.currency != first.currency)
    });
    features.oppose("in_second_currency", is_foreign);
    let mut before = layout.lines[..=figure.line].iter().rev().take(6);
    let is_converted = is_foreign && before.any(|line| line.has(Term::Hint(Hint::Conversion)));
    features.rule_out(is_converted && figure.caption != Caption::Due);
}

fn are_one_slip_apart(a: &Total, b: &Total) -> bool {
    strsim::levenshtein(&a.value().to_string(), &b.value().to_string()) == 1
}
