//! SWIFT's MT940 statements, with the German and Dutch ways of structuring their text.

use docket_core::money::{Currency, Money};
use jiff::civil::Date;
use rust_decimal::Decimal;

use crate::balances::settle_period;
use crate::values::{description, exact_amount, text};
use crate::{
    FilePosition, ROWS_MAX, StatedTransaction, Statement, StatementFormat, UnreadStatement,
};

/// A line of `:86:` this long was cut, perhaps in the middle of a word.
const WRAPPED_CHARS_MIN: usize = 61;

struct TaggedLines<'a> {
    place: FilePosition,
    tag: &'a str,
    lines: Vec<&'a str>,
}

pub fn is_one(head: &str) -> bool {
    lines(head)
        .filter_map(tagged)
        .filter(|(tag, _)| matches!(&tag[..2], "20" | "25" | "60" | "61"))
        .count()
        >= 2
}

pub fn read(file: &str) -> Result<Statement, UnreadStatement> {
    let mut statement = Statement::new(StatementFormat::Mt940);
    let (mut account, mut opening) = (None, None::<(Decimal, Currency)>);
    // Where the period's entries start, until its closing balance is seen.
    let mut open_since = Some(0);
    let fields = fields(file);
    for (at, TaggedLines { place, tag, lines }) in fields.iter().enumerate() {
        let count = statement.transactions.len();
        match &tag[..2] {
            "25" if at == 0 || fields[at - 1].tag != "86" => {
                (account, opening, open_since) = (text(lines[0]), None, Some(count))
            }
            "34" if *tag == "34F" => {
                return Err(UnreadStatement::no_statement("It is an interim report, MT942"));
            }
            "60" => (opening, open_since) = (balance(lines[0]), Some(count)),
            "61" if count == ROWS_MAX => return Err(UnreadStatement::too_many_rows()),
            "61" => {
                let entry = entry(lines[0].trim())
                    .ok_or_else(|| place.unlike(lines[0], "a date, a mark and an amount"))?;
                let notes = fields[at + 1..].iter().take_while(|it| matches!(it.tag, "86" | "NS"));
                let notes: Vec<&str> = notes.flat_map(|it| it.lines.iter().copied()).collect();
                let (account, currency) = (account.clone(), opening.map(|(_, currency)| currency));
                open_since.get_or_insert(count);
                statement.transactions.push(described(
                    StatedTransaction { account, currency, ..entry },
                    &notes,
                    &lines[1..],
                ));
            }
            "62" => {
                let entries = &mut statement.transactions[open_since.take().unwrap_or(count)..];
                let [opening, closing] =
                    [opening, balance(lines[0])].map(|it| it.map(|(amount, _)| amount));
                statement.balances =
                    statement.balances.and(settle_period(entries, opening, closing, *place));
            }
            _ => {}
        }
    }
    match (open_since, fields.last()) {
        (Some(_), Some(last)) => Err(last.place.cut_short()),
        _ => Ok(statement),
    }
}

/// German banks once wrote `@@` for a line's end.
fn lines(file: &str) -> impl Iterator<Item = &str> {
    let lines = file.lines().flat_map(|line| line.split('\r')).flat_map(|line| line.split("@@"));
    lines.map(|line| line.trim_matches(char::is_control))
}

/// `:61:` or `:60F:`, perhaps right after the envelope's `{4:`.
fn tagged(line: &str) -> Option<(&str, &str)> {
    let line = line.split_once("{4:").map_or(line, |(_, rest)| rest);
    let (tag, value) = line.trim_start().strip_prefix(':')?.split_once(':')?;
    let is_tag = matches!(
        tag.as_bytes(),
        [b'1'..=b'9', b'0'..=b'9'] | [b'1'..=b'9', b'0'..=b'9', b'A'..=b'Z'] | b"NS"
    );
    // A wrapped line may start with the end of a time, as in ":12:30".
    let is_known = is_tag && "20 21 25 28 34 60 61 62 64 65 86 90 NS".contains(&tag[..2]);
    is_known.then_some((tag, value))
}

fn fields(file: &str) -> Vec<TaggedLines<'_>> {
    let mut fields: Vec<TaggedLines> = Vec::new();
    for (number, line) in (1..).zip(lines(file)) {
        match (tagged(line), fields.last_mut()) {
            (Some((tag, value)), _) => fields.push(TaggedLines {
                place: FilePosition::Line(number),
                tag,
                lines: vec![value],
            }),
            (None, Some(last)) if !matches!(line.trim(), "" | "-") => last.lines.push(line),
            _ => {}
        }
    }
    fields
}

/// `C260105EUR1234,56`
fn balance(value: &str) -> Option<(Decimal, Currency)> {
    let value = value.trim();
    let size = exact_amount(value.get(10..)?.trim_end_matches(['-', '}']))?;
    Some((if value.starts_with('D') { -size } else { size }, value.get(7..10)?.parse().ok()?))
}

/// `2601050105DR12,50NTRFINV-17//8327`: value date, booking day, mark, funds letter, amount, type,
/// the customer's reference and the bank's.
fn entry(line: &str) -> Option<StatedTransaction> {
    let number = |digits: &str| digits.parse::<u8>().ok().and_then(|it| i8::try_from(it).ok());
    // Banks that count 30 days to a month give value dates such as 30 February.
    let day = |year: i16, digits: &str| {
        let month = Date::new(year, number(digits.get(..2)?)?, 1).ok()?;
        let day = number(digits.get(2..4)?).filter(|day| *day <= 31)?;
        month.with().day(day.min(month.days_in_month())).build().ok()
    };
    let year = i16::from(number(line.get(..2)?)?);
    let valued = day(year + if year < 80 { 2000 } else { 1900 }, line.get(2..6)?)?;
    let rest = line[6..].trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ');
    let date = match line[6..line.len() - rest.len()].trim() {
        "" | "0000" => valued,
        booked => {
            let years =
                (valued.year() - 1..=valued.year() + 1).filter_map(|year| day(year, booked));
            years.min_by_key(|date| date.duration_since(valued).abs())?
        }
    };

    let marks = [("RC", true), ("RD", false), ("C", false), ("D", true)];
    let (mark, is_out) = marks.into_iter().find(|(mark, _)| rest.starts_with(mark))?;
    let rest = rest[mark.len()..].trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == ' ');
    let references = rest.trim_start_matches(|c: char| c.is_ascii_digit() || ",.".contains(c));
    let size = exact_amount(&rest[..rest.len() - references.len()])?;
    let references = references.get(4..).unwrap_or_default();
    let (reference, bank_id) = references.split_once("//").unwrap_or((references, ""));
    Some(StatedTransaction {
        date,
        amount: if is_out { -size } else { size },
        other_date: Some(valued),
        reference: text(reference),
        bank_id: text(bank_id),
        is_reversal: mark.len() == 2,
        ..StatedTransaction::default()
    })
}

fn described(mut entry: StatedTransaction, notes: &[&str], extra: &[&str]) -> StatedTransaction {
    let joined = notes.concat();
    let purpose = if joined.get(3..4) == Some("?") {
        german(&joined, &mut entry)
    } else if let Some(purpose) = dutch(&joined, &mut entry) {
        purpose
    } else {
        let gap = |line: &str| if line.chars().count() < WRAPPED_CHARS_MIN { " " } else { "" };
        notes.iter().flat_map(|line| [*line, gap(line)]).collect()
    };
    entry.original = [joined.as_str()].iter().chain(extra).find_map(|text| {
        let value = text.split_once("/OCMT/")?.1.split('/').next()?;
        Some(Money::new(exact_amount(value.get(3..)?)?, value.get(..3)?.parse().ok()?))
    });
    let pieces = entry.counterparty.as_deref().into_iter().chain([purpose.as_str()]);
    entry.description = description(pieces.chain(extra.iter().copied()));
    entry
}

/// `166?00GUTSCHRIFT?20EREF+17?21SVWZ+Invoice?31DE89…?32Acme`
fn german(notes: &str, entry: &mut StatedTransaction) -> String {
    let subfields = || {
        notes.split('?').skip(1).filter_map(|it| Some((it.get(..2)?.parse::<u8>().ok()?, &it[2..])))
    };
    let joined = |is_wanted: fn(u8) -> bool| {
        subfields().filter(|it| is_wanted(it.0)).map(|it| it.1).collect::<String>()
    };
    entry.counterparty = text(&joined(|code| matches!(code, 32 | 33)));
    entry.counterparty_account = text(&joined(|code| matches!(code, 31 | 38)));
    let mut purpose = String::new();
    for (_, line) in subfields().filter(|it| matches!(it.0, 20..=29 | 60..=63)) {
        // A keyword starts a new item, and a line shorter than 27 characters ends one.
        let gaps = [line.get(4..5) == Some("+"), line.chars().count() < 27]
            .map(|it| if it { " " } else { "" });
        purpose.extend([gaps[0], line, gaps[1]]);
    }
    let end_to_end =
        purpose.split_once("EREF+").and_then(|(_, rest)| text(rest.split(' ').next()?));
    entry.reference = end_to_end.or(entry.reference.take());
    description([purpose.replace("SVWZ+", ""), joined(|code| code == 0)])
}

/// `/IBAN/NL91…/NAME/Acme/REMI/Invoice 17/EREF/17`, or `/CNTP/iban/bic/name/town/`.
fn dutch(notes: &str, entry: &mut StatedTransaction) -> Option<String> {
    const KEYS: &str = "ADDR BENM BIC CNTP CSID EREF IBAN ISDT MARF NAME ORDP PREF PURP REMI RTRN SVCL TRTP ULTC ULTD";
    let pieces: Vec<&str> = notes.split('/').collect();
    let value = |key: &str| {
        let after = &pieces[pieces.iter().position(|piece| *piece == key)? + 1..];
        Some(
            &after[..after
                .iter()
                .take_while(|piece| !KEYS.split(' ').any(|key| key == **piece))
                .count()],
        )
    };
    let whole = |key| text(value(key)?.join("/").trim_start_matches("USTD").trim_matches('/'));
    let party = |at: usize| text(value("CNTP")?.get(at)?);
    let (name, purpose) = (whole("NAME").or_else(|| party(2)), whole("REMI"));
    name.as_ref().or(purpose.as_ref())?;
    entry.counterparty = name;
    entry.counterparty_account = whole("IBAN").or_else(|| party(0));
    entry.reference = whole("EREF").or(entry.reference.take());
    Some(purpose.unwrap_or_default())
}
