//! Which suppliers a transaction's text names, as banks shorten, squeeze and spell them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use docket_core::names::legal_forms;
use docket_core::text::{comparable_words, rows};

/// So many letters of a word stand for it, since banks cut names short.
const STEM_CHARS: usize = 6;
/// So many letters from its start stand for a whole name.
const LEAD_CHARS: usize = 12;
const ENDING_CHARS_MIN: usize = 5;
const BANK_NAME_WORDS: usize = 2;

static TABLE: LazyLock<Vec<(&str, String)>> = LazyLock::new(|| {
    let table = rows(include_str!("../../../data/trades.txt"));
    table
        .flat_map(|(kind, entries)| words(entries).into_iter().map(move |word| (kind, word)))
        .collect()
});

/// Banks write `Ü` as `UE` or as `U`.
fn words(text: &str) -> Vec<String> {
    let plain = |word: String| word.replace("ae", "a").replace("oe", "o").replace("ue", "u");
    comparable_words(text).into_iter().map(plain).collect()
}

fn is_listed(word: &str, kinds: &[&str]) -> bool {
    let is_it =
        |entry: &String| entry == word || entry.len() >= ENDING_CHARS_MIN && word.ends_with(entry);
    TABLE.iter().any(|(kind, entry)| kinds.contains(kind) && is_it(entry))
}

/// Whether the text has a word of that kind in the table.
pub fn mentions(text: &str, kind: &str) -> bool {
    words(text).iter().any(|word| is_listed(word, &[kind]))
}

fn is_telling(word: &String) -> bool {
    word.len() >= 3
        && word.bytes().all(|byte| byte.is_ascii_alphabetic())
        && !is_listed(word, &["bank", "returned"])
        && legal_forms().all(|form| form != word)
}

/// A transaction's words, without those that banks add.
pub fn telling_words(text: &str) -> Vec<String> {
    words(text).into_iter().filter(is_telling).collect()
}

pub fn share_a_word(one: &str, other: &str) -> bool {
    let (one, other) = (telling_words(one), telling_words(other));
    let is_in = |ours: &[String], theirs: String| ours.iter().any(|word| theirs.contains(word));
    is_in(&one, other.concat()) || is_in(&other, one.concat())
}

/// The words in a transaction's text that are likeliest to be the payee's name.
pub fn payee_in(text: &str) -> Option<String> {
    let name = words(text).into_iter().skip_while(|word| !is_telling(word)).take_while(is_telling);
    name.take(BANK_NAME_WORDS).reduce(|name, word| format!("{name} {word}"))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameMatch {
    /// Some of the words that tell it from others.
    Partial,
    Full,
}

struct NameWords {
    supplier: usize,
    telling: Vec<String>,
    lead: String,
}

#[derive(Default)]
pub struct Names {
    names: Vec<NameWords>,
    by_stem: HashMap<String, Vec<usize>>,
}

fn stem(word: &str) -> &str {
    &word[..word.len().min(STEM_CHARS)]
}

impl Names {
    /// Each supplier's names.
    pub fn new(suppliers: &[BTreeSet<String>]) -> Self {
        let bare = |name: &String| {
            let mut words = words(name);
            while words.len() > 1
                && words.last().is_some_and(|last| legal_forms().any(|form| form == last))
            {
                words.pop();
            }
            words
        };
        let all = suppliers
            .iter()
            .enumerate()
            .flat_map(|(at, names)| names.iter().map(move |it| (at, bare(it))));
        let all: BTreeSet<_> = all.filter(|(_, words)| !words.is_empty()).collect();
        let mut users = HashMap::<&String, BTreeSet<usize>>::new();
        for (supplier, words) in &all {
            words.iter().for_each(|word| _ = users.entry(word).or_default().insert(*supplier));
        }
        let mut index = Self::default();
        for (supplier, words) in &all {
            let is_rare = |word: &&String| {
                word.len() > 1
                    && *word != "and"
                    && *word != "the"
                    && !is_listed(word, &["tipped", "trade"])
            };
            let mut telling: Vec<_> = words.iter().filter(is_rare).cloned().collect();
            // Where others have each of those words too, only the whole name tells.
            if telling.iter().all(|word| users[word].len() > 1) {
                telling.clone_from(words);
            }
            let start: usize =
                words.iter().take_while(|word| **word != telling[0]).map(String::len).sum();
            let mut lead = words.concat();
            lead.truncate(LEAD_CHARS.max(start + STEM_CHARS - 1));
            for key in telling.iter().chain([&lead]).map(|word| stem(word)).collect::<BTreeSet<_>>()
            {
                index.by_stem.entry(key.to_owned()).or_default().push(index.names.len());
            }
            index.names.push(NameWords { supplier: *supplier, telling, lead });
        }
        index
    }

    pub fn names_fully(&self, text: &str) -> bool {
        self.in_text(text).values().any(|it| *it == NameMatch::Full)
    }

    pub fn in_text(&self, text: &str) -> BTreeMap<usize, NameMatch> {
        let words = words(text);
        let squeezed = words.concat();
        // A short word is found inside others by chance.
        let has = |word: &String| match word.len() {
            STEM_CHARS.. => squeezed.contains(stem(word)),
            ENDING_CHARS_MIN => words.iter().any(|it| it.starts_with(word)),
            _ => words.contains(word),
        };
        let windows = (0..squeezed.len()).filter_map(|at| squeezed.get(at..at + STEM_CHARS));
        let starts =
            words.iter().flat_map(|word| [word.get(..ENDING_CHARS_MIN), Some(word)]).flatten();
        let found: BTreeSet<_> =
            windows.chain(starts).filter_map(|key| self.by_stem.get(key)).flatten().collect();
        let (mut named, payee) = (
            BTreeMap::new(),
            words.iter().find(|word| is_telling(word)).map_or("", String::as_str),
        );
        for NameWords { supplier, telling, lead } in found.into_iter().map(|at| &self.names[*at]) {
            let naming = match telling.iter().filter(|word| has(word)).count() {
                _ if lead.len() > STEM_CHARS && squeezed.contains(lead) => NameMatch::Full,
                // One word of a longer name may be a town, unless the text starts with it.
                1 if *lead != telling[0] && !payee.contains(stem(&telling[0])) => {
                    NameMatch::Partial
                }
                count if count == telling.len() => NameMatch::Full,
                0 => continue,
                _ => NameMatch::Partial,
            };
            let best = named.entry(*supplier).or_insert(naming);
            *best = naming.max(*best);
        }
        named
    }
}
