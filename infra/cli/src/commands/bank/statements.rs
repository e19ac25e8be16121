//! `docket bank read`, `import`, `imports` and `undo`

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context as _, anyhow, bail};
use bytes::Bytes;
use clap::Subcommand;
use comfy_table::CellAlignment;
use docket_analyser::{Analyser, Preferences};
use docket_app::{Finishing, SystemClock};
use docket_bank::{Answers, Balances, Question, StatedTransaction, Statement, UnreadStatement};
use docket_books::{Import, ImportId, ImportView, TransactionFilter, TransactionStatus};
use docket_core::journal::StreamKey;
use docket_core::money::Currency;
use serde::Serialize;

use crate::context::Context;
use crate::inputs::Input;
use crate::output::{self, cell, counted};
use crate::report::{keep_whole, optional};
use crate::site::Site;

#[derive(Subcommand)]
pub enum Command {
    /// Print a statement's booked transactions, and store nothing
    Read {
        /// CSV, Excel, OFX, QFX, camt.053, camt.052 or MT940
        file: PathBuf,
        #[command(flatten)]
        answers: AnswerFlags,
    },
    /// Store statements' transactions, and match them to bills
    Import {
        /// CSV, Excel, OFX, QFX, camt.053, camt.052 or MT940
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Your name for the account or card, such as main. Always use the same
        #[arg(long, value_name = "NAME")]
        account: String,
        #[command(flatten)]
        answers: AnswerFlags,
    },
    /// List the statements that were imported
    Imports,
    /// Take out the transactions that only this import brought, with their matches
    Undo {
        /// As `docket bank imports` shows it
        import: String,
    },
}

#[derive(clap::Args)]
#[command(next_help_heading = "For what the file leaves open")]
pub struct AnswerFlags {
    /// The account's currency, like EUR
    #[arg(long, value_name = "CODE")]
    currency: Option<String>,
    /// The order of day, month and year
    #[arg(long, value_name = "ORDER", ignore_case = true, value_parser = ["dmy", "mdy", "ymd"])]
    date_order: Option<String>,
    /// How the file writes money out
    #[arg(long, value_name = "SIGN", ignore_case = true, value_parser = ["negative", "positive"])]
    spending: Option<String>,
    /// Whether a column of fees is included in the amounts, or extra
    #[arg(long, value_name = "HOW", ignore_case = true, value_parser = ["included", "extra"])]
    fees: Option<String>,
}

impl AnswerFlags {
    fn answers(self) -> anyhow::Result<Answers> {
        let mut answers = Answers::default();
        let typed = [
            ("currency", self.currency),
            ("date_order", self.date_order),
            ("spending", self.spending),
            ("fees", self.fees),
        ];
        for (name, typed) in typed.into_iter().filter_map(|(name, typed)| Some((name, typed?))) {
            answers.set(name, &typed).with_context(|| format!("--{name}"))?;
        }
        Ok(answers)
    }
}

#[derive(Serialize)]
struct TransactionOutput<'a> {
    row: usize,
    date: jiff::civil::Date,
    amount: String,
    currency: Option<Currency>,
    description: &'a str,
}

pub async fn run(context: &Context, command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Read { file, answers } => {
            read(context, &Input::new(file), answers.answers()?).await?
        }
        Command::Import { files, account, answers } => {
            return import(context, files, &account, answers.answers()?).await;
        }
        Command::Imports => {
            let site = context.site().await?;
            let mut imports = site.books.imports(&site.actor).await?;
            imports.retain(|it| !matches!(it.status, "open" | "refused"));
            print_imports(context, &imports);
        }
        Command::Undo { import } => {
            let (finishing, id) =
                (context.site().await?.finishing().await?, ImportId::new(import.trim()));
            finishing.books.undo_import(&finishing.actor, &id).await?;
            let undone = finished(&finishing, &id).await?;
            match context.json {
                true => output::json(&undone),
                false => output::line(format!(
                    "Took out {} of {}.",
                    counted(undone.new, "transaction"),
                    undone.file
                )),
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn bytes_of(input: &Input) -> anyhow::Result<Bytes> {
    let bytes = input.read().await.with_context(|| format!("{} could not be read", input.name))?;
    bytes.map_err(|_| anyhow!("{}: {}", input.name, UnreadStatement::too_large()))
}

fn asking(file: &str, questions: &[Question]) -> String {
    let ask = |question: &Question| {
        let answer = match question.answered_by() {
            (name, [others @ .., last]) => {
                format!("--{} {} or {last}", name.replace('_', "-"), others.join(", "))
            }
            (name, []) => format!("--{name} with its code"),
        };
        format!("\n  {question} Add {answer}.")
    };
    format!("{file} leaves something open.{}", questions.iter().map(ask).collect::<String>())
}

async fn read(context: &Context, input: &Input, answers: Answers) -> anyhow::Result<()> {
    let analyser = Analyser::new(Preferences::default(), Arc::new(SystemClock));
    let statement = match analyser.statement(bytes_of(input).await?, answers).await? {
        Err(UnreadStatement::Open { questions, .. }) => bail!(asking(&input.name, &questions)),
        read => read.map_err(|refusal| anyhow!("{}: {refusal}", input.name))?,
    };
    if context.json {
        for StatedTransaction { row, date, amount, currency, description, .. } in
            &statement.transactions
        {
            output::json(&TransactionOutput {
                row: *row,
                date: *date,
                amount: amount.to_string(),
                currency: *currency,
                description,
            });
        }
    } else {
        print_table(&statement);
    }
    statement.balances.warning().into_iter().for_each(output::note);
    Ok(())
}

async fn import(
    context: &Context,
    files: Vec<PathBuf>,
    account: &str,
    answers: Answers,
) -> anyhow::Result<ExitCode> {
    let site = context.new_or_existing_site().await?;
    let (finishing, mut code) = (site.finishing().await?, ExitCode::SUCCESS);
    for input in files.into_iter().map(Input::new) {
        if let Err(error) = import_one(context, &site, &finishing, (&input, account, answers)).await
        {
            output::error(format!("{error:#}"));
            code = ExitCode::FAILURE;
        }
    }
    finishing.follow_up().await;
    if code == ExitCode::SUCCESS && !context.json {
        let filter = TransactionFilter {
            statuses: TransactionStatus::UNEXPLAINED.into(),
            ..TransactionFilter::default()
        };
        let open = site.books.transactions(&site.actor, &filter).await?;
        let suggested = open.iter().filter(|it| it.status == TransactionStatus::Suggested).count();
        let list = context.suggest("bank list --status suggested,missing");
        output::note(format!(
            "In all accounts, {suggested} with a suggestion and {} without a document. See: {list}",
            open.len() - suggested
        ));
    }
    Ok(code)
}

async fn import_one(
    context: &Context,
    site: &Site,
    finishing: &Finishing,
    (input, account, answers): (&Input, &str, Answers),
) -> anyhow::Result<()> {
    let (store, file) = (site.ports.store.as_ref(), (input.name.as_str(), bytes_of(input).await?));
    let started =
        finishing.books.import_statement(&site.actor, store, file, account, answers).await;
    let (id, is_new) = started.with_context(|| input.name.clone())?;
    let mut import = finished(finishing, &id).await?;
    import.new = if is_new { import.new } else { 0 };
    match (import.status, &import.reason) {
        ("open", _) => bail!(asking(&input.name, &import.questions)),
        ("refused", Some(reason)) => bail!("{}: {reason}", input.name),
        _ if context.json => output::json(&import),
        _ => {
            let (all, new, account) =
                (counted(import.transactions, "transaction"), import.new, &import.account);
            output::line(format!(
                "{}: {all} of the account {account}, {new} new. Import {id}.",
                input.name
            ));
        }
    }
    import.reason.into_iter().for_each(output::note);
    Ok(())
}

async fn finished(finishing: &Finishing, id: &ImportId) -> anyhow::Result<ImportView> {
    finishing.finisher.finish(&StreamKey::of::<Import>(id), || ()).await?;
    finishing.matching().await?;
    finishing.books.import(&finishing.actor, id).await?.context("The import is not in the books.")
}

fn print_imports(context: &Context, imports: &[ImportView]) {
    if context.json {
        return imports.iter().for_each(output::json);
    }
    let mut table =
        output::new_table(&["File", "Account", "Period", "Transactions", "Status", "Import"]);
    for it in imports {
        table.add_row([
            cell(&it.file),
            cell(&it.account),
            optional(it.period.as_ref()),
            cell(it.transactions),
            cell(it.status),
            cell(&it.import),
        ]);
    }
    keep_whole(&mut table, &[2, 3, 4, 5]);
    output::table(&table);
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
