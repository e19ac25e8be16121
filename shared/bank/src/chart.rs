//! A chart of accounts, as Xero and QuickBooks export it.

use docket_core::text::{fold, one_line};
use serde::{Deserialize, Serialize};

use crate::table::grid::{self, GridRow};
use crate::{UnreadStatement, decoded};

pub const CHART_BYTES_MAX: usize = 2 << 20;
/// Xero recommends 700 at most.
const ACCOUNTS_MAX: usize = 1500;
const TEXT_CHARS_MAX: usize = 150;

/// Headings, the more telling first.
const CODE: [&str; 7] =
    ["code", "accountcode", "accountnumber", "accountno", "number", "accnt", "no"];
const NAME: [&str; 5] = ["fullname", "accountname", "fullaccountname", "name", "account"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LedgerAccount {
    pub code: Option<String>,
    pub name: String,
}

pub fn read_chart(file: &[u8]) -> Result<Vec<LedgerAccount>, UnreadStatement> {
    if file.len() > CHART_BYTES_MAX {
        return Err(UnreadStatement::refused(
            "The file is larger than 2 MB, which no chart of accounts is.",
        ));
    }
    if file.starts_with(b"PK") || file.starts_with(b"\xd0\xcf") {
        return Err(UnreadStatement::refused("The file is a workbook. Save the chart as CSV."));
    }
    let rows = grid::plain(&decoded(file))?;
    let column = |row: &GridRow, names: &[&str]| {
        names.iter().find_map(|name| row.cells.iter().position(|cell| fold(cell) == *name))
    };
    let heading = rows.iter().position(|row| row.cells.len() > 1 && column(row, &NAME).is_some());
    let (start, name) = heading.and_then(|at| Some((at, column(&rows[at], &NAME)?))).ok_or_else(|| {
        UnreadStatement::refused("The file has no column of account names. Export the chart of accounts from Xero or QuickBooks as CSV.")
    })?;
    // QuickBooks heads its numbers "Account #".
    let numbered = rows[start].cells.iter().position(|cell| cell.ends_with('#'));
    let code = column(&rows[start], &CODE).or(numbered).filter(|code| *code != name);
    let text = |row: &GridRow, column| {
        Some(one_line(row.get(column), TEXT_CHARS_MAX)).filter(|it| !it.is_empty())
    };
    let account = |row: &GridRow| {
        Some(LedgerAccount { code: code.and_then(|it| text(row, it)), name: text(row, name)? })
    };
    // A footer has one cell.
    let accounts: Vec<_> =
        rows[start + 1..].iter().filter(|row| row.cells.len() > 1).filter_map(account).collect();
    match accounts.len() {
        0 => Err(UnreadStatement::refused("The chart has headings, and no accounts.")),
        1..=ACCOUNTS_MAX => Ok(accounts),
        _ => Err(UnreadStatement::refused(
            "The chart has more than 1,500 accounts. Keep those for costs.",
        )),
    }
}
