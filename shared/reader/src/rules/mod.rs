//! Reads a bill from its words. Labels and locale facts come from the tables in `data/`; the code
//! knows only layout and arithmetic, and no vendor.
//!
//! Each field's module lists candidates with their features, [`rank`] turns those into chances,
//! [`gate`] decides whether they are high enough, and [`vetoes`] adds the doubts that are facts.

mod accounts;
mod amounts;
mod contradictions;
mod converted;
mod currency;
mod dates;
mod figures;
mod gate;
mod identifiers;
mod kind;
pub mod lessons;
mod notes;
mod pieces;
pub mod rank;
mod rates;
mod region;
mod several;
mod statement;
mod sums;
mod tax;
mod tender;
mod total;
mod vendor;
mod vetoes;
mod witness;
mod wording;

use std::collections::BTreeMap;

use docket_core::bill::{Bill, Field, Kind};
use docket_core::money::{Currency, in_minor_units};
use docket_core::names;
use docket_core::reading::{Candidate, Reading, Verdict};
use jiff::civil::Date;
use rust_decimal::Decimal;

use self::kind::Nature;
use self::rank::{Paper, Ranking, Topic, Weights};
use self::sums::Sums;
use self::total::Total;
use crate::countries::{self, Country};
use crate::layout::Layout;
use crate::{ReadingContext, Text, validate};

/// With this chance of being the issuer, the user's own company is looked at though another leads.
const OWN_RIVAL_MIN: f32 = 0.1;

/// Reads and validates a bill from its words alone.
pub fn read(text: &Text, context: ReadingContext<'_>) -> Reading {
    read_with(text, context, Weights::built_in())
}

pub fn read_with(text: &Text, context: ReadingContext<'_>, weights: &Weights) -> Reading {
    let mut reading = read_whole(text, context, weights);
    if reading.verdict == Verdict::Bill && text.has_words() {
        pieces::find(&mut reading, text, context, weights);
    }
    reading
}

/// Takes all of the text for one document.
fn read_whole(text: &Text, context: ReadingContext<'_>, weights: &Weights) -> Reading {
    if !text.has_words() {
        return Reading::unreadable("No text could be read from the file.");
    }
    let layout = bill_pages(text);
    let mut reading = assess(&layout, text.pages_unread, context, weights, None);
    if reading.verdict == Verdict::Bill {
        validate::finish(&mut reading, layout.origin().as_str(), text.pages_unread, context);
    }
    reading
}

/// The text laid out, without the pages that only accompany the bill.
pub(crate) fn bill_pages(text: &Text) -> Layout {
    let layout = Layout::new(text);
    if layout.pages().count() < 2 {
        return layout;
    }
    let enclosures = kind::enclosures(&layout, &figures::find(&layout));
    layout.without_pages(&enclosures)
}

/// Whether the number follows a label such as "Invoice number", in text that OCR had no part in.
pub(crate) fn is_labelled(number: &str, layout: &Layout) -> bool {
    layout.origin() == crate::TextSource::Text
        && identifiers::numbers(layout).iter().any(|it| it.is_explicit && it.text == number)
}

/// What is found on the pages before any weight applies.
struct Survey<'a> {
    layout: &'a Layout,
    context: ReadingContext<'a>,
    paper: Paper,
    headings: Vec<kind::Heading>,
    sums: Sums<'a>,
    numbers: Vec<identifiers::DocumentNumber>,
    dates: Vec<dates::Sighting>,
    marks: currency::CurrencyMarks,
    region: region::CountrySigns,
    /// The country of the user's locale.
    home: Option<&'static Country>,
    buyer: vendor::BuyerBlock,
    names: Vec<vendor::Name<'a>>,
}

impl<'a> Survey<'a> {
    fn of<T>(
        layout: &Layout,
        context: ReadingContext<'_>,
        then: impl FnOnce(&Survey<'_>) -> T,
    ) -> T {
        let figures = total::realign(layout, figures::find(layout));
        let locale = context.preferences.locale.as_ref();
        let region = region::CountrySigns::find(layout);
        let home = locale.and_then(|locale| countries::find(locale.country));
        let paper = kind::paper(layout);
        then(&Survey {
            headings: kind::headings(layout),
            sums: Sums::new(layout, &figures),
            numbers: identifiers::numbers(layout),
            dates: dates::sightings(layout, region.countries().chain(home)),
            marks: currency::CurrencyMarks::find(layout),
            buyer: vendor::BuyerBlock::find(layout),
            names: vendor::names(layout, paper),
            paper,
            region,
            home,
            layout,
            context,
        })
    }

    /// That of the first date on the pages.
    fn year(&self) -> Option<i16> {
        self.dates.iter().find_map(dates::Sighting::year)
    }
}

/// The fields that must all be right for a bill to be filed.
struct Rankings {
    nature: Ranking<Nature>,
    vendor: Ranking<String>,
    date: Ranking<Date>,
    currency: Ranking<Currency>,
    total: Ranking<Total>,
    /// The user's own company, where it ranked as the issuer.
    own_issuer: Option<String>,
}

impl Rankings {
    /// The total comes first, since its sign and its currency stand beside it.
    fn new(survey: &Survey<'_>, weights: &Weights, witness: Option<&Bill>) -> Self {
        let Survey { layout, paper, sums, buyer, context, .. } = survey;
        let totals = total::choices(layout, sums);
        let mut total = weights.rank(Topic::Total, *paper, &totals, |a, b| a.value() == b.value());
        witness.inspect(|witness| witness::heed_total(&mut total, witness, survey));
        let mut vendor = vendor::rank(survey, weights);
        let is_own = |name: &String| context.preferences.own_names.includes(name);
        let own_issuer = vendor.best().filter(|name| is_own(name)).cloned().or_else(|| {
            let own = vendor.0.iter().find(|it| is_own(&it.value) && it.chance > OWN_RIVAL_MIN)?;
            vendor::signs_the_page(&own.value, layout, buyer).then(|| own.value.clone())
        });
        vendor.reweigh(0.0, is_own);
        vendor.0.retain(|name| !is_own(&name.value));
        let (natures, currencies) =
            (kind::choices(survey, total.best()), currency::choices(survey, total.best()));
        let mut rankings = Self {
            nature: weights.rank(Topic::Kind, *paper, &natures, Nature::eq),
            currency: weights.rank(Topic::Currency, *paper, &currencies, Currency::eq),
            date: dates::rank(survey, weights),
            vendor,
            total,
            own_issuer,
        };
        witness.inspect(|witness| witness::heed(&mut rankings, witness, survey));
        rankings
    }

    fn is_credit(&self) -> bool {
        self.nature.chance_of(|it| *it == Nature::Credit)
            > self.nature.chance_of(|it| *it == Nature::Cost)
    }

    fn signed(&self, total: &Total) -> Decimal {
        let value = in_minor_units(total.value(), self.currency.best().copied());
        if self.is_credit() && !value.is_zero() { -value } else { value }
    }

    fn candidates(&self) -> BTreeMap<Field, Vec<Candidate>> {
        let fields = [
            (Field::Vendor, self.vendor.candidates(String::clone)),
            (Field::Date, self.date.candidates(Date::to_string)),
            (Field::Currency, self.currency.candidates(Currency::to_string)),
            (Field::Total, self.total.candidates(|total| self.signed(total).to_string())),
        ];
        fields.into_iter().filter(|(_, candidates)| !candidates.is_empty()).collect()
    }
}

/// A reading before the general checks. `witness` is what a model read, which shifts the chances.
pub(crate) fn assess(
    layout: &Layout,
    pages_unread: usize,
    context: ReadingContext<'_>,
    weights: &Weights,
    witness: Option<&Bill>,
) -> Reading {
    Survey::of(layout, context, |survey| {
        let rankings = Rankings::new(survey, weights, witness);
        let words = validate::search_words(layout.lines.iter().map(|line| line.text.as_str()));
        if let Some(reason) = gate::dismissal(survey, &rankings).filter(|_| pages_unread == 0) {
            let (listed, mut bill) = (statement::listed(survey), Bill::default());
            if !listed.is_empty() && rankings.own_issuer.is_none() {
                bill.vendor = rankings.vendor.best().cloned();
                bill.vendor_tax_id = identifiers::tax_id(layout, &survey.buyer);
            }
            return Reading { listed, bill, words, ..validate::not_a_bill(reason) };
        }
        let confidence = gate::confidence(survey, &rankings, weights);
        let mut reading = Reading {
            bill: bill(survey, &rankings, weights),
            line_items: amounts::line_items(layout, &survey.sums),
            candidates: rankings.candidates(),
            confidence: Some(rank::permille(confidence)),
            words,
            ..Reading::default()
        };
        notes::fill(&mut reading.bill, &reading.line_items, survey);
        reading.bill.converted = converted::find(&reading.bill, survey);
        if rankings.own_issuer.is_none() {
            accounts::fill(&mut reading.bill, survey);
        }
        if rankings.is_credit() && rankings.total.best().is_some_and(Total::is_negative) {
            reading.bill.negate();
        } else if rankings.is_credit() {
            validate::negate(&mut reading);
        }
        reading.doubts = vetoes::all(survey, &rankings, &reading.bill);
        gate::add_doubts(&mut reading, survey, &rankings, confidence);
        reading
    })
}

/// Its amounts are unsigned.
fn bill(survey: &Survey<'_>, rankings: &Rankings, weights: &Weights) -> Bill {
    let Survey { layout, buyer, numbers, .. } = survey;
    let total = rankings.total.best();
    let kind = kind::kind(survey, rankings.is_credit(), total);
    let (number, quoted_invoice) = identifiers::choose(numbers, kind);
    let mut vendor = rankings.vendor.best().filter(|_| rankings.own_issuer.is_none()).cloned();
    let is_vendor = |name: &str| vendor.as_deref().is_some_and(|it| names::same_company(it, name));
    let (company, trading_name) = vendor::company_and_brand(layout)
        .filter(|(company, brand)| is_vendor(company) || is_vendor(brand))
        .unzip();
    vendor = company.or(vendor);
    let date = rankings.date.best().copied();
    let lines = layout.lines.iter().map(|line| line.text.as_str());
    let is_suppliers = rankings.own_issuer.is_none();
    let mut bill = Bill {
        kind,
        category: survey.context.preferences.categories.choose(vendor.as_deref(), lines),
        vendor,
        trading_name,
        vendor_tax_id: identifiers::tax_id(layout, buyer).filter(|_| is_suppliers),

        preceding_invoice: identifiers::preceding(numbers, kind, number.as_deref()),
        payment_reference: identifiers::payment_reference(numbers),
        number,
        quoted_invoice,
        date: date.or_else(|| dates::sent(survey, weights)),
        time: date.and_then(|date| dates::time(survey, date)),
        due_date: date
            .filter(|_| kind == Kind::Invoice)
            .and_then(|date| dates::due_date(survey, weights, date)),
        currency: rankings.currency.best().copied(),
        ..Bill::default()
    };
    if let Some(total) = total {
        amounts::fill(&mut bill, total, survey, weights);
    }
    bill
}
