//! Which bills' numbers a transaction's text quotes, however they were squeezed, spaced or shortened.

use std::collections::{BTreeMap, HashMap};

const DIGITS_MIN: usize = 3;
/// With fewer, a number may as well be a terminal's or a customer's.
const SURE_DIGITS_MIN: usize = 6;
/// A number is printed in so many groups at most.
const GROUPS_MAX: usize = 4;

/// A text as its runs of letters and of digits.
#[derive(Debug, Clone, Default)]
pub struct NumberParts(Vec<String>);

fn is_digits(run: &str) -> bool {
    run.starts_with(|c: char| c.is_ascii_digit())
}

fn unpadded(digits: &str) -> String {
    digits.trim_start_matches('0').to_owned()
}

impl NumberParts {
    pub fn of(text: &str) -> Self {
        let mut runs = Vec::new();
        for word in text.split(|c: char| !c.is_ascii_alphanumeric()) {
            let mut word = word.to_ascii_lowercase().into_bytes();
            for at in 0..word.len() {
                // People type the letter for the zero.
                let is_in_digits = word
                    .get(at + 1)
                    .map_or(at > 0 && word[at - 1].is_ascii_digit(), u8::is_ascii_digit);
                if word[at] == b'o' && is_in_digits {
                    word[at] = b'0';
                }
            }
            let parts = word.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
            runs.extend(parts.map(|run| String::from_utf8_lossy(run).into_owned()));
        }
        Self(runs)
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(String::len).sum()
    }

    fn digits(&self) -> String {
        self.0.iter().filter(|run| is_digits(run)).map(String::as_str).collect()
    }

    /// The part of a bill's number that counts up, without its year.
    fn serial(&self, year: i16) -> Option<String> {
        let years = [year, year - 1].map(|year| year.to_string());
        let runs = self.0.iter().filter(|run| is_digits(run) && !years.contains(run));
        let longest = runs.max_by_key(|run| run.len())?;
        let starts = years.iter().flat_map(|year| [year.as_str(), year.get(2..).unwrap_or(year)]);
        let mut rests = starts.filter_map(|start| longest.strip_prefix(start));
        Some(unpadded(rests.find(|_| longest.len() > SURE_DIGITS_MIN).unwrap_or(longest)))
    }

    /// Whether the text has a number of the same make that is neither this one nor a slip for it.
    pub fn has_other_like(&self, number: &Self) -> bool {
        let ours = number.digits();
        let sorted = |digits: &str| {
            let mut digits = digits.as_bytes().to_vec();
            digits.sort_unstable();
            digits
        };
        let is_other = |theirs: &[String]| {
            let pairs = || theirs.iter().zip(&number.0);
            let is_same_make = pairs().all(|(a, b)| match is_digits(b) {
                true => {
                    is_digits(a) && a.len().abs_diff(b.len()) <= usize::from(number.0.len() > 1)
                }
                false => a == b,
            });
            let digits = Self(theirs.to_vec()).digits();
            let has_letters = number.0.iter().any(|run| !is_digits(run));
            let is_telling =
                has_letters || ours.len() > SURE_DIGITS_MIN && digits.get(..2) == ours.get(..2);
            let lacks_one =
                (0..ours.len()).any(|at| [&ours[..at], &ours[at + 1..]].concat() == digits);
            is_same_make && is_telling && sorted(&digits) != sorted(&ours) && !lacks_one
        };
        !ours.is_empty() && self.0.windows(number.0.len()).any(is_other)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quote {
    /// Only the part that counts up, or a short number.
    Short,
    /// Every digit of a long number.
    Digits,
    /// Its letters too.
    Whole,
}

#[derive(Default)]
pub struct Numbers(HashMap<String, Vec<(usize, Quote)>>);

impl Numbers {
    pub fn add(&mut self, bill: usize, number: &NumberParts, year: i16) {
        let digits = unpadded(&number.digits());
        let quote = if digits.len() >= SURE_DIGITS_MIN { Quote::Digits } else { Quote::Short };
        let serial = number.serial(year).filter(|serial| *serial != digits);
        for (key, quote) in serial.map(|it| (it, Quote::Short)).into_iter().chain([(digits, quote)])
        {
            if key.len() >= DIGITS_MIN
                || number.0.len() > 1 && !key.is_empty() && quote == Quote::Short
            {
                self.0.entry(key).or_default().push((bill, quote));
            }
        }
    }

    /// `number_of` gives a bill's number.
    pub fn in_text<'a>(
        &self,
        text: &NumberParts,
        number_of: impl Fn(usize) -> &'a NumberParts,
    ) -> BTreeMap<usize, Quote> {
        let (mut quoted, squeezed) = (BTreeMap::new(), text.0.concat());
        for start in 0..text.0.len() {
            let mut digits = String::new();
            for run in text.0[start..].iter().take(GROUPS_MAX).take_while(|run| is_digits(run)) {
                digits += run;
                let key = unpadded(&digits);
                for (bill, quote) in self.0.get(&key).into_iter().flatten() {
                    let number = number_of(*bill);
                    let is_whole = number.0.iter().any(|run| !is_digits(run))
                        && key == unpadded(&number.digits())
                        && squeezed.contains(&number.0.concat());
                    if is_whole || key.len() >= DIGITS_MIN {
                        let quote = if is_whole { Quote::Whole } else { *quote };
                        let best = quoted.entry(*bill).or_insert(quote);
                        *best = quote.max(*best);
                    }
                }
            }
        }
        quoted
    }
}
