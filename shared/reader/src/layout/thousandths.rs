//! Money with three decimal places.

use docket_core::money::Currency;
use docket_core::typed::{Number, Shape};

use super::lexicon::{Clue, Term};
use super::{Line, Value};
use crate::countries;

/// Makes `13.750` a price of thirteen and three quarters, on a page whose money has thousandths.
pub(super) fn settle(lines: &mut [Line]) {
    let terms = || lines.iter().flat_map(|line| &line.labels).map(|label| label.term);
    let mut named: Vec<&str> = terms()
        .filter_map(|term| if let Term::Currency(code) = term { Some(code) } else { None })
        .collect();
    if named.is_empty() {
        named.extend(terms().filter_map(|term| match term {
            Term::Country(code, Clue::Name | Clue::City) => Some(countries::find(code)?.currency),
            _ => None,
        }));
    }
    let has_thousandths =
        |code: &&str| code.parse().is_ok_and(|it| Currency::decimal_places(it) == 3);
    let (dinars, others): (Vec<&str>, Vec<&str>) = named.into_iter().partition(has_thousandths);
    if dinars.len() <= others.len() {
        return;
    }
    // Elsewhere, "1,250" is more than a thousand dinars.
    let marks: &[char] = if dinars.contains(&"TND") { &['.', ','] } else { &['.'] };
    let (mut prices, mut cents) = (Vec::new(), 0);
    for line in lines {
        for token in &mut line.tokens {
            cents += usize::from(token.is_price());
            if let Value::Number(number) = &mut token.value
                && let Some((whole, fraction)) = line.text[token.span.clone()].rsplit_once(marks)
                && let mark = char::from(line.text.as_bytes()[token.span.start + whole.len()])
                && fraction.len() == 3
                && !whole.contains(mark)
            {
                prices.push((number, mark));
            }
        }
    }
    if prices.len() > cents {
        for (number, mark) in prices {
            *number = Number { value: number.value_with(mark), shape: Shape::Cents(mark) };
        }
    }
}
