//! What people's choices of category teach about suppliers that the books have not met.

use std::collections::{BTreeMap, BTreeSet};

use docket_core::Fault;
use docket_core::journal::{Journal, State, Stream};
use docket_core::names::legal_forms;
use docket_core::reading::Reading;
use docket_core::text::comparable_words;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Keeps the head small. Past it, no further word is learned.
const WORDS_MAX: usize = 2000;
const CATEGORIES_MAX: usize = 300;
const WORDS_PER_BILL_MAX: usize = 12;
const WORD_CHARS: std::ops::RangeInclusive<usize> = 4..=24;

docket_core::identity!(LessonsId);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Lessons {
    /// Every category that a person has given.
    pub categories: Vec<String>,
    /// A word's place in `categories`. It has none once it has been given two.
    words: BTreeMap<String, Option<usize>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum LessonEvent {
    Taught { category: String, words: BTreeSet<String> },
}

impl Stream for Lessons {
    const KIND: &'static str = "lessons";
    type Id = LessonsId;
    type Event = LessonEvent;
    docket_core::compile_codec_here!();

    fn apply(&mut self, _: Timestamp, LessonEvent::Taught { category, words }: &LessonEvent) {
        if !self.categories.contains(category) && self.categories.len() < CATEGORIES_MAX {
            self.categories.push(category.clone());
        }
        let place = self.categories.iter().position(|it| it == category);
        for word in words {
            let has_room = self.words.len() < WORDS_MAX;
            match self.words.get_mut(word) {
                Some(known) => *known = known.filter(|_| *known == place),
                None if has_room => _ = self.words.insert(word.clone(), place),
                None => {}
            }
        }
    }
}

impl Lessons {
    fn id() -> LessonsId {
        LessonsId::new("categories")
    }

    pub async fn load(journal: &Journal) -> Result<Self, Fault> {
        Ok(journal.load::<Self>(&Self::id()).await?.facts)
    }

    pub async fn teach(journal: &Journal, reading: &Reading, category: &str) -> Result<(), Fault> {
        let taught =
            LessonEvent::Taught { category: category.to_owned(), words: words_of(reading) };
        let if_news = |state: &State<Self>| {
            let mut after = state.facts.clone();
            after.apply(Timestamp::UNIX_EPOCH, &taught);
            (after != state.facts).then(|| taught.clone())
        };
        journal.append_if(&Self::id(), if_news).await.map(drop)
    }

    /// The category that every known word of the bill has been given.
    pub fn category_for(&self, reading: &Reading) -> Option<&String> {
        let words = words_of(reading);
        let places: BTreeSet<_> = words.iter().filter_map(|word| *self.words.get(word)?).collect();
        self.categories.get(*places.first().filter(|_| places.len() == 1)?)
    }
}

/// Of the vendor's name, and of what was bought.
fn words_of(reading: &Reading) -> BTreeSet<String> {
    let texts =
        reading.bill.vendor.iter().chain(reading.line_items.iter().map(|it| &it.description));
    let is_telling = |word: &String| {
        WORD_CHARS.contains(&word.len())
            && word.bytes().all(|byte| byte.is_ascii_alphabetic())
            && legal_forms().all(|form| form != word)
    };
    texts
        .flat_map(|text| comparable_words(text))
        .filter(is_telling)
        .take(WORDS_PER_BILL_MAX)
        .collect()
}
