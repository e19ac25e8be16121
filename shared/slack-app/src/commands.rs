//! `/docket`. Every answer is private to whoever asked.

use docket_books::{Actor, Error, Filter, Totals};
use docket_core::Fault;
use docket_core::decision::{Action, Cause, DecisionRequest, Subject};
use docket_core::ids::{RecordId, RequestId, hashed_key};
use docket_core::job::Deadline;
use docket_core::money::Money;
use docket_core::ports::Chat;
use docket_core::record::Record;
use docket_core::text::{clip, one_line};
use docket_core::typed::{Mistyped, Month, Period};
use docket_slack::blocks::{Post, RichText, shortened};
use docket_slack::reply::card;
use docket_slack::task::Task;

use crate::SlackApp;
use crate::lists::{self, counted, fitted, noting_rest, noting_whose};

const RESULTS_MAX: usize = 20;
const UNDERSTOOD_CHARS_MAX: usize = 300;
const CARDS_MAX: usize = 5;
const TRAIL_LINES_MAX: usize = 40;
const TRAIL_CHARS_MAX: usize = 500;
const TOTALS_LINES_MAX: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SlashCommand<'a> {
    Search(&'a str),
    Review,
    Why(&'a str),
    Reject(&'a str),
    Void(&'a str),
    Split(&'a str),
    Missing,
    Due(&'a str),
    Totals(&'a str),
    Export(&'a str),
    Channels(&'a str),
    Console,
    Help,
    Unknown(&'a str),
}

impl<'a> SlashCommand<'a> {
    pub fn parse(text: &'a str) -> Self {
        let text = text.trim();
        let (verb, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let rest = rest.trim();
        let period = rest
            .trim_start_matches("--month")
            .trim_start_matches("--period")
            .trim_start_matches([' ', '=']);
        match verb.to_lowercase().as_str() {
            "" | "help" | "--help" | "?" => Self::Help,
            "search" | "find" | "list" => Self::Search(rest),
            "review" | "reviews" => Self::Review,
            "why" | "show" => Self::Why(rest),
            "reject" => Self::Reject(rest),
            "void" => Self::Void(rest),
            "split" => Self::Split(rest),
            "missing" => Self::Missing,
            "due" => Self::Due(rest),
            "totals" | "total" => Self::Totals(period),
            "export" => Self::Export(period),
            "channels" | "channel" => Self::Channels(rest),
            "console" => Self::Console,
            _ => Self::Unknown(verb),
        }
    }
}

pub fn help() -> Post {
    let commands = [
        ("search acme march", "find bills by vendor, number, amount or month"),
        ("review", "what waits for a person, with its buttons"),
        ("console", "a link that signs you in to the web console"),
        ("why RECORD", "what happened to a document, and why"),
        ("reject RECORD REASON", "turn down a bill in review, and say why"),
        ("void RECORD REASON", "take a filed bill out of the books, and say why"),
        ("split RECORD [1,2-3]", "make a record of each bill in one file"),
        ("missing", "card and bank spending that has no receipt"),
        ("due [people]", "what is owed to suppliers, or to people who paid for themselves"),
        ("totals [PERIOD]", "sums for a month, quarter or year; this month by default"),
        ("export [PERIOD]", "the accountant's zip, as a direct message; last month by default"),
        ("channels [add|remove]", "the channels that files are taken from"),
    ];
    let line = |(usage, effect)| {
        RichText::default().code(format!("/docket {usage}")).text("  ").text(effect)
    };
    Post::saying(
        "Drop a bill or a receipt in one of Docket's intake channels, and it is read and filed.",
    )
    .lines(commands.map(line))
    .context(RichText::new("Only you see the answers."))
}

impl SlackApp {
    /// The answer, unless it has been given already.
    pub(crate) async fn command(
        &self,
        task: &Task,
        actor: &Actor,
        text: &str,
        deadline: Deadline,
    ) -> Result<Option<Post>, Error> {
        let today = self.books.today();
        let mistyped = |Mistyped(advice)| Cause::Invalid.because(advice);
        let period = |text: &str, default: Month| match text {
            "" => Ok(default.into()),
            _ => self.books.period(text).map_err(mistyped),
        };
        Ok(Some(match SlashCommand::parse(text) {
            SlashCommand::Search(words) => {
                let filter = self.books.filter(words, &[]).map_err(|(_, error)| mistyped(error))?;
                noting_whose(self.search(actor, &filter).await?, actor)
            }
            SlashCommand::Review => noting_whose(self.review(actor).await?, actor),
            SlashCommand::Why(record) => self.why(actor, self.named(actor, record).await?).await?,
            SlashCommand::Reject(words) => {
                return self.decide_with_reason(task, actor, Action::Reject, words).await;
            }
            SlashCommand::Void(words) => {
                return self.decide_with_reason(task, actor, Action::Void, words).await;
            }
            SlashCommand::Totals(text) => {
                let period = period(text, Month::of(today))?;
                let sums = self.books.totals(actor, &Filter::in_period(period)).await?;
                noting_whose(totals(period, &sums), actor)
            }
            SlashCommand::Split(words) => {
                let (record, pages) = words.split_once(char::is_whitespace).unzip();
                let record = self.named(actor, record.unwrap_or(words)).await?;
                let action = self.books.split_action(actor, &record, pages).await?;
                return self.decide_with_reason(task, actor, action, record.id.as_str()).await;
            }
            SlashCommand::Missing => self.missing(actor).await?,
            SlashCommand::Due(whom) => noting_whose(self.due(actor, whom).await?, actor),
            SlashCommand::Export(text) => {
                actor.ensure_reviewer()?;
                self.export(task, actor, period(text, Month::of(today).previous())?, deadline)
                    .await?;
                return Ok(None);
            }
            SlashCommand::Channels(words) => self.channels(task, actor, words).await?,
            SlashCommand::Console => self.console(task).await?,
            SlashCommand::Help => help(),
            SlashCommand::Unknown(verb) => {
                Post::saying(format!("There is no command \"{}\".", one_line(verb, 40)))
                    .then(help())
            }
        }))
    }

    async fn console(&self, task: &Task) -> Result<Post, Error> {
        let advice = "The console has no address. Whoever runs Docket can set DOCKET_CONSOLE_URL.";
        let url = self.books.settings().text("console-url");
        let url = url.ok_or_else(|| Cause::Conflict.because(advice))?;
        let link =
            self.books.sign_in_link(self.slack.member(&task.user).await?.into(), url).await?;
        let minutes = docket_books::LINK_TIME.as_mins();
        Ok(Post::default()
            .section(RichText::default().link(Some(&link), "Open the console"))
            .context(RichText::new(format!("It signs in as you, once, within {minutes} minutes."))))
    }

    async fn named(&self, actor: &Actor, typed: &str) -> Result<Record, Error> {
        let advice = "Name a record. Its id starts with r, and ends each of Docket's replies.";
        let id = RecordId::parse(typed).ok_or_else(|| Cause::Invalid.because(advice))?;
        let whose = if actor.sees_all() { "" } else { " among those that you sent" };
        let unknown = || Cause::Unknown.because(format!("There is no record {id}{whose}."));
        Ok(self.books.record(actor, &id).await?.ok_or_else(unknown)?)
    }

    async fn decide_with_reason(
        &self,
        task: &Task,
        actor: &Actor,
        action: Action,
        words: &str,
    ) -> Result<Option<Post>, Error> {
        let (record, reason) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
        let Record { id: record, revision, .. } = self.named(actor, record).await?;
        // Slack gives each command a response URL of its own.
        let facts =
            [task.user.as_str(), task.place.response_url.as_deref().unwrap_or_default(), words];
        let id = RequestId::new(format!("slack/{}", hashed_key(facts)));
        let request = DecisionRequest { id, record, revision, action, reason: Some(reason.into()) };
        Ok(self.decide(task, actor, request).await?)
    }

    async fn search(&self, actor: &Actor, filter: &Filter) -> Result<Post, Fault> {
        let records = self.books.search(actor, filter).await?;
        if records.is_empty() {
            return Ok(Post::saying(format!(
                "Nothing matches {}. Try fewer words, or part of the vendor's name.",
                clip(&filter.to_string(), UNDERSTOOD_CHARS_MAX)
            )));
        }
        let sums = Totals::of(&records, None).currencies;
        let sums = sums.iter().map(|of| Money::new(of.sum.total, of.currency).to_string());
        let mut heading = RichText::default().bold(counted(records.len(), "document"));
        if sums.len() > 0 {
            heading = heading.text(format!(" · filed: {}", sums.collect::<Vec<_>>().join(", ")));
        }
        Ok(fitted(records.len().min(RESULTS_MAX), |shown| {
            let newest = records.iter().rev().take(shown).map(lists::line);
            let post = Post::default().section(heading.clone()).lines(newest);
            noting_rest(post, shown, records.len(), "Add a month or a vendor to narrow it down.")
        }))
    }

    async fn review(&self, actor: &Actor) -> Result<Post, Fault> {
        let waiting = self.waiting(actor).await?;
        if waiting.is_empty() {
            return Ok(Post::saying("Nothing waits for review."));
        }
        let heading = format!("{} waiting, oldest first", counted(waiting.len(), "document"));
        Ok(fitted(waiting.len().min(CARDS_MAX), |shown| {
            let post = Post::default().section(RichText::default().bold(&heading));
            let post = waiting[..shown]
                .iter()
                .fold(post, |post, it| post.divider().then(lists::waiting_card(it)));
            noting_rest(post, shown, waiting.len(), "Decide these, then ask again.")
        }))
    }

    async fn why(&self, actor: &Actor, record: Record) -> Result<Post, Fault> {
        let id = &record.id;
        let mut trail = self.books.trail(actor, &Subject::Record(id.clone())).await?;
        trail.retain(|line| !line.is_routine);
        Ok(fitted(trail.len().min(TRAIL_LINES_MAX), |shown| {
            let latest = trail[trail.len() - shown..].iter().map(|line| {
                RichText::default()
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

fn totals(period: Period, totals: &Totals) -> Post {
    let mut details = Vec::new();
    for of in &totals.currencies {
        let line = |label: &str, amount| {
            RichText::new(format!(
                "• {}: {}",
                shortened(label, 80),
                Money::new(amount, of.currency)
            ))
        };
        details.push(RichText::default().bold(format!("{} by category", of.currency)));
        details.extend(of.by_category.iter().map(|it| line(it.label(), it.sum.total)));
        details.push(RichText::default().bold(format!("{} tax by rate", of.currency)));
        details.extend(of.by_tax_rate.iter().map(|it| line(&it.label(), it.sum.tax)));
    }
    fitted(details.len().min(TOTALS_LINES_MAX), |shown| {
        let post = Post::default().header(&period.name()).lines(lists::totals(totals));
        let post = post.lines(details[..shown].iter().cloned());
        noting_rest(post, shown, details.len(), "The export has every line.")
    })
}
