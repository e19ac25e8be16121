//! Turns a bank's export into booked transactions, with no set-up for each bank. It also reads the
//! two other tables that the books take in: the ECB's rates, and a chart of accounts.
//!
//! Everything here is pure: no clock, setting or locale takes part, so one file and one set of
//! [`Answers`] always give the same transactions. The parsers see untrusted bytes, so callers run
//! [`read`] in a process that they can afford to lose.

mod balances;
mod camt;
mod chart;
mod mt940;
mod ofx;
mod position;
mod question;
mod rates;
mod statement;
mod table;
mod unread;
mod values;
mod words;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use docket_core::media::{FILE_BYTES_MAX, Media};

pub use chart::{CHART_BYTES_MAX, LedgerAccount, read_chart};
pub use position::FilePosition;
pub use question::{Answers, Fees, Question, SpendingSign};
pub use rates::{DailyRates, RATES_BYTES_MAX, read_rates};
pub use statement::{Balances, Detail, StatedTransaction, Statement, StatementFormat};
pub use unread::UnreadStatement;

/// Of a table, and of transactions in any format. A busy account's ten years.
pub const ROWS_MAX: usize = 100_000;

/// The format comes from the bytes, never from a file's name.
pub fn read(file: &[u8], answers: Answers) -> Result<Statement, UnreadStatement> {
    let statement = match file {
        _ if file.len() > FILE_BYTES_MAX => Err(UnreadStatement::too_large()),
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            table::read_workbook(file, answers)
        }
        _ => match Media::of(file) {
            Ok(Media::Xml | Media::Email) | Err(_) => read_text(&decoded(file), answers),
            Ok(_) => Err(UnreadStatement::no_statement("It is a PDF or a picture")),
        },
    };
    statement?.completed(answers)
}

/// A byte-order mark overrules the detector.
fn decoded(file: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(file, true);
    detector.guess(None, Utf8Detection::Allow).decode(file).0.into_owned()
}

fn read_text(text: &str, answers: Answers) -> Result<Statement, UnreadStatement> {
    let start = text.trim_start();
    let head = start[..start.floor_char_boundary(4096)].to_ascii_uppercase();
    let is_markup = head.starts_with('<');
    if head.starts_with("OFXHEADER") || head.contains("<OFX") {
        ofx::read(text, answers)
    } else if is_markup && head.contains("BKTOCSTMR") {
        camt::read(start)
    } else if mt940::is_one(&head) {
        mt940::read(text)
    } else if is_markup {
        Err(UnreadStatement::refused(
            "The file is a web page, or XML that is no statement. If it opens in a spreadsheet, \
             save it there as CSV or .xlsx.",
        ))
    } else if start.is_empty() {
        Err(UnreadStatement::no_statement("It is empty"))
    } else {
        table::read_text(text, answers)
    }
}
