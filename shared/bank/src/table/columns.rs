//! What each column is for, from its heading and from what stands under it.

use super::cells::{self, Direction};
use super::grid::GridRow;
use crate::UnreadStatement;
use crate::words::CellWords;

/// Rows that are looked at for the headings, and for what a column holds.
const SAMPLE_ROWS: usize = 200;

/// Where several could serve, the earlier is preferred.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ColumnRole {
    BookingDate,
    Date,
    PurchaseDate,
    ValueDate,
    BookedAmount,
    Amount,
    Debit,
    Credit,
    Fee,
    Balance,
    Original,
    /// Money under no heading that Docket knows.
    Figure,
    Direction,
    Currency,
    Status,
    Account,
    BankId,
    Counterparty,
    CounterpartyAccount,
    Description,
    Reference,
    /// Words under no heading that Docket knows.
    Text,
    WholeNumber,
    Unused,
}

/// In each group the first list that a heading matches wins, so "Debit amount" is a debit.
const DATES: [(&str, ColumnRole); 4] = [
    ("booking date", ColumnRole::BookingDate),
    ("value date", ColumnRole::ValueDate),
    ("purchase date", ColumnRole::PurchaseDate),
    ("date", ColumnRole::Date),
];
const MONEY: [(&str, ColumnRole); 7] = [
    ("balance", ColumnRole::Balance),
    ("original", ColumnRole::Original),
    ("fee", ColumnRole::Fee),
    ("debit", ColumnRole::Debit),
    ("credit", ColumnRole::Credit),
    ("booked amount", ColumnRole::BookedAmount),
    ("amount", ColumnRole::Amount),
];

pub struct Columns {
    /// Empty if the table has none.
    pub headings: Vec<String>,
    pub roles: Vec<ColumnRole>,
}

impl Columns {
    /// Also gives how many rows come before the first under the headings.
    pub fn find(rows: &[GridRow]) -> Result<(Self, usize), UnreadStatement> {
        let sample = &rows[..rows.len().min(SAMPLE_ROWS)];
        // A title's "Period, Total debits" has one row under it, and then the real headings.
        let is_title = |at: usize| sample.iter().skip(at + 1).take(2).any(names_columns);
        let known = (0..sample.len()).find(|at| names_columns(&sample[*at]) && !is_title(*at));
        let width = |row: &GridRow| row.cells.iter().filter(|cell| !cell.is_empty()).count();
        let widest = sample.iter().filter(|row| cells::may_be_entry(&row.cells)).map(width).max();
        // A title may have a date and a balance, but it is narrower than the table.
        let first_entry = sample
            .iter()
            .position(|row| cells::may_be_entry(&row.cells) && Some(width(row) * 2) > widest);
        let start = known.map(|at| at + 1).or(first_entry);
        let start = start
            .ok_or_else(|| UnreadStatement::no_statement("No row has both a date and an amount"))?;
        let is_headings = |row: &&GridRow| {
            known.is_some()
                || (Some(width(row)) >= widest
                    && !row.cells.iter().any(|it| cells::amount(it).is_some()))
        };
        let headings = rows[..start]
            .last()
            .filter(is_headings)
            .map(|row| row.cells.clone())
            .unwrap_or_default();

        // Spread over the file, since a column may be empty for long stretches.
        let body = &rows[start..];
        let is_dated =
            |row: &&GridRow| row.cells.iter().any(|cell| cells::headed_date(cell).is_some());
        let entries: Vec<&GridRow> =
            body.iter().step_by(body.len() / SAMPLE_ROWS + 1).filter(is_dated).collect();
        let count =
            body.iter().map(|row| row.cells.len()).chain([headings.len()]).max().unwrap_or(0);
        let role = |column: usize| {
            let filled = |row: &&GridRow| !row.get(column).is_empty();
            let mut values: Vec<&str> =
                entries.iter().copied().filter(filled).map(|row| row.get(column)).collect();
            if values.is_empty() {
                values.extend(
                    body.iter()
                        .filter(filled)
                        .filter(is_dated)
                        .take(SAMPLE_ROWS)
                        .map(|row| row.get(column)),
                );
            }
            role(headings.get(column).map_or("", String::as_str), &values)
        };
        let mut roles: Vec<ColumnRole> = (0..count).map(role).collect();
        // Yen and won have no decimals to tell money from a code by.
        let has_money = roles.iter().any(|it| {
            (ColumnRole::BookedAmount..=ColumnRole::Credit).contains(it)
                || *it == ColumnRole::Figure
        });
        for role in roles.iter_mut().filter(|role| **role == ColumnRole::WholeNumber && !has_money)
        {
            *role = ColumnRole::Figure;
        }
        Ok((Self { headings, roles }, start))
    }

    pub fn all(&self, role: ColumnRole) -> impl Iterator<Item = usize> {
        (0..self.roles.len()).filter(move |column| self.roles[*column] == role)
    }

    pub fn first(&self, role: ColumnRole) -> Option<usize> {
        self.all(role).next()
    }

    /// The columns with one of these roles, the preferred first.
    pub fn ranked(&self, roles: std::ops::RangeInclusive<ColumnRole>) -> Vec<usize> {
        let mut columns: Vec<usize> =
            (0..self.roles.len()).filter(|it| roles.contains(&self.roles[*it])).collect();
        columns.sort_by_key(|column| self.roles[*column]);
        columns
    }

    pub fn heading(&self, column: usize) -> &str {
        self.headings.get(column).map_or("", String::as_str)
    }

    /// The same for every export of one bank's account.
    pub fn layout(&self) -> String {
        match self.headings.len() {
            0 => format!("{} columns", self.roles.len()),
            _ => self
                .headings
                .iter()
                .map(|it| docket_core::text::fold(it))
                .collect::<Vec<_>>()
                .join(","),
        }
    }
}

/// Whether the row is headings, with one for a date and another for an amount.
pub fn names_columns(row: &GridRow) -> bool {
    if row.cells.iter().any(|cell| cells::date(cell).is_some() || cells::amount(cell).is_some()) {
        return false;
    }
    let words: Vec<CellWords> = row.cells.iter().map(|cell| CellWords::of(cell)).collect();
    let is_amount =
        |words: &CellWords| money_role(words).is_some_and(|role| role <= ColumnRole::Credit);
    let date = words.iter().position(|words| named(words, &DATES).is_some());
    date.is_some_and(|date| {
        words.iter().enumerate().any(|(at, words)| at != date && is_amount(words))
    })
}

fn named(heading: &CellWords, lists: &[(&str, ColumnRole)]) -> Option<ColumnRole> {
    let whole = lists.iter().find(|(list, _)| heading.are(list));
    whole.or_else(|| lists.iter().find(|(list, _)| heading.have_in_compound(list))).map(|it| it.1)
}

fn money_role(heading: &CellWords) -> Option<ColumnRole> {
    match named(heading, &MONEY) {
        _ if heading.are("credit alone") => Some(ColumnRole::Credit),
        _ if heading.have("not money") && !heading.have("including") => Some(ColumnRole::Unused),
        Some(ColumnRole::Debit) if heading.have_in_compound("credit") => Some(ColumnRole::Amount),
        role => role,
    }
}

/// `values` are the column's filled cells. A heading counts only where they bear it out.
fn role(heading: &str, values: &[&str]) -> ColumnRole {
    let words = CellWords::of(heading);
    let mostly =
        |is: &dyn Fn(&str) -> bool| values.iter().filter(|it| is(it)).count() * 2 >= values.len();
    if let Some(role) =
        named(&words, &DATES).filter(|_| mostly(&|it| cells::headed_date(it).is_some()))
        && (!values.is_empty() || money_role(&words).is_none())
    {
        return role;
    }
    let is_numeric = mostly(&|it| cells::amount(it).is_some());
    if let Some(role) = money_role(&words).filter(|role| is_numeric && *role != ColumnRole::Unused)
    {
        return role;
    }
    if values.is_empty() {
        return ColumnRole::Unused;
    }
    if let Some(directions) =
        values.iter().map(|it| cells::direction(it)).collect::<Option<Vec<_>>>()
    {
        // A column that always says "Credit" may name the kind of card.
        let has_both = [Direction::In, Direction::Out].iter().all(|it| directions.contains(it));
        let is_mark = values.iter().all(|it| it.len() == 2);
        if has_both || is_mark || words.have("direction") {
            return ColumnRole::Direction;
        }
    }
    let is_code = |it: &str| it.len() == 3 && !it.contains(char::is_lowercase);
    if values.iter().all(|it| {
        cells::currency(it).is_some() && (is_code(it) || words.have_in_compound("currency"))
    }) {
        return ColumnRole::Currency;
    }
    let by_whole_heading = [("account", ColumnRole::Account), ("bank id", ColumnRole::BankId)];
    if let Some((_, role)) = by_whole_heading.into_iter().find(|(list, _)| words.are(list)) {
        return role;
    }
    let texts = [
        ("status", ColumnRole::Status),
        ("counterparty account", ColumnRole::CounterpartyAccount),
        ("reference", ColumnRole::Reference),
        ("counterparty", ColumnRole::Counterparty),
        ("description", ColumnRole::Description),
    ];
    let looks_like_money = |it: &&str| cells::amount(it).is_some_and(|it| it.looks_like_money());
    match named(&words, &texts) {
        Some(ColumnRole::Counterparty | ColumnRole::Description) if words.have("not money") => {
            ColumnRole::Unused
        }
        Some(ColumnRole::Counterparty | ColumnRole::Description) | None
            if is_numeric && values.iter().any(looks_like_money) && !words.have("not money") =>
        {
            ColumnRole::Figure
        }
        Some(role) => role,
        None if words.have("not money") => ColumnRole::Unused,
        None if mostly(&|it| cells::date(it).is_some()) => {
            if heading.is_empty() {
                ColumnRole::Date
            } else {
                ColumnRole::ValueDate
            }
        }
        None if is_numeric => ColumnRole::WholeNumber,
        None if mostly(&|it| {
            CellWords::of(it).are("unbooked") || CellWords::of(it).are("booked")
        }) =>
        {
            ColumnRole::Status
        }
        None => ColumnRole::Text,
    }
}
