//! The doubts that are facts on the page, which no chance outweighs.

use docket_core::bill::{Bill, Field};
use docket_core::reading::{Doubt, DoubtKind};

use super::figures::{Caption, Figure};
use super::rank::Paper;
use super::total::{self, Total};
use super::wording::Wording;
use super::{
    Rankings, Survey, accounts, contradictions, currency, dates, gate, kind, several, tax, vendor,
};
use crate::layout::lexicon::{AmountLabel, Hint, Term, Title};
use crate::layout::{Layout, Line};
use crate::validate;
use docket_core::names;
use docket_core::text::fold;

/// In these, a mark before three digits can only group thousands.
const WITHOUT_CENTS: [&str; 8] = ["JPY", "KRW", "IDR", "VND", "HUF", "ISK", "CLP", "COP"];

pub fn all(survey: &Survey<'_>, rankings: &Rankings, bill: &Bill) -> Vec<Doubt> {
    let Survey { layout, sums, numbers, .. } = survey;
    let about = |field, kind, text: Option<String>| Some(Doubt::new(kind, text?).about(field));
    let total = rankings.total.best();
    let sent = layout.envelope.sent.and_then(|sent| dates::days(sent).max());
    let doubts = [
        several::holds_several_bills(layout, sums.figures, numbers).then(validate::several_bills),
        rankings
            .own_issuer
            .as_deref()
            .map(validate::own_sale)
            .or_else(|| accounts::doubt(survey, bill)),
        declined(layout)
            .or_else(|| disowned(layout).filter(|_| !rankings.is_credit()))
            .or_else(|| upcoming(survey))
            .or_else(|| only_announced(layout).filter(|_| total.is_none()))
            .or_else(|| other_customer(survey))
            .map(|text| Doubt::new(DoubtKind::NotACost, text)),
        bill.vendor.as_deref().and_then(|it| vendor::doubt(it, survey)),
        about(Field::Kind, DoubtKind::Ambiguous, open_sign(survey, rankings)),
        kind::is_titled_otherwise(survey).then(|| gate::may_be_no_bill(survey).about(Field::Kind)),
        total.and_then(|total| total_doubt(total, survey, bill)).map(|it| it.about(Field::Total)),
        about(
            Field::Total,
            DoubtKind::Ambiguous,
            total.and_then(|it| contradictions::of_amount(it, survey, rankings.is_credit())),
        ),
        about(Field::Tax, DoubtKind::Arithmetic, total.and_then(|it| tax::misfit(it, sums))),
        about(Field::Date, DoubtKind::Unconfirmed, dates::doubt(survey, rankings, bill)),
        bill.date.zip(sent).and_then(|(date, sent)| validate::after_its_email(date, sent)),
        about(
            Field::Currency,
            DoubtKind::Ambiguous,
            bill.currency.and_then(|it| currency::guesswork(survey, it)),
        ),
        about(
            Field::Currency,
            DoubtKind::Contradicted,
            bill.currency.and_then(|it| contradictions::of_currency(total?, survey, it)),
        ),
    ];
    doubts.into_iter().flatten().collect()
}

/// A sentence that begins "If your payment is declined" reports nothing.
fn declined(layout: &Layout) -> Option<String> {
    let is_notice = |line: &Line| {
        line.has(Term::Hint(Hint::Declined)) && !line.has(Term::Hint(Hint::Condition))
    };
    let last = layout.lines.iter().rposition(is_notice)?;
    let is_retried = layout.lines[last + 1..]
        .iter()
        .any(|line| line.has(Term::Hint(Hint::Approved)) && line.tokens.len() <= 4);
    (!is_retried).then(|| "It says that the payment was declined or cancelled.".to_owned())
}

/// A page in a bill's form may say in a sentence that it is none.
fn disowned(layout: &Layout) -> Option<String> {
    const NOTICES: [(&str, &str); 5] = [
        ("refunded", "It says that the cost was refunded."),
        ("cancelled bill", "It says that the bill was cancelled."),
        ("pro forma", "It says that it is a pro forma, so the real invoice may follow."),
        ("not charged", "It says that nothing has been charged yet."),
        ("income", "It tells of money that you received."),
    ];
    let mut lines = layout.lines.iter().filter(|line| !line.has(Term::Hint(Hint::Condition)));
    lines.find_map(|line| {
        let wording = Wording::of(&line.text);
        NOTICES.iter().find(|(heading, _)| wording.says(heading)).map(|it| it.1.to_owned())
    })
}

/// A receipt may name the next renewal too, but has a title, a number or a payment.
fn upcoming(survey: &Survey<'_>) -> Option<String> {
    let is_bare =
        survey.headings.is_empty() && survey.numbers.is_empty() && !kind::is_paid(survey.layout);
    (is_bare && survey.layout.lines.iter().any(|line| Wording::of(&line.text).says("upcoming")))
        .then(|| "It tells of a charge that is still to come.".to_owned())
}

fn only_announced(layout: &Layout) -> Option<String> {
    let text = "It tells of a bill, but does not hold it. Download the bill and send that.";
    kind::announces_a_bill(layout).then(|| text.to_owned())
}

fn other_customer(survey: &Survey<'_>) -> Option<String> {
    let own = &survey.context.preferences.own_names;
    if own.0.is_empty() || survey.paper == Paper::Till {
        return None;
    }
    let keys: Vec<String> = own.0.iter().map(|name| names::bare_name(name)).collect();
    let names_user = |line: &Line| {
        let line = fold(&line.text);
        keys.iter().any(|key| line.contains(key))
    };
    let customers = vendor::customers(survey.layout);
    let is_users = customers.iter().any(|name| own.includes(name))
        || survey.layout.lines.iter().any(names_user);
    let customer = customers.first().filter(|_| !is_users)?;
    Some(format!(
        "It is addressed to {customer}, which is not your own company. If it is, add it to the own-company setting."
    ))
}

fn open_sign(survey: &Survey<'_>, rankings: &Rankings) -> Option<String> {
    let is_self_billed = kind::is_self_billed(survey.layout);
    let is_correction =
        survey.headings.iter().any(|it| it.title == Title::Correction && it.prominence > 1.7);
    let text = if is_self_billed && rankings.is_credit() {
        "This may be a self-billed invoice and not a credit note, which changes its sign."
    } else if is_self_billed && survey.context.preferences.own_names.0.is_empty() {
        "This is a self-billed invoice, which is income to its supplier. Set own-company, so that Docket can tell."
    } else if rankings.is_credit() && is_charged_too(survey, rankings.total.best()?) {
        "The total is printed with a minus and without. It may be a credit or a charge."
    } else if is_correction && !rankings.total.best()?.is_negative() {
        "This corrects an invoice, but shows no minus. It may be a credit or a charge."
    } else {
        return None;
    };
    Some(text.to_owned())
}

/// An account's summary shows a charge as a minus.
fn is_charged_too(survey: &Survey<'_>, total: &Total) -> bool {
    let is_charge = |it: &Figure| {
        let is_labelled = !matches!(it.caption, Caption::Unlabelled | Caption::Due);
        it.value == total.value() && !it.is_negative && is_labelled && !it.is_payment()
    };
    total.is_negative() && !kind::says_credit(survey) && survey.sums.figures.iter().any(is_charge)
}

fn total_doubt(total: &Total, survey: &Survey<'_>, bill: &Bill) -> Option<Doubt> {
    let (sums, value) = (&survey.sums, total.value());
    // With two witnesses to the total, the odd one out is a slip of OCR and not of the bill.
    let is_slip = sums.is_ocr && (total.is_paid || total.sightings.len() > 1);
    if let Some(text) = total::failed_sum(total, sums).filter(|_| !is_slip) {
        return Some(Doubt::new(DoubtKind::Arithmetic, text));
    }
    let has_cents = !bill.currency.is_some_and(|it| WITHOUT_CENTS.contains(&it.code()));
    let is_part_paid = !sums.values(&[Caption::Prepaid, Caption::Carried]).is_empty();
    let is_only_due = total.sightings.iter().all(|at| sums.figures[*at].caption == Caption::Due);
    let text = if total.figure.is_unclear && has_cents && !total.adds_tax() {
        format!("The total was read as {value}, but its mark may be a decimal point or not.")
    } else if is_only_due
        && !total.sightings.is_empty()
        && (total.is_mostly_tax() || (is_part_paid && !total.adds_tax()))
    {
        format!("{value} is the balance due, which may not be this bill's own total.")
    } else if total.figure.caption == Caption::Unlabelled
        && total.sightings.len() == 1
        && !total.is_proven()
    {
        format!("Nothing calls {value} the total, so part of the bill may be missing.")
    } else if total::is_rounded_later(total, sums) {
        format!("{value} is rounded further down, but the result could not be read.")
    } else if has_lines_to_fill_in(survey.layout, total) {
        format!("A tip may have been written in below {value}, and could not be read.")
    } else {
        return None;
    };
    Some(Doubt::new(DoubtKind::Unconfirmed, text))
}

/// A card slip's "Tip" and "Total", under the printed amount and with no legible one of their own.
fn has_lines_to_fill_in(layout: &Layout, total: &Total) -> bool {
    let is_blank = |line: &Line, word| {
        !line.has_price()
            && line.labels.iter().any(|it| it.term == Term::Money(word) && it.tokens.start <= 1)
            && line.tokens.len() <= 4
            && !line.has(Term::Hint(Hint::TipSuggestion))
    };
    let below = &layout.lines[total.figure.line + 1..];
    let is_tip = |line: &Line| {
        line.has(Term::Money(AmountLabel::Tip))
            && line.tokens.len() <= 4
            && !line.has(Term::Hint(Hint::TipSuggestion))
    };
    below.iter().position(is_tip).is_some_and(|tip| {
        below[tip + 1..].iter().take(3).any(|line| is_blank(line, AmountLabel::Total))
    })
}
