//! `/docket missing` and `/docket due`

use docket_books::{Actor, Debt, Error, TransactionFilter, TransactionStatus, TransactionView};
use docket_core::decision::Cause;
use docket_core::money::Money;
use docket_slack::blocks::{Post, RichText, shortened};

use crate::SlackApp;
use crate::lists::{counted, fitted, noting_rest};

const LINES_MAX: usize = 30;
const NAME_CHARS_MAX: usize = 80;

impl SlackApp {
    pub(crate) async fn missing(&self, actor: &Actor) -> Result<Post, Error> {
        let statuses = TransactionStatus::UNEXPLAINED.into();
        let filter = TransactionFilter { statuses, ..TransactionFilter::default() };
        let missing = self.books.transactions(actor, &filter).await?;
        let post = match missing.is_empty() {
            true => Post::saying("No imported spending lacks a receipt."),
            false => missing_receipts(&missing),
        };
        Ok(match actor.sees_all() {
            true => post,
            false => post.context(RichText::new("This shows only the cards that you hold.")),
        })
    }

    pub(crate) async fn due(&self, actor: &Actor, whom: &str) -> Result<Post, Error> {
        let to_people = whom.trim_start_matches('-').eq_ignore_ascii_case("people");
        if !to_people && !whom.is_empty() {
            return Err(Cause::Invalid.because("Type /docket due, or /docket due people.").into());
        }
        let owed = self.books.owed(actor, to_people).await?;
        if owed.0.is_empty() {
            return Ok(Post::saying("Nothing is owed."));
        }
        let sums = if to_people { owed.by(|debt| debt.to.as_str()) } else { owed.by_age() };
        let sum = |(name, sum): &(&str, Money)| {
            RichText::new(shortened(name, NAME_CHARS_MAX)).text(": ").bold(sum)
        };
        let lines: Vec<_> = sums.iter().map(sum).chain(owed.0.iter().map(debt_line)).collect();
        let heading = format!("Still owed on {}", counted(owed.0.len(), "bill"));
        Ok(list(&heading, &lines, "The command docket due prints them all."))
    }
}

/// Newest first, since those receipts are the likeliest to be found.
pub fn missing_receipts(missing: &[TransactionView]) -> Post {
    let line = |it: &TransactionView| {
        let (spent, text) =
            (Money::new(-it.amount, it.currency), shortened(&it.description, NAME_CHARS_MAX));
        let hint = if it.status == TransactionStatus::Suggested {
            " · a filed bill may match"
        } else {
            ""
        };
        RichText::new(format!("• {} · {spent} · {text} · {}{hint}", it.date, it.account))
    };
    let heading = format!("No receipt yet for {}", counted(missing.len(), "payment"));
    list(&heading, &Vec::from_iter(missing.iter().rev().map(line)), "They are older.")
}

fn debt_line(debt: &Debt) -> RichText {
    let (to, owed) = (shortened(&debt.to, NAME_CHARS_MAX), Money::new(debt.owed, debt.currency));
    RichText::new(format!("• {} · {to} · {owed} · ", debt.due_date)).code(&debt.record)
}

fn list(heading: &str, lines: &[RichText], advice: &str) -> Post {
    fitted(lines.len().min(LINES_MAX), |shown| {
        let post = Post::default().section(RichText::default().bold(heading));
        noting_rest(post.lines(lines[..shown].iter().cloned()), shown, lines.len(), advice)
    })
}
