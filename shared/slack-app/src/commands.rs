//! `/docket`. Every answer is private to whoever asked.

use docket_books::{Filter, Totals};
use docket_core::Fault;
use docket_core::decision::Subject;
use docket_core::ids::RecordId;
use docket_core::job::Deadline;
use docket_core::money::Money;
use docket_core::text::{clip, one_line};
use docket_core::typed::{self, Mistyped, Month};
use docket_slack::blocks::{Post, Text, shortened};
use docket_slack::reply::card;
use docket_slack::task::Task;

use crate::SlackApp;
use crate::lists::{self, counted, fitted, noting_rest};

const RESULTS_MAX: usize = 20;
const UNDERSTOOD_CHARS_MAX: usize = 300;
const CARDS_MAX: usize = 5;
const TRAIL_LINES_MAX: usize = 40;
const TRAIL_CHARS_MAX: usize = 500;
const TOTALS_LINES_MAX: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command<'a> {
    Search(&'a str),
    Review,
    Why(&'a str),
    Totals(&'a str),
    Export(&'a str),
    Help,
    Unknown(&'a str),
}

impl<'a> Command<'a> {
    pub fn parse(text: &'a str) -> Self {
        let text = text.trim();
        let (verb, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let rest = rest.trim();
        let month = rest.trim_start_matches("--month").trim_start_matches([' ', '=']);
        match verb.to_lowercase().as_str() {
            "" | "help" | "--help" | "?" => Self::Help,
            "search" | "find" | "list" => Self::Search(rest),
            "review" | "reviews" => Self::Review,
            "why" | "show" => Self::Why(rest),
            "totals" | "total" => Self::Totals(month),
            "export" => Self::Export(month),
            _ => Self::Unknown(verb),
        }
    }
}

pub fn help() -> Post {
    let commands = [
        ("search acme march", "find bills by vendor, number, amount or month"),
        ("review", "what waits for a person, with its buttons"),
        ("why RECORD", "what happened to a document, and why"),
        ("totals [MONTH]", "sums by currency, category and tax rate; this month by default"),
        ("export [MONTH]", "the month-end zip, as a direct message; last month by default"),
    ];
    let line =
        |(usage, effect)| Text::default().code(format!("/docket {usage}")).text("  ").text(effect);
    Post::saying(
        "Drop a bill or a receipt in a channel that Docket is in, and it is read and filed.",
    )
    .lines(commands.map(line))
    .context(Text::new("Only you see the answers."))
}

impl SlackApp {
    pub(crate) async fn command(
        &self,
        task: &Task,
        text: &str,
        deadline: Deadline,
    ) -> Result<(), Fault> {
        let today = self.today();
        let month = |text: &str, default| match text {
            "" => Ok(default),
            _ => typed::month(text, today),
        };
        let answer = match Command::parse(text) {
            Command::Search(query) => match Filter::parse(query, today, self.settings.locale) {
                Ok(filter) => self.search(&filter).await?,
                Err(Mistyped(advice)) => Post::saying(advice),
            },
            Command::Review => self.review().await?,
            Command::Why(record) => self.why(record).await?,
            Command::Totals(text) => match month(text, Month::of(today)) {
                Ok(month) => {
                    totals(month, &docket_books::month_totals(self.journal(), month).await?)
                }
                Err(Mistyped(advice)) => Post::saying(advice),
            },
            Command::Export(text) => match month(text, Month::of(today).previous()) {
                Ok(month) => return self.export(task, month, deadline).await,
                Err(Mistyped(advice)) => Post::saying(advice),
            },
            Command::Help => help(),
            Command::Unknown(verb) => {
                Post::saying(format!("There is no command \"{}\".", one_line(verb, 40)))
                    .then(help())
            }
        };
        self.tell(task, &answer).await
    }

    async fn search(&self, filter: &Filter) -> Result<Post, Fault> {
        let records = docket_books::search(self.journal(), filter).await?;
        if records.is_empty() {
            return Ok(Post::saying(format!(
                "Nothing matches {}. Try fewer words, or part of the vendor's name.",
                clip(&filter.to_string(), UNDERSTOOD_CHARS_MAX)
            )));
        }
        let sums = Totals::of(&records).currencies;
        let sums = sums.iter().map(|of| Money::new(of.sum.total, of.currency).to_string());
        let mut heading = Text::default().bold(counted(records.len(), "document"));
        if sums.len() > 0 {
            heading = heading.text(format!(" · filed: {}", sums.collect::<Vec<_>>().join(", ")));
        }
        Ok(fitted(records.len().min(RESULTS_MAX), |shown| {
            let newest = records.iter().rev().take(shown).map(lists::line);
            let post = Post::default().section(heading.clone()).lines(newest);
            noting_rest(post, shown, records.len(), "Add a month or a vendor to narrow it down.")
        }))
    }

    async fn review(&self) -> Result<Post, Fault> {
        let waiting = self.waiting(None).await?;
        if waiting.is_empty() {
            return Ok(Post::saying("Nothing waits for review."));
        }
        let heading = format!("{} waiting, oldest first", counted(waiting.len(), "document"));
        Ok(fitted(waiting.len().min(CARDS_MAX), |shown| {
            let post = Post::default().section(Text::default().bold(&heading));
            let post =
                waiting[..shown].iter().fold(post, |post, it| post.divider().then(it.card()));
            noting_rest(post, shown, waiting.len(), "Decide these, then ask again.")
        }))
    }

    async fn why(&self, typed: &str) -> Result<Post, Fault> {
        let Some(id) = RecordId::parse(typed) else {
            let advice = "Name a record. Its id starts with r, and ends each of Docket's replies.";
            return Ok(Post::saying(advice));
        };
        let Some(record) = self.desk.record(&id).await? else {
            return Ok(Post::saying(format!("There is no record {id}.")));
        };
        let mut trail = self.desk.explain(&Subject::Record(id.clone())).await?.unwrap_or_default();
        trail.retain(|line| !line.is_routine);
        Ok(fitted(trail.len().min(TRAIL_LINES_MAX), |shown| {
            let latest = trail[trail.len() - shown..].iter().map(|line| {
                Text::default()
                    .time(line.at)
                    .text("  ")
                    .text(shortened(&line.text, TRAIL_CHARS_MAX))
            });
            let advice =
                format!("They came earlier; the command docket show {id} prints them all.");
            noting_rest(card(&record).divider().lines(latest), shown, trail.len(), &advice)
        }))
    }
}

fn totals(month: Month, totals: &Totals) -> Post {
    let mut details = Vec::new();
    for of in &totals.currencies {
        let line = |label: &str, amount| {
            Text::new(format!("• {}: {}", shortened(label, 80), Money::new(amount, of.currency)))
        };
        details.push(Text::default().bold(format!("{} by category", of.currency)));
        details.extend(of.by_category.iter().map(|it| line(it.label(), it.sum.total)));
        details.push(Text::default().bold(format!("{} tax by rate", of.currency)));
        details.extend(of.by_tax_rate.iter().map(|it| line(&it.label(), it.sum.tax)));
    }
    fitted(details.len().min(TOTALS_LINES_MAX), |shown| {
        let post = Post::default().header(&month.name()).lines(lists::totals(totals));
        let post = post.lines(details[..shown].iter().cloned());
        noting_rest(post, shown, details.len(), "The export has every line.")
    })
}
