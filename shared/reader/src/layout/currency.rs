//! Telling a currency from a word that is spelt like one.

use super::lexicon::{Hint, Term};
use super::{Label, Line, Value};

/// These spell no word, so they need no amount beside them.
const UNMISTAKABLE_CODES: &str = "USD EUR GBP CHF CAD AUD MYR SEK DKK NOK CZK PLN INR JPY NZD SGD";

/// Whether letters that spell a currency stand for one here: "RM" is also a room, "try" a verb.
pub fn means_currency(line: &Line, label: &Label) -> bool {
    let printed = line.quote(label.tokens.clone());
    if !printed.chars().all(char::is_alphabetic) {
        return !printed.contains(' ') || printed.len() > 6;
    }
    if UNMISTAKABLE_CODES.split(' ').any(|code| code == printed) {
        return true;
    }
    let start = line.tokens[label.tokens.start].span.start;
    let is_bracketed = line.text[..start].ends_with('(') && line.after(label).starts_with(')');
    let beside = [label.tokens.start.checked_sub(1), Some(label.tokens.end)]
        .into_iter()
        .flatten()
        .filter_map(|at| line.tokens.get(at));
    let is_total = line.labels.iter().any(|label| matches!(label.term, Term::Money(_)));
    let is_heading = printed == "RM" && line.cell_of(label.tokens.start).tokens == label.tokens;
    let has_amount = is_heading
        || beside
            .into_iter()
            .any(|token| token.is_price() || (is_total && matches!(token.value, Value::Number(_))));
    // "10 ft" is a length, and forints are "Ft".
    let is_word = printed == "ft"
        || printed == "FT"
        || printed.chars().count() == 3
            && printed.chars().any(char::is_lowercase)
            && !matches!(label.term, Term::Currency("EUR" | "RON" | "KES" | "JPY" | "USD" | "CHF"));
    !is_word
        && (is_bracketed
            || has_amount
            || line.has(Term::Hint(Hint::Currency))
            || (printed.len() > 3 && is_total))
}
