//! CSV files and workbooks, in any bank's layout.
//!
//! Each step looks at the whole table: [`columns`], then [`entries`], [`dates`], [`figures`],
//! [`amounts`] and [`sign`]. What a step cannot prove becomes a [`Question`].

mod amounts;
mod cells;
mod columns;
mod dates;
mod directions;
mod entries;
mod facts;
mod faults;
mod figures;
pub(crate) mod grid;
mod sign;

use docket_core::typed::DateOrder;

use self::amounts::AmountColumns;
use self::columns::{ColumnRole, Columns};
use self::entries::DatedRows;
use self::facts::Facts;
use self::figures::Figures;
use self::grid::GridRow;
use crate::{Answers, Question, SpendingSign, Statement, StatementFormat, UnreadStatement};

pub fn read_text(text: &str, answers: Answers) -> Result<Statement, UnreadStatement> {
    read(&grid::of_text(text)?, StatementFormat::Csv, answers)
}

/// Other sheets may hold notes or a summary, but only one may hold transactions.
pub fn read_workbook(file: &[u8], answers: Answers) -> Result<Statement, UnreadStatement> {
    let mut sheets = grid::of_workbook(file)?;
    let has_headings = |rows: &Vec<GridRow>| {
        Columns::find(rows).is_ok_and(|(_, start)| {
            rows[..start].last().is_some_and(columns::names_columns) && start < rows.len()
        })
    };
    if sheets.iter().any(has_headings) {
        sheets.retain(has_headings);
    }
    sheets.retain(|rows| Columns::find(rows).is_ok());
    match sheets.as_slice() {
        [] => Err(UnreadStatement::no_statement("No row has both a date and an amount")),
        [rows] => read(rows, StatementFormat::Excel, answers),
        _ => Err(UnreadStatement::refused(
            "Several sheets hold transactions. Save each as a file of its own.",
        )),
    }
}

fn read(
    rows: &[GridRow],
    format: StatementFormat,
    answers: Answers,
) -> Result<Statement, UnreadStatement> {
    let (columns, start) = Columns::find(rows)?;
    let (title, body) = rows.split_at(start);
    let mut money = columns.ranked(ColumnRole::BookedAmount..=ColumnRole::Credit);
    if money.is_empty() {
        money = columns.ranked(ColumnRole::Original..=ColumnRole::Figure);
    }
    let DatedRows { all: entries, date_column, unbooked } = entries::find(body, &columns, &money)?;

    let mut questions = Vec::new();
    let order = dates::order(&entries, date_column, answers.date_order)?;
    let order = or_ask(order, DateOrder::DayFirst, &mut questions);
    let mut figures = Figures::of(&entries, &columns);
    let currency = facts::any_currency(title, &columns, &entries, &figures).or(answers.currency);
    or_ask(figures.settle_decimal_mark(&entries, currency), (), &mut questions);

    let table = AmountColumns { columns: &columns, entries: &entries, figures: &figures };
    let mut amounts = table.amounts()?;
    faults::in_title(title, &table, &amounts, date_column)?;
    faults::in_rows(&table, &amounts)?;
    faults::in_signs(&table, &amounts)?;
    let spending = sign::spending(&table, &amounts, answers.spending);
    if or_ask(spending, SpendingSign::Negative, &mut questions) == SpendingSign::Positive {
        table.booked().for_each(|at| amounts.values[at] = -amounts.values[at]);
    }
    or_ask(table.settle_fees(&mut amounts, answers.fees), (), &mut questions);
    if !questions.is_empty() {
        return Err(UnreadStatement::Open { layout: columns.layout(), questions });
    }

    let facts = Facts::new(&table, &amounts, title, order);
    let transactions = table.booked().filter_map(|at| facts.transaction(at)).collect();
    Ok(Statement { format, transactions, unbooked, balances: amounts.check.verdict })
}

/// Goes on with a stand-in, so that every question is asked at once.
fn or_ask<T>(settled: Result<T, Question>, stand_in: T, questions: &mut Vec<Question>) -> T {
    settled.map_err(|question| questions.push(question)).unwrap_or(stand_in)
}
