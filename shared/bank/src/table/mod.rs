//! CSV files and workbooks, in any bank's layout.
//!
//! Each step looks at the whole table: [`columns`], then [`entries`], [`dates`], [`figures`],
//! [`amounts`] and [`sign`]. What a step cannot prove becomes a [`Question`].

mod amounts;
mod cells;
mod columns;
mod dates;
mod entries;
mod facts;
mod figures;
mod grid;
mod sign;

use docket_core::typed::DateOrder;

use self::amounts::{Amounts, Table};
use self::columns::{Columns, Role};
use self::entries::{Entries, NO_DATE};
use self::facts::Facts;
use self::figures::Figures;
use self::grid::Row;
use crate::{Answers, Balances, Format, Question, Spending, Statement, Unread};

pub fn read_text(text: &str, answers: Answers) -> Result<Statement, Unread> {
    read(&grid::of_text(text)?, Format::Csv, answers)
}

/// Other sheets may hold notes or a summary, but only one may hold transactions.
pub fn read_workbook(file: &[u8], answers: Answers) -> Result<Statement, Unread> {
    let mut sheets = grid::of_workbook(file)?;
    let has_headings = |rows: &Vec<Row>| {
        Columns::find(rows).is_ok_and(|(_, start)| {
            rows[..start].last().is_some_and(columns::names_columns) && start < rows.len()
        })
    };
    if sheets.iter().any(has_headings) {
        sheets.retain(has_headings);
    }
    sheets.retain(|rows| Columns::find(rows).is_ok());
    match sheets.as_slice() {
        [] => Err(Unread::no_statement("No row has both a date and an amount")),
        [rows] => read(rows, Format::Excel, answers),
        _ => Err(Unread::refused(
            "Several sheets hold transactions. Save each as a file of its own.",
        )),
    }
}

fn read(rows: &[Row], format: Format, answers: Answers) -> Result<Statement, Unread> {
    let (columns, start) = Columns::find(rows)?;
    let (title, body) = rows.split_at(start);
    let mut money = columns.ranked(Role::BookedAmount..=Role::Credit);
    if money.is_empty() {
        money.extend(columns.all(Role::Figure));
    }
    let Entries { all: entries, date_column, unbooked } = entries::find(body, &columns, &money)?;
    let is_entry = |row: &&Row| {
        cells::date(row.get(date_column)).is_some()
            && money.iter().any(|it| cells::amount(row.get(*it)).is_some())
    };
    if let Some(row) = title.iter().filter(is_entry).find(|row| {
        entries.first().is_some_and(|first| row.cells.len() == first.row.cells.len())
            && !row.cells.iter().any(|it| entries::is_summary(it))
    }) {
        return Err(row
            .place
            .refuse("a transaction stands above the headings. Move the headings to the top."));
    }

    let mut questions = Vec::new();
    let order = dates::order(&entries, date_column, answers.date_order)?;
    let order = or_ask(order, DateOrder::DayFirst, &mut questions);
    let mut figures = Figures::of(&entries, &columns);
    let currency = facts::any_currency(title, &columns, &entries, &figures).or(answers.currency);
    or_ask(figures.settle_decimal_mark(&entries, currency), (), &mut questions);

    let table = Table { columns: &columns, entries: &entries, figures: &figures };
    let mut amounts = table.amounts()?;
    refuse_faulty_rows(&table, &amounts)?;
    let spending = sign::spending(&table, &amounts, answers.spending);
    if or_ask(spending, Spending::Negative, &mut questions) == Spending::Positive {
        table.booked().for_each(|at| amounts.values[at] = -amounts.values[at]);
    }
    or_ask(table.settle_fees(&mut amounts, answers.fees), (), &mut questions);
    if !questions.is_empty() {
        return Err(Unread::Open { layout: columns.layout(), questions });
    }

    let facts = Facts::new(&table, &amounts, title, order);
    let transactions = table.booked().filter_map(|at| facts.transaction(at)).collect();
    Ok(Statement { format, transactions, unbooked, balances: amounts.check.verdict })
}

/// Goes on with a stand-in, so that every question is asked at once.
fn or_ask<T>(settled: Result<T, Question>, stand_in: T, questions: &mut Vec<Question>) -> T {
    settled.map_err(|question| questions.push(question)).unwrap_or(stand_in)
}

fn refuse_faulty_rows(table: &Table, amounts: &Amounts) -> Result<(), Unread> {
    let (columns, width) = (table.columns, table.columns.headings.len());
    let is_within_headings = |at: &usize| table.entries[*at].row.cells.len() <= width;
    let are_most_within =
        table.booked().filter(is_within_headings).count() * 2 >= table.booked().count();
    for at in table.booked() {
        let (entry, row) = (&table.entries[at], table.entries[at].row);
        // Some banks date only a day's first row, but an undated row may as well be a sum.
        if entry.is_undated && amounts.check.verdict != Balances::Agreed {
            return Err(row.place.refuse(NO_DATE));
        }
        let is_unreadable = |column: &&usize| {
            !row.get(**column).is_empty() && table.figures.cell(**column, at).is_none()
        };
        if let Some(column) = amounts.columns.iter().find(is_unreadable) {
            return Err(row.place.unlike(row.get(*column), "an amount"));
        }
        if amounts.columns.iter().all(|column| row.get(*column).is_empty()) {
            return Err(row.place.refuse("the amount is missing. Fill it in, or delete the row."));
        }
        let is_split = |column: &usize| {
            row.get(column + 1).bytes().next().is_some_and(|it| it.is_ascii_digit())
                && table.figures.cell(*column, at).is_some_and(|it| it.decimal_mark.is_none())
        };
        if width > 0
            && !is_within_headings(&at)
            && (are_most_within || amounts.columns.iter().any(is_split))
            && amounts.check.verdict != Balances::Agreed
            && columns.roles[amounts.columns[0]] != Role::Figure
        {
            return Err(row.place.refuse(
                "there are more cells than headings, so a value may have been split at a separator. Put it in quotation marks.",
            ));
        }
    }
    Ok(())
}
