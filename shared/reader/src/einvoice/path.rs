//! The small language in which the tables say where a value is. Namespaces are ignored.
//!
//! | Written | Means |
//! |---|---|
//! | `A/B`, `A/@b` | a child, an attribute |
//! | `A\|B`, `A*B` | either name, any name that starts and ends so |
//! | `.`, `..`, `<` | the element itself, its parent, the element before it |
//! | `A[B]`, `A[B=1\|2]` | an `A` that has a `B`, or whose `B` is 1 or 2 |
//! | `sum:A` | all of them added up, in place of the first |
//! | `'BRL'` | these characters |
//! | `A + B`, `A - B`, `A * '100'` | arithmetic from left to right; for text, `+` joins words |
//! | `A or B` | the first that is there |

use docket_core::bill::FIELD_CHARS_MAX;
use docket_core::money::{AMOUNT_MAX, Currency};
use docket_core::text::one_line;
use jiff::civil::Date;
use roxmltree::Node;
use rust_decimal::Decimal;

/// An element that paths start from.
#[derive(Clone, Copy)]
pub struct PathStart<'a> {
    pub node: Node<'a, 'a>,
    /// Amounts that are marked as being in another currency are passed over.
    pub currency: Option<Currency>,
    pub decimal_mark: char,
}

impl<'a> PathStart<'a> {
    pub fn new(node: Node<'a, 'a>) -> Self {
        Self { node, currency: None, decimal_mark: '.' }
    }

    /// The elements of every alternative, in order.
    pub fn each(self, paths: &str) -> impl Iterator<Item = Self> {
        let walk = move |path: &str| {
            path.split('/').fold(vec![self.node], |nodes, step| {
                nodes.into_iter().flat_map(|node| take_step(node, step)).collect()
            })
        };
        paths.split(" or ").flat_map(walk).map(move |node| Self { node, ..self })
    }

    /// Whether this element is what one step, such as `A|B[C]`, describes.
    pub fn is(self, step: &str) -> bool {
        let (names, condition) = step.split_once('[').unwrap_or((step, ""));
        let name = self.node.tag_name().name();
        let is_named = |pattern: &str| match pattern.split_once('*') {
            Some((start, end)) => name.starts_with(start) && name.ends_with(end),
            None => name == pattern,
        };
        self.node.is_element()
            && names.split('|').any(is_named)
            && condition.strip_suffix(']').is_none_or(|condition| self.has(condition))
    }

    /// `A/B`, `A/B=1|2` or `A/B!=1|2`.
    pub fn has(self, condition: &str) -> bool {
        let Some((path, wanted)) = condition.split_once('=') else {
            return self.each(condition).next().is_some();
        };
        let is_wanted = |value: &String| wanted.split('|').any(|it| it.eq_ignore_ascii_case(value));
        match path.strip_suffix('!') {
            Some(path) => self.values(path).iter().any(|value| !is_wanted(value)),
            None => self.values(path).iter().any(is_wanted),
        }
    }

    pub fn text(self, expression: &str) -> Option<String> {
        self.texts(expression).into_iter().next()
    }

    /// The values of every alternative, in order.
    pub fn texts(self, expression: &str) -> Vec<String> {
        let joined = |alternative: &str| {
            let terms = || alternative.split(" + ");
            if terms().all(|term| term.starts_with('\'') || self.values(term).is_empty()) {
                return None;
            }
            let words = terms().filter_map(|term| self.values(term).into_iter().next());
            Some(one_line(&words.collect::<Vec<_>>().join(" "), FIELD_CHARS_MAX))
        };
        let of = |alternative: &str| match alternative.contains(" + ") {
            true => Vec::from_iter(joined(alternative)),
            false => self.values(alternative),
        };
        expression.split(" or ").flat_map(of).collect()
    }

    /// `None` also if any number in it is malformed, since the rest would then be a wrong amount.
    pub fn amount(self, expression: &str) -> Option<Decimal> {
        for alternative in expression.split(" or ") {
            let mut words = alternative.split(' ');
            let (mut result, mut operator, mut is_present) = (Decimal::ZERO, "+", false);
            while let Some(term) = words.next() {
                let values = match term.strip_prefix("sum:") {
                    Some(path) => self.values(path),
                    None => self.values(term).into_iter().take(1).collect(),
                };
                is_present |= !values.is_empty() && !term.starts_with('\'');
                let add = |sum: Decimal, text: &String| sum.checked_add(self.decimal(text)?);
                let value = values.iter().try_fold(Decimal::ZERO, add)?;
                result = match operator {
                    "-" => result.checked_sub(value),
                    "*" => result.checked_mul(value),
                    _ => result.checked_add(value),
                }?;
                operator = words.next().unwrap_or_default();
            }
            if is_present {
                return Some(result).filter(|amount| amount.abs() <= AMOUNT_MAX);
            }
        }
        None
    }

    /// Whether something is there that [`Self::amount`] cannot read.
    pub fn is_malformed(self, expression: &str) -> bool {
        let mut terms = expression.split(' ').step_by(2).map(|it| it.trim_start_matches("sum:"));
        self.amount(expression).is_none() && terms.any(|term| !self.values(term).is_empty())
    }

    /// `2026-03-04`, perhaps with a time or zone after it, or `20260304`.
    pub fn date(self, expression: &str) -> Option<Date> {
        let text = self.text(expression)?;
        text.get(..if text.get(4..5)? == "-" { 10 } else { 8 })?.parse().ok()
    }

    /// Digits and the syntax's own decimal mark, and nothing more: "1,234" must not be guessed at.
    fn decimal(self, text: &str) -> Option<Decimal> {
        let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
        let is_plain = digits.chars().all(|c| c.is_ascii_digit() || c == self.decimal_mark);
        text.replace(',', ".").parse().ok().filter(|_| is_plain)
    }

    /// Each on one line, and none empty.
    fn values(self, path: &str) -> Vec<String> {
        if let Some(literal) = path.strip_prefix('\'') {
            return vec![literal.trim_end_matches('\'').to_owned()];
        }
        let (parents, last) = path.rsplit_once('/').unwrap_or((".", path));
        let values: Vec<String> = match last.strip_prefix('@') {
            Some(name) => self.each(parents).filter_map(|it| it.attribute(name)).collect(),
            None => self.each(path).filter(Self::is_in_currency).map(Self::content).collect(),
        };
        let lines = values.iter().map(|value| one_line(value, FIELD_CHARS_MAX));
        lines.filter(|line| !line.is_empty()).collect()
    }

    /// In any case: CFDI changed that of its attributes between versions.
    fn attribute(self, name: &str) -> Option<String> {
        let found = self.node.attributes().find(|it| it.name().eq_ignore_ascii_case(name));
        found.map(|attribute| attribute.value().to_owned())
    }

    fn content(self) -> String {
        self.node.descendants().filter(Node::is_text).filter_map(|text| text.text()).collect()
    }

    /// Tax may be stated a second time, in the currency of the seller's accounts.
    fn is_in_currency(&self) -> bool {
        let both = self.attribute("currencyID").zip(self.currency);
        both.is_none_or(|(code, own)| own.code().eq_ignore_ascii_case(code.trim()))
    }
}

fn take_step<'a>(node: Node<'a, 'a>, step: &str) -> Vec<Node<'a, 'a>> {
    match step {
        "." => vec![node],
        ".." => Vec::from_iter(node.parent()),
        "<" => Vec::from_iter(node.prev_sibling_element()),
        _ => node.children().filter(|child| PathStart::new(*child).is(step)).collect(),
    }
}
