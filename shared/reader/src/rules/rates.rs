//! Tax by rate, found by arithmetic: a rate, a base, and that share of the base on one line.

use docket_core::bill::TaxLine;
use rust_decimal::{Decimal, dec};

use crate::layout::lexicon::{AmountLabel, Term};
use crate::layout::{Layout, Line, Value};
use crate::rules::figures::{Caption, Figure, stray_words};

/// Above the highest rate of VAT anywhere.
pub const PERCENT_MAX: Decimal = dec!(30);
const RATES_MAX: usize = 8;
/// A table of tax has its heading within this many lines.
const HEADING_REACH: usize = 5;

/// The lines of a tax summary, one for each rate.
pub fn table(layout: &Layout, figures: &[Figure]) -> Vec<TaxLine> {
    let mut rows: Vec<TaxLine> = Vec::new();
    for on_line in figures.chunk_by(|a, b| a.line == b.line).filter(|on_line| on_line.len() <= 6) {
        let index = on_line[0].line;
        let near = &layout.lines[index.saturating_sub(HEADING_REACH)..=index];
        let is_other = |figure: &Figure| {
            matches!(figure.caption, Caption::Discount | Caption::Tip | Caption::Charge)
                || (figure.caption == Caption::Ignored && !figure.is_qualified)
        };
        let is_heading = |line: &Line| {
            line.has(Term::Money(AmountLabel::Tax))
                || (line.has(Term::Money(AmountLabel::Subtotal))
                    && line.has(Term::Money(AmountLabel::Including)))
        };
        if on_line.iter().any(is_other) || !near.iter().any(is_heading) {
            continue;
        }
        // Items may show their own tax, but the summary comes after them.
        if let Some(row) = row(&layout.lines[index], on_line) {
            rows.retain(|earlier| earlier.percent != row.percent);
            rows.push(row);
        }
    }
    rows.truncate(RATES_MAX);
    rows
}

fn row(line: &Line, figures: &[Figure]) -> Option<TaxLine> {
    // A number that stands for the rate is not also its base or its tax.
    let pairs = |rate_at: Option<usize>| {
        let values = figures.iter().filter(move |it| Some(it.token) != rate_at).map(|it| it.value);
        values
            .clone()
            .flat_map(move |base| values.clone().map(move |tax| (base, tax)))
            .filter(|(base, tax)| base > tax && !tax.is_zero())
    };
    let has_percent = line.tokens.iter().any(|token| matches!(token.value, Value::Percent(_)));
    // An item's quantity of 10 is no rate, though its price is a tenth of its amount.
    let may_be_bare = !has_percent && stray_words(line, 0..line.tokens.len()) < 2;
    let rates = line.tokens.iter().enumerate().filter_map(|(at, token)| match token.value {
        Value::Percent(percent) => Some((at, percent)),
        Value::Number(number) if may_be_bare && number.value >= dec!(2) => {
            Some((at, number.value.normalize()))
        }
        _ => None,
    });
    let rates: Vec<_> = rates.filter(|(_, rate)| *rate <= PERCENT_MAX).collect();
    let on_net = |&(at, percent): &(usize, Decimal)| {
        let (net, tax) = pairs(Some(at)).find(|(net, tax)| is_share(*tax, *net, percent))?;
        Some(TaxLine { percent, net: Some(net), tax })
    };
    let in_gross = |&(at, percent): &(usize, Decimal)| {
        let (gross, tax) =
            pairs(Some(at)).find(|(gross, tax)| is_share(*tax, gross - tax, percent))?;
        Some(TaxLine { percent, net: Some(gross - tax), tax })
    };
    // Tills often give a letter for the rate. Net, tax and gross together imply it.
    let implied = || {
        let (net, tax) =
            pairs(None).find(|(net, tax)| figures.iter().any(|it| it.value == net + tax))?;
        let percent = (tax * Decimal::ONE_HUNDRED / net).round();
        let is_sum_of_rows =
            matches!(figures[0].caption, Caption::Total | Caption::Grand | Caption::TaxTotal);
        (percent <= PERCENT_MAX && !is_sum_of_rows && is_share(tax, net, percent))
            .then_some(TaxLine { percent, net: Some(net), tax })
    };
    rates.iter().find_map(on_net).or_else(|| rates.iter().find_map(in_gross)).or_else(implied)
}

/// Whether `tax` is `percent` of `net`, give or take the rounding of each item.
pub fn is_share(tax: Decimal, net: Decimal, percent: Decimal) -> bool {
    !tax.is_zero() && (net * percent / Decimal::ONE_HUNDRED - tax).abs() <= dec!(0.02)
}

/// Each tax line's amount with the rate printed beside it, if any. Repeats are left out.
pub fn labelled(layout: &Layout, figures: &[Figure]) -> Vec<(Decimal, Option<Decimal>)> {
    const DATED: &str = "dated";
    let mut found: Vec<(Decimal, Option<Decimal>, &str)> = Vec::new();
    for on_line in figures.chunk_by(|a, b| a.line == b.line) {
        let taxes = on_line.iter().filter(|figure| {
            figure.caption == Caption::Tax && !figure.is_weak && !figure.value.is_zero()
        });
        let Some(tax) = taxes.map(|figure| figure.value).min() else { continue };
        let line = &layout.lines[on_line[0].line];
        let percent = line.tokens.iter().find_map(|token| match token.value {
            Value::Percent(percent) if percent <= PERCENT_MAX => Some(percent),
            _ => None,
        });
        // India's central and state taxes are equal halves, on neighbouring lines.
        let name = line
            .tokens
            .iter()
            .find_map(|token| token.word().filter(|word| word.len() == 4 && word.ends_with("gst")))
            .unwrap_or_default();
        // A hotel charges the same tax again for each night.
        let is_dated =
            line.tokens.first().is_some_and(|token| matches!(token.value, Value::Date(_)));
        if let Some(earlier) = found.iter_mut().find(|earlier| is_dated && earlier.2 == DATED) {
            earlier.0 += tax;
        } else if is_dated {
            found.push((tax, None, DATED));
        } else if found.len() < RATES_MAX
            && !found.iter().any(|earlier| earlier.0 == tax && earlier.2 == name)
        {
            found.push((tax, percent, name));
        }
    }
    if found.len() > 1 {
        // A summary line already holds the nights' tax.
        found.retain(|(.., name)| *name != DATED);
    }
    found.into_iter().map(|(tax, percent, _)| (tax, percent)).collect()
}

/// The rate in "Total includes VAT at 20%", which gives no amount.
pub fn included_rate(layout: &Layout) -> Option<Decimal> {
    let says_so = |line: &&Line| {
        let has = |word| line.has(Term::Money(word));
        has(AmountLabel::Tax) && (has(AmountLabel::Contained) || has(AmountLabel::Including))
    };
    let tokens = layout.lines.iter().filter(says_so).flat_map(|line| &line.tokens);
    let mut rates = tokens.filter_map(|token| match token.value {
        Value::Percent(percent) if percent <= PERCENT_MAX => Some(percent),
        _ => None,
    });
    rates.next().filter(|first| rates.all(|other| other == *first))
}

/// The tax on `net`, where a line gives its rate and no amount.
pub fn from_rate_alone(layout: &Layout, net: Decimal) -> Option<Decimal> {
    let mut lines = layout
        .lines
        .iter()
        .filter(|line| line.has(Term::Money(AmountLabel::Tax)) && !line.has_price());
    lines.find_map(|line| match line.tokens.last()?.value {
        Value::Percent(percent) if percent <= PERCENT_MAX => {
            Some((net * percent / Decimal::ONE_HUNDRED).round_dp(2))
        }
        _ => None,
    })
}
