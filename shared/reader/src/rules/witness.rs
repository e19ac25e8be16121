//! Lets a model's answer shift the chances. It looked at the picture and not at these words, so
//! its mistakes are not those of OCR or of the rankers.

use docket_core::bill::{Bill, Kind};
use jiff::civil::Date;
use rust_decimal::Decimal;

use super::kind::Nature;
use super::rank::{Ranked, Ranking};
use super::total::Total;
use super::{Rankings, Survey};
use docket_core::names;
use docket_core::text::fold;

/// How many times likelier a model is to give a right value than one given wrong value.
const AGREEMENT: f32 = 100.0;
/// Overruling a value that the page makes likelier takes more than agreeing with it.
const DISSENT: f32 = 30.0;

/// Raises the value if it is a candidate. Otherwise it takes the place of "none of these", if the
/// page shows something that OCR may have made of it.
fn weigh<T>(
    ranking: &mut Ranking<T>,
    is_it: impl Fn(&T) -> bool,
    misread: impl FnOnce() -> Option<T>,
) {
    if !ranking.0.iter().any(|it| is_it(&it.value)) {
        let chance = ranking.chance_of_none();
        ranking.0.extend(misread().map(|value| Ranked { value, area: None, chance }));
    }
    let factor = if ranking.best().is_some_and(&is_it) { AGREEMENT } else { DISSENT };
    ranking.reweigh(factor, is_it);
}

pub fn heed_total(ranking: &mut Ranking<Total>, witness: &Bill, survey: &Survey<'_>) {
    let Some(value) = witness.total.map(|total| total.abs()) else { return };
    let is_tax =
        witness.tax.is_some_and(|tax| tax.abs() == value) || survey.sums.taxes.contains(&value);
    if is_tax && !value.is_zero() {
        return;
    }
    let digits = |amount: Decimal| format!("{amount:.2}");
    let is_slip = |it: &Total| strsim::levenshtein(&digits(it.value()), &digits(value)) == 1;
    let misread = ranking.best().filter(|it| survey.sums.is_ocr && !it.is_proven() && is_slip(it));
    let misread = misread.map(|total| total.misread_for(value, &survey.sums));
    weigh(ranking, |it| it.value() == value, || misread);
}

pub fn heed(rankings: &mut Rankings, witness: &Bill, survey: &Survey<'_>) {
    let is_credit =
        witness.kind == Kind::CreditNote || witness.total.is_some_and(|it| it < Decimal::ZERO);
    let nature = if is_credit { Nature::Credit } else { Nature::Cost };
    // A model reads a quote as a bill as readily as the rules do.
    if rankings.nature.best() == Some(&nature) {
        rankings.nature.reweigh(DISSENT, |it| *it == nature);
    }
    if let Some(currency) = witness.currency {
        weigh(&mut rankings.currency, |it| *it == currency, || None);
    }
    if let Some(vendor) = &witness.vendor {
        let is_it =
            |name: &String| names::same_company(name, vendor) || is_misread(name, vendor, survey);
        let key = names::bare_name(vendor);
        let page: String = survey.layout.lines.iter().map(|line| fold(&line.text)).collect();
        weigh(&mut rankings.vendor, is_it, || {
            (key.len() > 3 && page.contains(&key)).then(|| vendor.clone())
        });
        // Two spellings of the name, such as a logo's and the printed one, are one candidate now.
        for name in rankings.vendor.0.iter_mut().filter(|it| is_it(&it.value)) {
            name.value.clone_from(vendor);
        }
        rankings.vendor = Ranking::new(std::mem::take(&mut rankings.vendor.0), String::eq);
    }
    if let Some(date) = witness.date {
        // The model sees no more than the page does of the order of day and month.
        let is_it = |day: &Date| {
            *day == date || survey.dates.iter().any(|it| it.may_mean(date) && it.may_mean(*day))
        };
        weigh(&mut rankings.date, is_it, || is_date_misread(date, survey).then_some(date));
    }
}

fn is_misread(printed: &str, name: &str, survey: &Survey<'_>) -> bool {
    survey.sums.is_ocr
        && strsim::normalized_levenshtein(&names::bare_name(printed), &names::bare_name(name))
            >= 0.6
}

/// Whether some line's digits are at most one slip from the date's.
fn is_date_misread(date: Date, survey: &Survey<'_>) -> bool {
    let forms = [
        "%d%m%y", "%m%d%y", "%d%m%Y", "%m%d%Y", "%Y%m%d", "%-m%-d%Y", "%-d%-m%Y", "%d%b%y",
        "%d%b%Y", "%b%d%Y",
    ];
    let forms = forms.map(|form| date.strftime(form).to_string().to_lowercase());
    survey.sums.is_ocr
        && survey.layout.lines.iter().any(|line| {
            let starts = line.tokens.iter().map(|token| fold(&line.text[token.span.start..]));
            starts.take(12).any(|rest| {
                forms.iter().any(|form| {
                    rest.get(..form.len())
                        .is_some_and(|it| strsim::hamming(it, form).is_ok_and(|slips| slips <= 1))
                })
            })
        })
}
