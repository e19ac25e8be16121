//! A document's words and its label. docs/accuracy.md describes the labels.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Context as _;
use docket_core::bill::Field;
use docket_core::names::legal_forms;
use docket_core::reading::{Reading, Verdict};
use docket_core::text::comparable_words;
use docket_reader::rules::lessons::Grade;
use docket_reader::{Preferences, ReadingContext, Text};
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::Deserialize;

/// As in `accuracy.py`.
const VENDOR_SIMILARITY_MIN: f64 = 0.8;
const VENDOR_LETTERS_MIN: usize = 4;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Label {
    pub file: String,
    pub source: Option<String>,
    pub kind: Option<String>,
    pub vendor: Option<String>,
    pub vendor_also: Vec<String>,
    pub date: Option<Date>,
    pub currency: Option<String>,
    pub total: Option<Decimal>,
    pub total_also: Vec<Decimal>,
    pub tax: Option<Decimal>,
}

pub struct Document {
    pub label: Label,
    pub text: Text,
    pub preferences: Preferences,
    pub today: Date,
}

impl Document {
    pub fn context(&self) -> ReadingContext<'_> {
        ReadingContext { preferences: &self.preferences, today: self.today }
    }
}

impl Label {
    pub fn is_bill(&self) -> bool {
        self.kind.as_deref() != Some("other")
    }

    pub fn is_credit(&self) -> bool {
        self.kind.as_deref() == Some("credit_note")
            || self.total < Some(Decimal::ZERO) && self.total.is_some()
    }

    /// Amounts are compared unsigned, since the kind carries the sign.
    pub fn grade(&self, field: Field, value: &str) -> Option<Grade> {
        let is_amount =
            |label: &Decimal| value.parse().is_ok_and(|it: Decimal| it.abs() == label.abs());
        let is_right = match field {
            Field::Kind if !self.is_bill() => value == "NotABill",
            Field::Kind => value == if self.is_credit() { "Credit" } else { "Cost" },
            Field::Vendor => {
                let names = [self.vendor.as_ref()?].into_iter().chain(&self.vendor_also);
                return names.map(|name| grade_name(name, value)).max();
            }
            Field::Date => self.date?.to_string() == value,
            Field::Currency => self.currency.as_ref()? == value,
            Field::Total => is_amount(&self.total?) || self.total_also.iter().any(is_amount),
            Field::Tax => is_amount(&self.tax?),
            _ => return None,
        };
        Some(if is_right { Grade::Exact } else { Grade::Wrong })
    }

    /// The labelled fields that a filed reading has wrong. A blank tax is not wrong.
    pub fn mistakes(&self, reading: &Reading) -> Vec<Field> {
        let bill = &reading.bill;
        let is_credit = bill.total.is_some_and(|total| total < Decimal::ZERO);
        let values = [
            (Field::Kind, Some(if is_credit { "Credit" } else { "Cost" }.to_owned())),
            (Field::Vendor, bill.vendor.clone()),
            (Field::Date, bill.date.map(|it| it.to_string())),
            (Field::Currency, bill.currency.map(|it| it.to_string())),
            (Field::Total, bill.total.map(|it| it.to_string())),
            (Field::Tax, bill.tax.map(|it| it.to_string())),
        ];
        let is_wrong = |(field, value): &(Field, Option<String>)| {
            value.as_ref().is_some_and(|it| self.grade(*field, it) == Some(Grade::Wrong))
        };
        values.into_iter().filter(is_wrong).map(|(field, _)| field).collect()
    }
}

fn key(name: &str) -> String {
    static FORMS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| legal_forms().collect());
    comparable_words(name).into_iter().filter(|word| !FORMS.contains(word.as_str())).collect()
}

fn grade_name(label: &str, name: &str) -> Grade {
    let mut keys = [label, name].map(key);
    keys.sort_by_key(String::len);
    let [short, long] = &keys;
    let similarity = strsim::normalized_levenshtein(short, long);
    // Stricter than the score, so that a word from the middle of a name is not learned as right.
    let is_part =
        long.starts_with(short) || (long.contains(short) && short.len() * 5 >= long.len() * 2);
    if short == long {
        Grade::Exact
    } else if similarity >= VENDOR_SIMILARITY_MIN || short.len() >= VENDOR_LETTERS_MIN && is_part {
        Grade::Close
    } else {
        Grade::Wrong
    }
}

/// As `docket read` names it.
pub fn outcome(reading: &Reading) -> &'static str {
    match reading.verdict {
        Verdict::Bill if reading.doubts.is_empty() => "filed",
        Verdict::Bill => "review",
        Verdict::NotABill { .. } => "ignored",
        Verdict::Refused { .. } => "refused",
    }
}

/// The labelled files that have words in `texts`, where each is saved as `<its path>.json`.
pub fn load(corpus: &Path, texts: &Path, today: Date) -> anyhow::Result<Vec<Document>> {
    let path = corpus.join("truth.jsonl");
    let labels =
        fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut documents = Vec::new();
    let lines = (1..).zip(labels.trim_start_matches('\u{feff}').lines());
    for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
        let label: Label = serde_json::from_str(line)
            .with_context(|| format!("{}, line {number}, is not a label", path.display()))?;
        let saved = texts.join(&label.file).with_added_extension("json");
        if saved.exists() {
            let text: Text = serde_json::from_slice(&fs::read(&saved)?)
                .with_context(|| format!("{} is damaged; delete it", saved.display()))?;
            if text.has_words() {
                documents.push(Document {
                    label,
                    text,
                    preferences: Preferences::default(),
                    today,
                });
            }
        }
    }
    anyhow::ensure!(!documents.is_empty(), "no labelled file has words in {}", texts.display());
    Ok(documents)
}
