//! OFX and QFX, as SGML or XML. Banks mix the two and mislabel them, so the header is not read.

use std::collections::HashMap;

use docket_core::money::{Currency, Money};
use rust_decimal::Decimal;

use crate::values::{description, exact_amount, leading_date, text};
use crate::words::is_balance_label;
use crate::{
    Answers, FilePosition, Question, ROWS_MAX, SpendingSign, StatedTransaction, Statement,
    StatementFormat, UnreadStatement,
};

/// The first value of each tag in a transaction.
type TagValues = HashMap<String, String>;

pub fn read(file: &str, answers: Answers) -> Result<Statement, UnreadStatement> {
    let mut statement = Statement::new(StatementFormat::Ofx);
    let (mut account, mut currency) = (None, None);
    let (mut fields, mut count) = (None::<TagValues>, 0);
    let (mut has_statement, mut is_whole) = (false, false);
    let mut debits = Vec::new();
    for (tag, value) in tags(file) {
        let ends_entry = matches!(&*tag, "STMTTRN" | "/STMTTRN" | "/BANKTRANLIST" | "/OFX");
        if let Some(fields) = fields.take_if(|_| ends_entry)
            && let Some(entry) = entry(&fields, currency, FilePosition::Entry(count))?
        {
            if fields.get("TRNTYPE").is_some_and(|kind| kind.eq_ignore_ascii_case("DEBIT")) {
                debits.push((statement.transactions.len(), FilePosition::Entry(count)));
            }
            statement.transactions.push(StatedTransaction { account: account.clone(), ..entry });
        }
        match (&*tag, &mut fields) {
            (_, Some(fields)) => drop(fields.entry(tag).or_insert(value)),
            ("STMTTRN", _) if count == ROWS_MAX => return Err(UnreadStatement::too_many_rows()),
            ("STMTTRN", _) => (fields, count) = (Some(TagValues::new()), count + 1),
            ("STMTTRNP", _) => statement.unbooked += 1,
            ("STMTRS" | "CCSTMTRS", _) => (has_statement, account, currency) = (true, None, None),
            ("INVTRAN", _) => {
                return Err(UnreadStatement::no_statement("It holds trades in securities"));
            }
            ("ACCTID", _) => account = text(&value),
            ("CURDEF", _) => currency = value.parse().ok(),
            ("OFX" | "/OFX", _) => is_whole = tag == "/OFX",
            _ => {}
        }
    }
    if !is_whole {
        return Err(FilePosition::Entry(count.max(1)).cut_short());
    }
    if !has_statement && count == 0 {
        return Err(UnreadStatement::no_statement("It is an OFX message with no account in it"));
    }
    settle_sign(&mut statement.transactions, &debits, answers)?;
    Ok(statement)
}

/// Amounts outrank types, which banks set carelessly. Debits that are all positive are a question.
fn settle_sign(
    transactions: &mut [StatedTransaction],
    debits: &[(usize, FilePosition)],
    answers: Answers,
) -> Result<(), UnreadStatement> {
    let is_positive = |(at, _): &(usize, FilePosition)| transactions[*at].amount > Decimal::ZERO;
    let Some(&(first, place)) = debits.first().filter(|_| debits.iter().all(is_positive)) else {
        return Ok(());
    };
    let is_unsigned = transactions.iter().all(|it| it.amount >= Decimal::ZERO);
    match answers.spending {
        Some(SpendingSign::Negative) => {}
        Some(SpendingSign::Positive) if is_unsigned => {
            debits.iter().for_each(|(at, _)| transactions[*at].amount.set_sign_negative(true));
        }
        Some(SpendingSign::Positive) => {
            transactions.iter_mut().for_each(|it| it.amount = -it.amount)
        }
        None => {
            let question =
                Question::Spending { place, value: transactions[first].amount.to_string() };
            return Err(UnreadStatement::Open { layout: "ofx".into(), questions: vec![question] });
        }
    }
    Ok(())
}

/// `None` for a row that only states a balance.
fn entry(
    fields: &TagValues,
    currency: Option<Currency>,
    place: FilePosition,
) -> Result<Option<StatedTransaction>, UnreadStatement> {
    let field = |tag: &str| fields.get(tag).map_or("", String::as_str);
    let description = description([field("NAME"), field("EXTDNAME"), field("MEMO")]);
    if field("TRNAMT") == "." || is_balance_label(&description) {
        return Ok(None);
    }
    let amount =
        exact_amount(field("TRNAMT")).ok_or_else(|| place.unlike(field("TRNAMT"), "an amount"))?;
    let date =
        leading_date(field("DTPOSTED")).ok_or_else(|| place.unlike(field("DTPOSTED"), "a date"))?;
    // Under ORIGCURRENCY the amount is already converted. Under CURRENCY it is not.
    let (named, is_converted) = (field("CURSYM").parse().ok(), fields.contains_key("ORIGCURRENCY"));
    let original = named.filter(|_| is_converted).and_then(|currency| {
        Some(Money::new(amount.checked_div(exact_amount(field("CURRATE"))?)?, currency))
    });
    Ok(Some(StatedTransaction {
        date,
        amount,
        currency: named.filter(|_| !is_converted).or(currency),
        description,
        bank_id: text(field("FITID")),
        other_date: leading_date(field("DTUSER")),
        counterparty: text(field("NAME")),
        counterparty_account: text(field("ACCTID")),
        reference: text(field("REFNUM")).or_else(|| text(field("CHECKNUM"))),
        original,
        ..StatedTransaction::default()
    }))
}

/// Each tag in upper case, with the text that follows it.
fn tags(file: &str) -> impl Iterator<Item = (String, String)> {
    let mut rest = next_tag(file).1;
    std::iter::from_fn(move || {
        let (tag, after) = rest.strip_prefix('<')?.split_once('>')?;
        let value;
        (value, rest) = match after.trim_start().strip_prefix("<![CDATA[") {
            Some(data) => {
                let (value, after) = data.split_once("]]>")?;
                (value.to_owned(), next_tag(after).1)
            }
            None => {
                let (value, after) = next_tag(after);
                (unescaped(value.trim()), after)
            }
        };
        Some((tag.split_whitespace().next().unwrap_or_default().to_ascii_uppercase(), value))
    })
}

/// Splits before the next tag. A `<` that starts none is text.
fn next_tag(text: &str) -> (&str, &str) {
    let starts_tag = |at: &usize| {
        let name = text[at + 1..].trim_start_matches('/');
        let after =
            name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "._".contains(c));
        name.starts_with(char::is_alphabetic)
            && [">", "/>", " />", " xmlns"].iter().any(|end| after.starts_with(end))
    };
    text.split_at(text.match_indices('<').map(|(at, _)| at).find(starts_tag).unwrap_or(text.len()))
}

/// A bare `&` stays as it is.
fn unescaped(value: &str) -> String {
    let mut pieces = value.split('&');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let entity = piece.split_once(';').and_then(|(name, rest)| {
            let character = match name {
                "amp" => '&',
                "lt" => '<',
                "gt" => '>',
                "quot" => '"',
                "apos" => '\'',
                "nbsp" => ' ',
                _ => char::from_u32(name.strip_prefix('#')?.parse().ok()?)?,
            };
            Some((character, rest))
        });
        let (character, rest) = entity.unwrap_or(('&', piece));
        text.push(character);
        text.push_str(rest);
    }
    text
}
