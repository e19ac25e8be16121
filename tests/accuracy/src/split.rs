//! `docket-stacks CORPUS TEXTS`, which `make stacks` runs.

use std::collections::BTreeMap;
use std::env;

use docket_accuracy::document::{self, Document};
use docket_accuracy::stacks;
use docket_reader::rules;

const ROUNDS: u64 = 5;

fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [corpus, texts] = &arguments[..] else {
        anyhow::bail!("usage: docket-stacks CORPUS TEXTS");
    };
    let today = jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::UTC).date();
    let documents = document::load(corpus.as_ref(), texts.as_ref(), today)?;
    let mut folders: BTreeMap<&str, Vec<&Document>> = BTreeMap::new();
    for document in &documents {
        let (file, reading) =
            (&document.label.file, rules::read(&document.text, document.context()));
        if !reading.pieces.is_empty() {
            let how = if reading.splits_surely { "split" } else { "offered for splitting" };
            println!("By itself, {file} is {how}.");
        }
        let folder = file.split_once('/').unwrap_or_default().0;
        folders.entry(folder).or_default().extend(document.label.is_bill().then_some(document));
    }
    for (folder, bills) in folders {
        println!("{folder}, {} files: {:#?}", bills.len(), stacks::measure(&bills, ROUNDS));
    }
    Ok(())
}
