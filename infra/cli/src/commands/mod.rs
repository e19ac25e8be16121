//! One module for each command, or for each family of them.

mod backfill;
mod backup;
mod bank;
mod chart;
mod close;
mod completions;
mod config;
mod console;
mod correct;
mod decide;
mod doctor;
mod due;
mod export;
mod file;
mod keys;
mod list;
mod mailbox;
mod models;
mod notifications;
mod pay;
mod rates;
mod read;
mod rebuild;
mod restore;
mod retry;
mod rework;
mod rules;
mod runs;
mod serve;
mod settings;
mod setup;
mod show;
mod subject;
mod suppliers;
mod totals;
mod verify;

use std::process::ExitCode;

use clap::Subcommand;
use docket_core::decision::Action;

use crate::context::Context;

#[derive(Subcommand)]
pub enum Command {
    /// Take in files or folders
    File(file::Args),
    /// Read and validate files, and store nothing
    Read(read::Args),
    /// Serve the console, Slack and the API, and do their work, in one process
    Serve(serve::Args),
    /// Print a one-time link that signs you in to the web console
    Console(console::Args),
    /// List or search the books
    List(Box<list::Args>),
    /// Show a record and its trail, or why a file was skipped
    Show(show::Args),
    /// File a record that waits for review, even if it may be a duplicate
    Approve(decide::Args),
    /// Change or confirm what was read. The record is filed unless another doubt remains
    Correct(Box<correct::Args>),
    /// Turn down a record that waits for review
    Reject(decide::Args),
    /// Take a filed record out of the ledger
    Void(decide::Args),
    /// Bring an ignored, rejected or voided record back to review
    Reopen(decide::Args),
    /// Keep a near duplicate's file, and book the bill only once
    SameBill(decide::MatchArgs),
    /// File a near duplicate in place of the record that it matched
    Replace(decide::MatchArgs),
    /// Make a record of each bill in a file
    Split(rework::SplitArgs),
    /// Make one record of several, such as two photos of a long receipt
    Join(rework::JoinArgs),
    /// Keep a file beside a record, such as its receipt or delivery note
    Attach(rework::AttachArgs),
    /// Resume failed work at the step that failed
    Retry(retry::Args),
    /// Import the bills in a Slack channel's older history
    Backfill(backfill::Args),
    /// Take in the bills that have come by email
    Mailbox(mailbox::Args),
    /// List or remove what corrections have taught
    Rules(rules::Args),
    /// List or change the settings that the books keep
    Settings(settings::Args),
    /// List, merge or set up suppliers
    Suppliers(suppliers::Args),
    /// Import bank statements, and match their transactions to bills
    Bank(bank::Args),
    /// Record a payment by hand, to a supplier or to the person who paid a bill
    Pay(pay::Args),
    /// Show what is owed, by age
    Due(due::Args),
    /// Import or fetch the ECB's exchange rates
    Rates(rates::Args),
    /// Add up a period by currency, category and tax rate
    Totals(totals::Args),
    /// Close the books up to the end of a month, or reopen them
    Close(close::Args),
    /// Import a chart of accounts, and map categories and tax to it
    Chart(chart::Args),
    /// Write a period's zip for an accountant
    Export(export::Args),
    /// Check the journal, the files and the ledgers against each other
    Verify(verify::Args),
    /// Bring every destination up to date, such as a new Sheet
    Rebuild(rebuild::Args),
    /// Write a folder's books to one zip, even while they are served, or check such a zip
    Backup(backup::Args),
    /// Bring a folder's books back from a backup, or carry on from an older journal
    Restore(restore::Args),
    /// Create, list or revoke API keys
    Keys(keys::Args),
    /// List notifications, or see how one fared on each channel
    Notifications(notifications::Args),
    /// List or retry workflow runs
    Runs(runs::Args),
    /// Check the file of channels and workflows
    Config(config::Args),
    /// Get the OCR models, for reading photos and scans
    Models(models::Args),
    /// Connect Slack and store the config file, or connect Google or a mailbox
    Setup(setup::Args),
    /// Try each link with a real call, and print the fix for any that fails
    Doctor(doctor::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

impl Command {
    pub async fn run(self, context: &Context) -> anyhow::Result<ExitCode> {
        match self {
            Self::File(args) => file::run(context, args).await,
            Self::Read(args) => read::run(context, args).await,
            Self::Console(args) => console::run(context, args).await,
            Self::Serve(args) => serve::run(context, args).await,
            Self::List(args) => list::run(context, *args).await,
            Self::Show(args) => show::run(context, args).await,
            Self::Approve(args) => decide::run(context, args, Action::Approve).await,
            Self::Correct(args) => correct::run(context, *args).await,
            Self::Reject(args) => decide::run(context, args, Action::Reject).await,
            Self::Void(args) => decide::run(context, args, Action::Void).await,
            Self::Reopen(args) => decide::run(context, args, Action::Reopen).await,
            Self::SameBill(args) => decide::same_bill(context, args).await,
            Self::Replace(args) => decide::replace(context, args).await,
            Self::Retry(args) => retry::run(context, args).await,
            Self::Backfill(args) => backfill::run(context, args).await,
            Self::Mailbox(args) => mailbox::run(context, args).await,
            Self::Rules(args) => rules::run(context, args).await,
            Self::Settings(args) => settings::run(context, args).await,
            Self::Suppliers(args) => suppliers::run(context, args).await,
            Self::Pay(args) => pay::run(context, args).await,
            Self::Due(args) => due::run(context, args).await,
            Self::Rates(args) => rates::run(context, args).await,
            Self::Split(args) => rework::split(context, args).await,
            Self::Join(args) => rework::join(context, args).await,
            Self::Attach(args) => rework::attach(context, args).await,
            Self::Bank(args) => bank::run(context, args).await,
            Self::Totals(args) => totals::run(context, args).await,
            Self::Close(args) => close::run(context, args).await,
            Self::Chart(args) => chart::run(context, args).await,
            Self::Export(args) => export::run(context, args).await,
            Self::Verify(args) => verify::run(context, args).await,
            Self::Rebuild(args) => rebuild::run(context, args).await,
            Self::Backup(args) => backup::run(context, args).await,
            Self::Restore(args) => restore::run(context, args).await,
            Self::Keys(args) => keys::run(context, args).await,
            Self::Notifications(args) => notifications::run(context, args).await,
            Self::Runs(args) => runs::run(context, args).await,
            Self::Config(args) => config::run(context, args),
            Self::Models(args) => models::run(context, args).await,
            Self::Setup(args) => setup::run(context, args).await,
            Self::Doctor(args) => doctor::run(context, args).await,
            Self::Completions(args) => Ok(completions::run(&args)),
        }
    }
}
