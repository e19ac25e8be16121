//! Picks phrases in one country's manner, and sets them on pages.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use docket_core::text::rows;
use docket_reader::{Page, Text, TextSource, Word};
use fastrand::Rng;
use jiff::civil::Date;
use rust_decimal::Decimal;

const COUNTRIES: [&str; 18] = [
    "GB", "GB", "GB", "US", "US", "US", "CA", "AU", "NZ", "IN", "IE", "DE", "DE", "CH", "FR", "NL",
    "ES", "IT",
];
pub const BODY_SIZE: f32 = 10.0;

static PHRASES: LazyLock<BTreeMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let table = rows(include_str!("../../data/phrases.txt"));
    table.map(|(key, choices)| (key, choices.split('|').map(str::trim).collect())).collect()
});

pub struct Typist {
    rng: Rng,
    pub country: &'static str,
    language: &'static str,
    pub currency: &'static str,
    pub tax_percent: Decimal,
    /// What stands before and after each amount.
    pub money_marks: (String, String),
    date_format: &'static str,
    pages: Vec<Page>,
    pub y: f32,
}

impl Typist {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let country = COUNTRIES[rng.usize(..COUNTRIES.len())];
        let facts: Vec<&str> = PHRASES[format!("{country}.facts").as_str()][0].split(' ').collect();
        let [language, currency, sign, order, percent] = facts[..] else { panic!("{facts:?}") };
        // Now and then a program is set to another country's order.
        let formats: &[&str] = match if rng.f32() < 0.004 { "any" } else { order } {
            "mdy" => &["%m/%d/%Y", "%-m/%-d/%y", "%B %-d, %Y", "%b %-d, %Y", "%Y-%m-%d"],
            "dots" => &["%d.%m.%Y", "%d.%m.%Y", "%d.%m.%y"],
            "dashes" => &["%d-%m-%Y", "%-d %B %Y"],
            "any" => &["%m/%d/%Y", "%d/%m/%Y", "%Y-%m-%d", "%B %-d, %Y"],
            _ => &["%d/%m/%Y", "%d/%m/%y", "%-d %B %Y", "%-d %b %Y", "%Y-%m-%d"],
        };
        let money_marks = match rng.u8(..10) {
            0 => (String::new(), String::new()),
            1 | 2 => (String::new(), format!(" {currency}")),
            3 => (format!("{currency} "), String::new()),
            _ if language == "en" => (sign.to_owned(), String::new()),
            _ => (String::new(), format!(" {sign}")),
        };
        Self {
            date_format: formats[rng.usize(..formats.len())],
            tax_percent: percent.parse().unwrap_or_default(),
            pages: vec![Page::default()],
            y: 20.0,
            rng,
            country,
            language,
            currency,
            money_marks,
        }
    }

    pub fn chance(&mut self, chance: f32) -> bool {
        self.rng.f32() < chance
    }

    pub fn below(&mut self, limit: i64) -> i64 {
        self.rng.i64(0..limit)
    }

    pub fn any_country(&mut self) -> &'static str {
        COUNTRIES[self.rng.usize(..COUNTRIES.len())]
    }

    pub fn phrase(&mut self, key: &str) -> String {
        self.phrase_in(self.country, key)
    }

    pub fn phrase_in(&mut self, country: &str, key: &str) -> String {
        let mut scopes = [country, self.language, "en"].into_iter();
        let choices = scopes.find_map(|scope| PHRASES.get(format!("{scope}.{key}").as_str()));
        let choices = choices.unwrap_or_else(|| panic!("phrases.txt has no row for {key}"));
        let mut rest = choices[self.rng.usize(..choices.len())];
        let mut text = String::new();
        while let Some((before, inner)) = rest.split_once('{') {
            let (key, after) = inner.split_once('}').unwrap_or((inner, ""));
            text += &(before.to_owned() + &self.phrase_in(country, key));
            rest = after;
        }
        let is_label = key.contains("number");
        (text + rest)
            .chars()
            .map(|c| if c == '#' && !is_label { self.rng.digit(10) } else { c })
            .collect()
    }

    /// Now and then a word that no table has.
    pub fn label(&mut self, key: &str) -> String {
        let key = if self.chance(0.03) { "gibberish" } else { key };
        self.phrase(key)
    }

    pub fn date(&self, date: Date) -> String {
        date.strftime(self.date_format).to_string()
    }

    pub fn number(&self, amount: Decimal) -> String {
        let (group, point) = if self.language == "en" { (",", ".") } else { (".", ",") };
        let digits = format!("{:.2}", amount.abs());
        let (whole, cents) = digits.split_at(digits.len() - 3);
        let (thousands, units) = whole.split_at(whole.len().saturating_sub(3));
        let group = if thousands.is_empty() { "" } else { group };
        format!("{thousands}{group}{units}{point}{}", &cents[1..])
    }

    pub fn money(&self, amount: Decimal) -> String {
        let (before, after) = &self.money_marks;
        let minus = if amount < Decimal::ZERO { "-" } else { "" };
        format!("{minus}{before}{}{after}", self.number(amount))
    }

    /// On the current line.
    pub fn put(&mut self, mut left: f32, size: f32, text: &str) {
        let last = self.pages.len() - 1;
        let (top, bottom) = (self.y - size / 2.0, self.y + size / 2.0);
        for word in text.split(' ') {
            let right = left + word.chars().count() as f32 * size / 2.0;
            self.pages[last].words.push(Word {
                text: word.to_owned(),
                left,
                top,
                right,
                bottom,
                ..Word::default()
            });
            left = right + size / 3.0;
        }
    }

    pub fn line(&mut self, left: f32, size: f32, text: &str) {
        self.y += (size - BODY_SIZE) / 2.0;
        self.put(left, size, text);
        self.y += size / 2.0 + 8.0;
    }

    /// A line of cells, each with its left edge.
    pub fn row(&mut self, cells: &[(f32, &str)]) {
        cells.iter().for_each(|(left, text)| self.put(*left, BODY_SIZE, text));
        self.y += 13.0;
    }

    pub fn new_page(&mut self) {
        self.pages.push(Page::default());
        self.y = 20.0;
    }

    /// OCR is less sure where it slips, but not always.
    pub fn finish(mut self, origin: TextSource) -> Text {
        let slips = if self.rng.bool() { 0.0 } else { 0.02 };
        for page in &mut self.pages {
            (page.origin, page.width, page.height) = (origin, 600.0, 850.0);
            for word in page.words.iter_mut().filter(|_| origin == TextSource::Ocr) {
                word.confidence = Some(1.0 - self.rng.f32().powi(6) * 0.2);
                if self.rng.f32() < slips && !word.text.is_empty() {
                    let mut chars: Vec<char> = word.text.chars().collect();
                    let at = self.rng.usize(..chars.len());
                    chars[at] = if chars[at].is_ascii_digit() {
                        self.rng.digit(10)
                    } else {
                        self.rng.lowercase()
                    };
                    word.text = chars.into_iter().collect();
                    word.confidence = Some(0.4 + self.rng.f32() * 0.55);
                }
            }
        }
        Text { pages: self.pages, pages_unread: 0 }
    }
}
