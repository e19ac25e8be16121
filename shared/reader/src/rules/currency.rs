//! The candidates for the currency: what is printed, and the money of each country in sight.

use std::collections::{BTreeMap, BTreeSet};

use docket_core::money::Currency;
use docket_core::reading::Area;

use super::Survey;
use super::rank::{Choice, Features, Paper};
use super::region::CountrySign;
use super::total::Total;
use crate::countries::{self, Country};
use crate::layout::Layout;
use crate::layout::currency::means_currency;
use crate::layout::lexicon::{Hint, Term};
use docket_core::text::rows;

/// How one code or sign is printed.
#[derive(Default)]
struct Printing {
    count: usize,
    beside_amounts: usize,
    /// After a phrase such as "All amounts in".
    is_declared: bool,
    confidence: f32,
    area: Option<Area>,
}

/// By ISO code, or by a sign that several currencies share.
pub struct CurrencyMarks(BTreeMap<&'static str, Printing>);

impl CurrencyMarks {
    pub fn find(layout: &Layout) -> Self {
        let mut marks: BTreeMap<_, Printing> = BTreeMap::new();
        for line in &layout.lines {
            for label in &line.labels {
                let Term::Currency(code) = label.term else { continue };
                if means_currency(line, label) {
                    let mut before = line.labels_in(0..label.tokens.start);
                    let mark = marks.entry(code).or_default();
                    mark.count += 1;
                    mark.beside_amounts += usize::from(line.has_price());
                    mark.is_declared |= before.any(|it| it.term == Term::Hint(Hint::Currency));
                    mark.confidence =
                        mark.confidence.max(line.tokens[label.tokens.start].confidence);
                    mark.area.get_or_insert(line.area(label.tokens.clone()));
                }
            }
        }
        Self(marks)
    }

    pub fn has(&self, mark: &str) -> bool {
        self.0.contains_key(mark)
    }

    /// The commonest of the signs that several currencies share.
    fn shared_sign(&self) -> Option<&'static str> {
        let shared = self.0.iter().filter(|(mark, _)| mark.parse::<Currency>().is_err());
        shared.max_by_key(|(_, printing)| printing.count).map(|(sign, _)| *sign)
    }
}

pub fn choices(survey: &Survey<'_>, total: Option<&Total>) -> Vec<Choice<Currency>> {
    let Survey { marks, region, home, sums, .. } = survey;
    let money_of = |country: &Country| currency_in(country, survey.year());
    let sign = marks.shared_sign();
    let usual = countries::all().iter().find(|country| Some(country.sign) == sign);
    let local = region.countries().chain(*home).chain(usual).map(money_of);
    let codes: BTreeSet<&str> = marks.0.keys().copied().chain(local).collect();
    let sightings = total.iter().flat_map(|total| &total.sightings);
    let mut beside_total: Vec<&str> =
        sightings.filter_map(|at| sums.figures[*at].currency).collect();
    // "Total in USD"
    if let Some(Total { figure, .. }) = total.filter(|total| !total.sightings.is_empty()) {
        let line = &survey.layout.lines[figure.line];
        beside_total.extend(line.labels_in(0..figure.token).filter_map(|label| match label.term {
            Term::Currency(code) if means_currency(line, label) => Some(code),
            _ => None,
        }));
    }
    let beside_amounts: usize = marks.0.values().map(|mark| mark.beside_amounts).sum();
    let uses_sign =
        |code: &str| countries::all().iter().any(|it| it.currency == code && Some(it.sign) == sign);

    let is_spelt_out = marks.0.iter().any(|(mark, printing)| {
        let is_prominent = printing.is_declared || beside_total.contains(mark);
        Some(*mark) != sign && is_prominent && (!sums.is_ocr || printing.count > 1)
    });

    let choice = |code: &'static str| {
        let mut features = Features::new();
        let is_local = |country: &Country| money_of(country) == code;
        let fits = |mark: &str| mark == code || (Some(mark) == sign && uses_sign(code));
        let printing = marks.0.get(code);
        if let Some(printing) = printing {
            features.favour("printed", true);
            features.favour("printed_often", (printing.count.min(8) as f32).ln());
            features.favour("declared", printing.is_declared);
            features.favour("beside_total", beside_total.contains(&code));
            features.favour("names_the_sign", uses_sign(code));
            features.oppose("illegible", 1.0 - printing.confidence);
            features.oppose("once_in_ocr", printing.count == 1 && sums.is_ocr);
        }
        let fitting = marks.0.iter().filter(|(mark, _)| fits(mark));
        let fitting: usize = fitting.map(|(_, mark)| mark.beside_amounts).sum();
        features.favour("fits_amounts", fitting as f32 / beside_amounts.max(1) as f32);
        features.oppose("amounts_in_another", ((beside_amounts - fitting).min(6) as f32).ln_1p());
        features.favour("fits_total", beside_total.iter().any(|mark| fits(mark)));
        let is_contradicted = !beside_total.is_empty() && !beside_total.iter().any(|it| fits(it));
        features.oppose("total_in_another", is_contradicted);
        features.favour("uses_sign", uses_sign(code));
        features.favour("usual_for_sign", usual.is_some_and(|usual| usual.currency == code));
        features.oppose("unprinted", printing.is_none() && !uses_sign(code));
        let names_sign = uses_sign(code) && printing.is_some_and(|it| it.is_declared);
        features.settle(!sums.is_ocr && (beside_total.contains(&code) || names_sign));
        // Where a party lives says little against a currency that is spelt out.
        if !is_spelt_out {
            region.support(&mut features, is_local);
        } else {
            features.favour("spelt_out_and_local", region.locates(is_local));
            features.oppose("another_is_spelt_out", printing.is_none());
        }
        // A bill in `$` from Canada or Australia to a customer abroad may be in either dollar.
        let is_abroad = region.count(CountrySign::Address, |country| !is_local(country)) > 0;
        let crosses_border = is_abroad && region.locates(is_local);
        features.oppose("crosses_border", is_abroad && printing.is_none() && code != "USD");
        features.oppose(
            "dollars_across_border",
            crosses_border && sign == Some("$") && printing.is_none() && code != "USD",
        );
        let is_only_place = region.locates(is_local) && !region.locates(|it| !is_local(it));
        features.favour(
            "only_place",
            is_only_place && (printing.is_some() || uses_sign(code) || marks.0.is_empty()),
        );
        let is_home = home.is_some_and(is_local) && !is_spelt_out;
        let is_unplaced = !region.locates(|_| true)
            && region.count(CountrySign::Language, |it| !is_local(it)) < 3;
        features.settle(is_home && is_unplaced && (uses_sign(code) || marks.0.is_empty()));
        features.favour("locale", is_home);
        features.favour("locale_and_sign", is_home && uses_sign(code) && !is_abroad);
        Some(Choice { value: code.parse().ok()?, area: printing.and_then(|it| it.area), features })
    };
    codes.into_iter().filter_map(choice).collect()
}

/// Why the chosen currency is only a guess, however often such a guess comes true.
pub fn guesswork(survey: &Survey<'_>, currency: Currency) -> Option<String> {
    let Survey { marks, region, home, paper, .. } = survey;
    let is_local = |country: &Country| currency_in(country, survey.year()) == currency.code();
    let has_habits = *paper == Paper::Till && region.count(CountrySign::Habit, is_local) > 1;
    let has_language = region.count(CountrySign::Language, is_local) > 2;
    if marks.has(currency.code()) || region.locates(is_local) || home.is_some_and(is_local) {
        return None;
    }
    match marks.shared_sign() {
        // Between countries with no dollar of their own, `$` is the US dollar.
        Some("$") if currency.code() == "USD" && (home.is_some() || region.locates(|_| true)) => {
            None
        }
        Some(sign) => (!has_habits).then(|| format!(
            "Several currencies are written \"{sign}\", and the document does not say which this is. It was read as {currency}."
        )),
        None => (!(has_habits || has_language && *paper == Paper::Till))
            .then(|| format!("No currency is printed. It was read as {currency}.")),
    }
}

/// A country's money in a given year, which may be before it took the euro.
fn currency_in(country: &Country, year: Option<i16>) -> &'static str {
    let former = || {
        let mut table = rows(include_str!("../../data/euro.txt"));
        let (_, facts) = table.find(|(code, _)| *code == country.code)?;
        let (since, former) = facts.trim().split_once(' ')?;
        (year? < since.parse().ok()?).then_some(former)
    };
    former().unwrap_or(country.currency)
}
