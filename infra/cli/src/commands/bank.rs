//! `docket bank`

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context as _, anyhow};
use clap::{Subcommand, ValueEnum};
use comfy_table::CellAlignment;
use docket_analyser::{Analyser, Preferences};
use docket_app::SystemClock;
use docket_bank::{Answers, Balances, Fees, Question, Spending, Statement, Transaction, Unread};
use docket_core::money::Currency;
use docket_core::typed::{self, DateOrder, Locale};
use serde::Serialize;

use crate::context::Context;
use crate::inputs::Input;
use crate::output::{self, cell, counted};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print a statement's booked transactions, and store nothing
    Read {
        /// CSV, Excel, OFX, QFX, camt.053, camt.052 or MT940
        file: PathBuf,
        #[command(flatten)]
        answers: AnswerFlags,
    },
}

#[derive(clap::Args)]
#[command(next_help_heading = "For what the file leaves open")]
struct AnswerFlags {
    /// The account's currency, like EUR
    #[arg(long, value_name = "CODE", value_parser = |text: &str| typed::currency(text, Locale::default()))]
    currency: Option<Currency>,
    /// The order of day, month and year
    #[arg(long, value_name = "ORDER", ignore_case = true)]
    date_order: Option<OrderFlag>,
    /// How the file writes money out
    #[arg(long, value_name = "SIGN", ignore_case = true)]
    spending: Option<SpendingFlag>,
    /// Whether a column of fees is included in the amounts, or extra
    #[arg(long, value_name = "HOW", ignore_case = true)]
    fees: Option<FeesFlag>,
}

#[derive(Clone, Copy, ValueEnum)]
enum OrderFlag {
    Dmy,
    Mdy,
    Ymd,
}

#[derive(Clone, Copy, ValueEnum)]
enum SpendingFlag {
    Negative,
    Positive,
}

#[derive(Clone, Copy, ValueEnum)]
enum FeesFlag {
    Included,
    Extra,
}

impl From<AnswerFlags> for Answers {
    fn from(flags: AnswerFlags) -> Self {
        Self {
            currency: flags.currency,
            date_order: flags.date_order.map(|flag| match flag {
                OrderFlag::Dmy => DateOrder::DayFirst,
                OrderFlag::Mdy => DateOrder::MonthFirst,
                OrderFlag::Ymd => DateOrder::YearFirst,
            }),
            spending: flags.spending.map(|flag| match flag {
                SpendingFlag::Negative => Spending::Negative,
                SpendingFlag::Positive => Spending::Positive,
            }),
            fees: flags.fees.map(|flag| match flag {
                FeesFlag::Included => Fees::Included,
                FeesFlag::Extra => Fees::Extra,
            }),
        }
    }
}

#[derive(Serialize)]
struct Line<'a> {
    row: usize,
    date: jiff::civil::Date,
    amount: String,
    currency: Option<Currency>,
    description: &'a str,
}

pub async fn run(context: &Context, args: Args) -> anyhow::Result<ExitCode> {
    let Command::Read { file, answers } = args.command;
    let statement = read(&Input::new(file), answers.into()).await?;
    if context.json {
        for Transaction { row, date, amount, currency, description, .. } in &statement.transactions
        {
            let amount = amount.to_string();
            output::json(&Line {
                row: *row,
                date: *date,
                amount,
                currency: *currency,
                description,
            });
        }
    } else {
        print_table(&statement);
    }
    if let Balances::Disputed { place, stated, computed } = statement.balances {
        output::note(format!(
            "{place}: the file states a balance of {stated}, but its transactions lead to \
             {computed}. Check that none is missing."
        ));
    }
    Ok(ExitCode::SUCCESS)
}

async fn read(input: &Input, answers: Answers) -> anyhow::Result<Statement> {
    let bytes = input.read().await.with_context(|| format!("{} could not be read", input.name))?;
    let statement = match bytes {
        Ok(bytes) => {
            Analyser::new(Preferences::default(), Arc::new(SystemClock))
                .statement(bytes, answers)
                .await?
        }
        Err(_) => Err(Unread::too_large()),
    };
    statement.map_err(|unread| match unread {
        Unread::Open { questions, .. } => {
            let asked = questions.iter().map(|it| format!("\n  {it} Add {}.", flag_for(it)));
            anyhow!("{} leaves something open.{}", input.name, asked.collect::<String>())
        }
        refusal => anyhow!("{}: {refusal}", input.name),
    })
}

fn flag_for(question: &Question) -> &'static str {
    match question {
        Question::DateOrder { .. } => "--date-order dmy, mdy or ymd",
        Question::Spending { .. } => "--spending negative or positive",
        Question::Fees { .. } => "--fees included or extra",
        Question::Currency { .. } => "--currency with its code",
    }
}

fn print_table(statement: &Statement) {
    let mut table = output::new_table(&["Row", "Date", "Amount", "", "Description"]);
    for it in &statement.transactions {
        let amount = cell(it.amount).set_alignment(CellAlignment::Right);
        let currency = cell(it.currency.map_or("", Currency::code));
        table.add_row([cell(it.row), cell(it.date), amount, currency, cell(&it.description)]);
    }
    output::table(&table);
    let mut note = format!("\n{}.", counted(statement.transactions.len(), "booked transaction"));
    if statement.unbooked > 0 {
        note += &format!(" Left out as pending or declined: {}.", statement.unbooked);
    }
    if statement.balances == Balances::Agreed {
        note += " The balances agree.";
    }
    output::note(note + " Nothing was stored.");
}
