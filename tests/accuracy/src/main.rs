//! `docket-train CORPUS TEXTS WEIGHTS READINGS [--stand-ins]`, which `make train` runs.
//!
//! Writes the weights, and into the folder `READINGS` how each document is read with weights that
//! were learned without it.

use std::path::Path;
use std::{env, fs};

use docket_accuracy::document::{self, Document, outcome};
use docket_accuracy::fit::fit;
use docket_accuracy::folds::{self, FOLDS};
use docket_accuracy::generate;
use docket_accuracy::stand_in::StandIn;
use docket_core::reading::Reading;
use docket_reader::rules;
use docket_reader::rules::lessons::{self, Grade, Lesson};
use docket_reader::rules::rank::{Topic, Weights};
use serde_json::json;

/// What a generated bill counts as, against a real one.
const GENERATED_IMPORTANCE: f32 = 0.2;

fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [corpus, texts, weights_file, readings, flags @ ..] = &arguments[..] else {
        anyhow::bail!("usage: docket-train CORPUS TEXTS WEIGHTS READINGS [--stand-ins]");
    };
    let today = jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::UTC).date();
    let documents = document::load(corpus.as_ref(), texts.as_ref(), today)?;
    let folds = folds::assign(&documents.iter().map(|it| &it.label).collect::<Vec<_>>());
    let real: Vec<Vec<Lesson>> = documents.iter().map(ranker_lessons).collect();
    let generated: Vec<Lesson> = generate::TRAINING_SEEDS
        .flat_map(|seed| ranker_lessons(&generate::document(seed)))
        .collect();
    print_recall(&real);

    // The last weights leave no fold out.
    let is_taught = |index: usize, left_out: usize| folds[index] != left_out;
    let train = |left_out: usize| {
        let real = real.iter().enumerate().filter(|(index, _)| is_taught(*index, left_out));
        let real = real.flat_map(|(_, lessons)| lessons).map(|lesson| (lesson, 1.0));
        let all = real.chain(generated.iter().map(|lesson| (lesson, GENERATED_IMPORTANCE)));
        Weights(Topic::ALL.map(|question| (question, fit(question, all.clone()))).into())
    };
    let mut weights: Vec<Weights> = (0..=FOLDS).map(train).collect();
    let gate_lesson = |(it, fold): (&Document, &usize)| {
        lessons::for_gate(&it.text, it.context(), &weights[*fold], &|field, value| {
            it.label.grade(field, value)
        })
    };
    let gate: Vec<Lesson> = documents.iter().zip(&folds).map(gate_lesson).collect();
    for (left_out, weights) in weights.iter_mut().enumerate() {
        let taught = gate.iter().enumerate().filter(|(index, _)| is_taught(*index, left_out));
        weights.0.insert(Topic::Gate, fit(Topic::Gate, taught.map(|(_, it)| (it, 1.0))));
    }
    fs::write(weights_file, weights[FOLDS].to_string())?;

    fs::create_dir_all(readings)?;
    let save = |name: &str, read: &dyn Fn(&Document, &Weights) -> Option<Reading>| {
        let lines = documents.iter().zip(&folds).filter_map(|(document, fold)| {
            Some(format!("{}\n", line(document, &read(document, &weights[*fold])?)))
        });
        fs::write(Path::new(readings).join(name).with_extension("jsonl"), lines.collect::<String>())
    };
    save("NoModel", &|it, weights| Some(rules::read_with(&it.text, it.context(), weights)))?;
    for model in StandIn::ALL.into_iter().filter(|_| flags.iter().any(|it| it == "--stand-ins")) {
        save(&format!("{model:?}"), &|document, weights| model.read(document, weights))?;
    }
    Ok(())
}

fn ranker_lessons(document: &Document) -> Vec<Lesson> {
    let labels = |field, value: &str| document.label.grade(field, value);
    lessons::for_rankers(&document.text, document.context(), &labels)
}

/// No ranker can be right more often than this.
fn print_recall(documents: &[Vec<Lesson>]) {
    for question in [Topic::Vendor, Topic::Date, Topic::Currency, Topic::Total, Topic::Tax] {
        let lessons = documents
            .iter()
            .flatten()
            .filter(|it| it.question == question && !it.candidates.is_empty());
        let recalled =
            lessons.clone().filter(|it| it.candidates.iter().any(|it| it.1 > Grade::Wrong));
        println!(
            "{question:?}: the label is a candidate in {} of the {} that have any",
            recalled.count(),
            lessons.count()
        );
    }
}

/// The fields of `docket read --json` that `accuracy.py` scores.
fn line(document: &Document, reading: &Reading) -> serde_json::Value {
    let bill = &reading.bill;
    json!({
        "path": document.label.file,
        "outcome": outcome(reading),
        "vendor": bill.vendor,
        "date": bill.date,
        "currency": bill.currency,
        "total": bill.total,
        "tax": bill.tax,
        "doubts": reading.doubts,
        "candidates": reading.candidates,
        "confidence": reading.confidence,
    })
}
