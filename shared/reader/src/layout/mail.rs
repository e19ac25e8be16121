//! Sets aside what forwarding adds to a bill: quoted headers, covering notes and a signature.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::LazyLock;

use docket_core::bill::{FIELD_CHARS_MAX, Field};
use docket_core::reading::{Doubt, DoubtKind};
use docket_core::text::one_line;
use docket_core::text::{fold, rows};
use docket_core::typed::WrittenDate;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::lexicon::{NumberLabel, Term};
use super::{Line, Value};

/// Room for long lists of recipients.
const HEADER_LINES_MAX: usize = 16;
const ESSENTIAL_FIELDS: [&str; 3] = ["from", "date", "subject"];

/// What the header over the bill says. It describes the email, so it is only a fallback.
#[derive(Default)]
pub struct Envelope {
    pub sent: Option<WrittenDate>,
    /// Unless the subject shows that they only passed the email on.
    pub sender: Option<String>,
    pub forwarder: Option<Forwarder>,
    /// Another text in the chain has a bill's number and an amount of its own.
    pub holds_other_bill: bool,
}

/// Someone who passed an email on: their name and their domain's, folded.
#[derive(Clone, Serialize, Deserialize)]
pub struct Forwarder(Vec<String>);

impl Forwarder {
    pub fn of(from: &str, subject: &str) -> Option<Self> {
        let domain = from.split_once('@').and_then(|(_, host)| host.split('.').next());
        let names = display_name(from).as_deref().into_iter().chain(domain).map(fold).collect();
        is_listed("passed on", &fold(subject.split_once(':')?.0)).then_some(Self(names))
    }

    /// Their signature can stand where a letterhead would.
    pub fn doubt(&self, vendor: &str) -> Option<Doubt> {
        let text = format!("\"{vendor}\" may be whoever forwarded the email, and not the vendor.");
        let is_them = self.0.iter().any(|it| it.len() > 3 && fold(vendor).contains(it));
        is_them.then(|| Doubt::new(DoubtKind::Contradicted, text).about(Field::Vendor))
    }
}

struct Header {
    lines: Range<usize>,
    subject: Option<usize>,
    envelope: Envelope,
}

/// The lines that belong to the bill. Text that quotes no email comes back whole.
pub fn set_aside(lines: Vec<Line>) -> (Vec<Line>, Envelope) {
    let mut headers = headers(&lines);
    if headers.is_empty() {
        return (lines, Envelope::default());
    }
    // Text 0 is over the first header, and text n is under the nth.
    let starts = [0].into_iter().chain(headers.iter().map(|header| header.lines.end));
    let ends = headers.iter().map(|header| header.lines.start).chain([lines.len()]);
    let mut texts: Vec<Range<usize>> = starts.zip(ends).map(|(start, end)| start..end).collect();
    let amounts = |text: &Range<usize>| lines[text.clone()].iter().filter(|line| has_amount(line));
    let main = (0..texts.len()).max_by_key(|at| amounts(&texts[*at]).count()).unwrap_or(0);
    if main > 0 {
        texts[main].end = texts[main].start + before_signature(&lines[texts[main].clone()]);
    }
    let bill_figures: BTreeSet<_> = amounts(&texts[main]).flat_map(figures).collect();

    let (mut is_kept, mut holds_other_bill) = (vec![false; lines.len()], false);
    for (at, text) in texts.iter().enumerate() {
        let has_other_amount =
            amounts(text).flat_map(figures).any(|figure| !bill_figures.contains(&figure));
        let is_numbered = lines[text.clone()].iter().any(has_bill_number);
        let may_be_other_bill = has_other_amount || (is_numbered && amounts(text).count() > 0);
        holds_other_bill |= has_other_amount && is_numbered;
        if at == main || bill_figures.is_empty() || may_be_other_bill {
            is_kept[text.clone()].fill(true);
        }
    }
    let own = main.checked_sub(1).map(|at| headers.swap_remove(at));
    // A subject often says what the bill is, and gives its number.
    if let Some(subject) = own.as_ref().and_then(|header| header.subject) {
        is_kept[subject] = true;
    }

    let mut lines: Vec<Line> =
        lines.into_iter().zip(is_kept).filter_map(|(line, kept)| kept.then_some(line)).collect();
    let first_page = lines.first().map_or(0, |line| line.page);
    for line in &mut lines {
        line.page -= first_page;
    }
    let envelope = own.map(|header| header.envelope).unwrap_or_default();
    (lines, Envelope { holds_other_bill, ..envelope })
}

fn headers(lines: &[Line]) -> Vec<Header> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < lines.len() {
        let header = block(lines, at).or_else(|| attribution(lines, at));
        at = header.as_ref().map_or(at + 1, |header| header.lines.end);
        found.extend(header);
    }
    found
}

/// "From:", "Date:" and "Subject:" in any order. A ticket or a letter can have these too, but then
/// lacks the subject, or both the sender's address and the time.
fn block(lines: &[Line], start: usize) -> Option<Header> {
    let mut fields = vec![(field(&lines[start])?, start)];
    for (at, line) in lines.iter().enumerate().skip(start + 1).take(HEADER_LINES_MAX) {
        let follows_blank = line.y - lines[at - 1].y > 2.0 * line.height || line.tokens.is_empty();
        let has = |wanted| fields.iter().any(|(name, _)| *name == wanted);
        if follows_blank && ESSENTIAL_FIELDS.into_iter().all(has) {
            break;
        }
        match field(line) {
            // A second "Date:" is the bill's.
            Some(name) if name != "recipient" && has(name) => {
                break;
            }
            Some(name) => fields.push((name, at)),
            None if has_amount(line) => break,
            // A long field wraps.
            None if line.text.contains('@') || fields.last()?.1 + 1 == at => {}
            None => break,
        }
    }
    let find = |wanted| fields.iter().find(|(name, _)| *name == wanted).map(|(_, at)| *at);
    let (from, date, subject) = (&lines[find("from")?], &lines[find("date")?], find("subject")?);
    let has_time = date.tokens.iter().any(|token| matches!(token.value, Value::Time(_)));
    if !has_time && !from.text.contains('@') {
        return None;
    }
    let forwarder = Forwarder::of(value(from), value(&lines[subject]));
    let sender = display_name(value(from)).filter(|_| forwarder.is_none());
    Some(Header {
        lines: start..fields.last()?.1 + 1,
        subject: Some(subject),
        envelope: Envelope { sent: date_on(date), sender, forwarder, ..Envelope::default() },
    })
}

/// "On 5 March 2026 at 09:12, Sam <sam@example.com> wrote:", on one line or two.
fn attribution(lines: &[Line], start: usize) -> Option<Header> {
    let sent = date_on(&lines[start])?;
    let is_wrapped = |end: usize| {
        date_on(&lines[end]).is_none()
            && lines[start..=end].iter().any(|line| line.text.contains('@'))
    };
    let end = (start..lines.len()).take(2).find(|end| lines[*end].text.ends_with(':'))?;
    let tokens = lines[start..=end].iter().flat_map(|line| &line.tokens);
    let says_wrote = tokens.filter_map(|token| token.word()).any(|word| is_listed("wrote", word));
    (says_wrote && (end == start || is_wrapped(end))).then_some(Header {
        lines: start..end + 1,
        subject: None,
        envelope: Envelope { sent: Some(sent), ..Envelope::default() },
    })
}

/// Some mail programs put the forwarder's signature under the quoted email, after `--`.
fn before_signature(text: &[Line]) -> usize {
    let mut tail = text.iter().enumerate().rev().take_while(|(_, line)| !has_amount(line));
    tail.find(|(_, line)| line.text == "--").map_or(text.len(), |(at, _)| at)
}

fn field(line: &Line) -> Option<&'static str> {
    let name = fold(line.text.split_once(':')?.0);
    ESSENTIAL_FIELDS.into_iter().chain(["recipient"]).find(|field| is_listed(field, &name))
}

fn value(line: &Line) -> &str {
    line.text.split_once(':').map_or("", |(_, value)| value)
}

fn display_name(sender: &str) -> Option<String> {
    let name = sender.split(['<', '[']).next()?.trim_matches([' ', '\t', '"', '\'', '*']);
    (!name.is_empty() && !name.contains('@')).then(|| one_line(name, FIELD_CHARS_MAX))
}

fn date_on(line: &Line) -> Option<WrittenDate> {
    line.tokens.iter().find_map(|token| match token.value {
        Value::Date(date) => Some(date),
        _ => None,
    })
}

fn figures(line: &Line) -> impl Iterator<Item = Decimal> {
    line.tokens.iter().filter_map(|token| match token.value {
        Value::Number(number) => Some(number.value),
        _ => None,
    })
}

/// Not every currency has cents.
fn has_amount(line: &Line) -> bool {
    let has_currency = line.labels.iter().any(|label| matches!(label.term, Term::Currency(_)));
    line.has_price() || (has_currency && figures(line).next().is_some())
}

fn has_bill_number(line: &Line) -> bool {
    [NumberLabel::Invoice, NumberLabel::Receipt, NumberLabel::CreditNote]
        .into_iter()
        .any(|reference| line.has(Term::Reference(reference)))
}

fn is_listed(heading: &str, key: &str) -> bool {
    static PHRASES: LazyLock<BTreeMap<&str, BTreeSet<String>>> = LazyLock::new(|| {
        let table = rows(include_str!("../../data/mail.txt"));
        table.map(|(heading, phrases)| (heading, phrases.split(',').map(fold).collect())).collect()
    });
    PHRASES.get(heading).is_some_and(|phrases| phrases.contains(key))
}
