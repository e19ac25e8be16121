//! Importing a bank statement, and undoing that.

use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;
use bytes::Bytes;
use docket_bank::{Answers, Question, Statement, UnreadStatement};
use docket_core::Fault;
use docket_core::decision::{Cause, Denial};
use docket_core::ids::ContentHash;
use docket_core::journal::{Lease, Query, State, Stream};
use docket_core::ports::Store;
use docket_core::text::one_line;
use docket_core::typed::Period;
use docket_core::upload::NAME_CHARS_MAX;
use futures::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use serde::Serialize;

use super::{Actor, Books, CALLS_AT_ONCE, Error};
use crate::bank::accounts::{ACCOUNTS_MAX, Bank, BankEvent};
use crate::bank::import::{Import, ImportContents, ImportEvent, ImportRequest, ImportStatus};
use crate::bank::overlap;
use crate::bank::runs::{MatchingEvent, MatchingRuns};
use crate::bank::transaction::{ImportId, StatementLine, Turn};

const ACCOUNT_CHARS_MAX: usize = 60;
/// Of one day and amount. Each is compared with all the others.
const EQUALS_MAX: usize = 500;
/// Between two notes of progress.
const GROUPS_AT_ONCE: usize = 500;

/// Parses a statement, in a process that can be lost. Whatever is wrong with it is in the inner result.
#[async_trait]
pub trait StatementReader: Send + Sync {
    async fn statement(
        &self,
        file: Bytes,
        answers: Answers,
    ) -> Result<Result<Statement, UnreadStatement>, Fault>;
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ImportView {
    pub import: ImportId,
    pub file: String,
    pub account: String,
    pub at: Option<Timestamp>,
    /// `importing`, `imported`, `open`, `refused`, `undoing` or `undone`.
    pub status: &'static str,
    pub transactions: usize,
    /// How many of them no other statement shows. After an undo, how many went.
    pub new: usize,
    pub pending: usize,
    pub period: Option<String>,
    /// Why it was refused, or what its balances give cause to doubt.
    pub reason: Option<String>,
    #[serde(serialize_with = "as_sentences")]
    pub questions: Vec<Question>,
}

fn as_sentences<S: serde::Serializer>(questions: &[Question], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(questions.iter().map(ToString::to_string))
}

impl ImportView {
    fn of(
        import: ImportId,
        Import { request, at, status, contents, changed, .. }: Import,
    ) -> Option<Self> {
        let ImportRequest { file_name: file, mut account, .. } = request?;
        let named: BTreeSet<_> =
            contents.iter().flat_map(|it| it.accounts.values().cloned()).collect();
        account = named.into_iter().reduce(|all, name| format!("{all}, {name}")).unwrap_or(account);
        let (status, reason, questions) = match status {
            ImportStatus::Refused { reason } => ("refused", Some(reason), Vec::new()),
            ImportStatus::Open { questions } => ("open", None, questions),
            ImportStatus::Imported => {
                ("imported", contents.as_ref().and_then(|it| it.balances.warning()), Vec::new())
            }
            ImportStatus::Undoing => ("undoing", None, Vec::new()),
            ImportStatus::Undone => ("undone", None, Vec::new()),
            ImportStatus::Importing | ImportStatus::Unknown => ("importing", None, Vec::new()),
        };
        let (transactions, pending) =
            contents.as_ref().map_or((0, 0), |it| (it.transactions, it.pending));
        let period = contents.and_then(|it| it.days).map(|days| days.to_string());
        Some(Self {
            import,
            file,
            account,
            at,
            status,
            transactions,
            new: changed,
            pending,
            period,
            reason,
            questions,
        })
    }
}

pub(super) fn account_name(typed: &str) -> Result<String, Denial> {
    let name = one_line(typed, usize::MAX).to_lowercase();
    let reason = || {
        format!(
            "An account's name has from 1 to {ACCOUNT_CHARS_MAX} characters, like main or amex."
        )
    };
    (1..=ACCOUNT_CHARS_MAX)
        .contains(&name.chars().count())
        .then_some(name)
        .ok_or_else(|| Cause::Invalid.because(reason()))
}

impl Books {
    /// Stores the file and queues its import. False if it is imported already.
    pub async fn import_statement(
        &self,
        actor: &Actor,
        store: &dyn Store,
        (file_name, file): (&str, Bytes),
        account: &str,
        answers: Answers,
    ) -> Result<(ImportId, bool), Error> {
        actor.ensure_reviewer()?;
        let (account, bank) = (account_name(account)?, Bank::load(self.journal()).await?);
        if bank.accounts.len() >= ACCOUNTS_MAX && !bank.accounts.contains_key(&account) {
            return Err(Cause::Invalid
                .because(format!("The books can have {ACCOUNTS_MAX} bank accounts."))
                .into());
        }
        let id = ImportId::new(format!("i{:.16}", ContentHash::of(&file).to_string()));
        store.create(&Import::store_key(&id), file, "application/octet-stream").await?;
        let file_name = one_line(file_name, NAME_CHARS_MAX);
        let request = ImportRequest { file_name, account, answers, by: actor.person().clone() };
        let decide = |State { facts, .. }: &State<Import>| match (&facts.status, &facts.request) {
            (ImportStatus::Undoing, _) => {
                (Vec::new(), Err("Its import is being undone. Try again in a moment.".to_owned()))
            }
            (ImportStatus::Importing | ImportStatus::Imported, Some(first))
                if first.account != request.account =>
            {
                let account = &first.account;
                (
                    Vec::new(),
                    Err(format!(
                        "It is imported already, for the account {account}. To move it, first undo import {id}."
                    )),
                )
            }
            (ImportStatus::Imported, _)
                if facts
                    .contents
                    .as_ref()
                    .is_some_and(|it| answers.or(it.answers) != it.answers) =>
            {
                (
                    Vec::new(),
                    Err(format!(
                        "It is imported already, with other answers. To change them, first undo import {id}."
                    )),
                )
            }
            (ImportStatus::Importing | ImportStatus::Imported, _) => (Vec::new(), Ok(false)),
            _ => (vec![ImportEvent::Requested { request: request.clone() }], Ok(true)),
        };
        let (state, is_new) = self.journal().update(&id, decide).await?;
        self.wake(&id, &state).await?;
        Ok((id.clone(), is_new.map_err(|reason| Cause::Conflict.because(reason))?))
    }

    pub async fn undo_import(&self, actor: &Actor, id: &ImportId) -> Result<(), Error> {
        actor.ensure_reviewer()?;
        let undo = |state: &State<Import>| {
            (state.facts.status == ImportStatus::Imported)
                .then(|| ImportEvent::UndoRequested { by: actor.person().clone() })
        };
        let reason = || format!("{} is no finished import.", one_line(id.as_str(), 40));
        self.append_and_wake(id, undo)
            .await?
            .then_some(())
            .ok_or_else(|| Cause::Conflict.because(reason()).into())
    }

    pub async fn import(&self, actor: &Actor, id: &ImportId) -> Result<Option<ImportView>, Error> {
        actor.ensure_sees_all()?;
        Ok(ImportView::of(id.clone(), self.journal().load(id).await?.facts))
    }

    /// Oldest first.
    pub async fn imports(&self, actor: &Actor) -> Result<Vec<ImportView>, Error> {
        actor.ensure_sees_all()?;
        let all = self.journal().list_all::<Import>(Query::all::<Import>()).await?;
        Ok(all.into_iter().filter_map(|(id, state)| ImportView::of(id, state.facts)).collect())
    }

    /// Goes on from where the last attempt stopped.
    pub async fn work_on_import(
        &self,
        lease: &mut Lease<Import>,
        store: &dyn Store,
        reader: &dyn StatementReader,
    ) -> Result<(), Fault> {
        let (id, key) = (lease.id().clone(), Import::store_key(lease.id()));
        let lost =
            || UnreadStatement::refused("Its file is no longer in the books. Import it again.");
        let Some(request) = lease.facts().request.clone() else { return Ok(()) };
        let read = match (store.get(&key).await?, &lease.facts().contents) {
            (None, None) => Err(lost()),
            (None, Some(_)) => {
                return Err(Fault::misconfigured(format!(
                    "{key} is missing. Import that statement again."
                )));
            }
            (Some(file), Some(contents)) => {
                reader.statement(file, contents.answers).await?.map(|it| (it, contents.clone()))
            }
            (Some(file), None) => self.read_statement(&id, &request, file, reader).await?,
        };
        let (statement, contents) = match read {
            Ok(read) => read,
            Err(unread) if lease.facts().contents.is_some() => {
                return Err(Fault::outage(unread.to_string()));
            }
            Err(unread) => {
                store.delete(&key).await?;
                let status = match unread {
                    UnreadStatement::Open { questions, .. } => ImportStatus::Open { questions },
                    refusal => ImportStatus::Refused { reason: refusal.to_string() },
                };
                return lease.record([ImportEvent::Ended { status }]).await;
            }
        };
        if lease.facts().contents.is_none() {
            lease.record([ImportEvent::Read { contents: contents.clone() }]).await?;
        }
        let (is_undoing, turn) = (
            lease.facts().status == ImportStatus::Undoing,
            Turn { import: &id, number: lease.facts().turn },
        );
        let groups = equal_lines(&statement, &request.account, &contents);
        for chunk in groups[lease.facts().reached.min(groups.len())..].chunks(GROUPS_AT_ONCE) {
            lease.ensure_time()?;
            let calls: Vec<_> =
                chunk.iter().map(|rows| self.enter_rows(turn, rows, is_undoing)).collect();
            let counts: Vec<usize> =
                stream::iter(calls).buffer_unordered(CALLS_AT_ONCE).try_collect().await?;
            lease
                .record([ImportEvent::Reached {
                    groups: lease.facts().reached + chunk.len(),
                    changed: counts.iter().sum(),
                }])
                .await?;
        }
        if is_undoing {
            self.journal()
                .append_if(&Bank::id(), |_: &State<Bank>| {
                    Some(BankEvent::ImportUndone { import: id.clone() })
                })
                .await?;
        } else if let Some(days) = contents.days {
            let cover = |_: &State<MatchingRuns>| {
                (vec![MatchingEvent::Covered { days }, MatchingEvent::Wanted { days }], ())
            };
            self.wake(
                &MatchingRuns::id(),
                &self.journal().update(&MatchingRuns::id(), cover).await?.0,
            )
            .await?;
        }
        let status = if is_undoing { ImportStatus::Undone } else { ImportStatus::Imported };
        lease.record([ImportEvent::Ended { status }]).await
    }

    async fn enter_rows(
        &self,
        turn: Turn<'_>,
        rows: &[StatementLine],
        is_undoing: bool,
    ) -> Result<usize, Fault> {
        if !is_undoing {
            return overlap::add(self.journal(), turn, rows).await;
        }
        let gone = overlap::withdraw(self.journal(), turn, &rows[0]).await?;
        for (id, state) in gone.iter().filter(|(_, state)| state.facts.owes_work()) {
            self.settle(id, state.clone()).await?;
        }
        Ok(gone.len())
    }

    /// Answers that were given once are remembered for the account's files of that layout.
    async fn read_statement(
        &self,
        id: &ImportId,
        request: &ImportRequest,
        file: Bytes,
        reader: &dyn StatementReader,
    ) -> Result<Result<(Statement, ImportContents), UnreadStatement>, Fault> {
        let bank = Bank::load(self.journal()).await?;
        let account = bank.accounts.get(&request.account).cloned().unwrap_or_default();
        let mut answers = Answers {
            currency: request.answers.currency.or(account.currency),
            ..Answers::default()
        };
        let mut read = reader.statement(file.clone(), answers).await?;
        // An answer also overrules what a file only suggests. It is then kept under no layout.
        let layout = if let Err(UnreadStatement::Open { layout, .. }) = &read {
            layout.clone()
        } else {
            String::new()
        };
        let all = request
            .answers
            .or(account.answers.get(&layout).copied().unwrap_or_default())
            .or(answers);
        let answered = (all != answers).then_some((layout, all));
        if answered.is_some() {
            answers = all;
            read = reader.statement(file, answers).await?;
        }
        let statement = match read.and_then(fit_for_the_books) {
            Ok(statement) => statement,
            Err(unread) => return Ok(Err(unread)),
        };
        let numbers: BTreeSet<_> =
            statement.transactions.iter().filter_map(|it| it.account.clone()).collect();
        if numbers.len() + bank.numbers.len() > 2 * ACCOUNTS_MAX {
            return Ok(Err(UnreadStatement::refused(
                "The file names too many accounts. Export one at a time.",
            )));
        }
        let enter = |State { facts, .. }: &State<Bank>| {
            let numbered = numbers
                .iter()
                .filter(|it| !facts.numbers.contains_key(*it))
                .take(90)
                .map(|number| {
                    let own = format!(
                        "{} {}",
                        request.account,
                        one_line(number, ACCOUNT_CHARS_MAX).to_lowercase()
                    );
                    let is_taken = facts.numbers.values().any(|(name, _)| *name == request.account);
                    let account =
                        if numbers.len() == 1 && !is_taken { request.account.clone() } else { own };
                    BankEvent::Numbered { number: number.clone(), account, import: id.clone() }
                });
            let read = BankEvent::Read {
                account: request.account.clone(),
                currency: answers.currency,
                answered: answered.clone(),
            };
            (numbered.chain([read]).collect(), ())
        };
        let known = self.journal().update(&Bank::id(), enter).await?.0.facts.numbers;
        let days = statement
            .transactions
            .iter()
            .map(|it| Period::around(it.date, 0, 0))
            .reduce(Period::with);
        let contents = ImportContents {
            accounts: numbers
                .into_iter()
                .filter_map(|it| Some((it.clone(), known.get(&it)?.0.clone())))
                .collect(),
            transactions: statement.transactions.len(),
            pending: statement.unbooked,
            balances: statement.balances,
            answers,
            days,
        };
        Ok(Ok((statement, contents)))
    }
}

fn fit_for_the_books(statement: Statement) -> Result<Statement, UnreadStatement> {
    if statement.transactions.iter().any(|it| it.currency.is_none()) {
        return Err(UnreadStatement::Open {
            layout: String::new(),
            questions: vec![Question::NoCurrency],
        });
    }
    match statement.transactions.iter().find(|it| it.rank > EQUALS_MAX) {
        Some(it) => Err(UnreadStatement::refused(format!(
            "More than {EQUALS_MAX} transactions of {} are for {}.",
            it.date, it.amount
        ))),
        None => Ok(statement),
    }
}

/// The statement's rows, in groups of one account, day and amount. The order is the same each time.
fn equal_lines(
    statement: &Statement,
    account: &str,
    contents: &ImportContents,
) -> Vec<Vec<StatementLine>> {
    let mut groups = BTreeMap::<_, Vec<StatementLine>>::new();
    for read in &statement.transactions {
        let account = read
            .account
            .as_ref()
            .and_then(|it| contents.accounts.get(it))
            .map_or(account, String::as_str);
        if let Some(currency) = read.currency {
            groups
                .entry((read.date, account, currency, read.amount))
                .or_default()
                .push(StatementLine::new(account, currency, read, contents.days));
        }
    }
    groups.into_values().collect()
}
