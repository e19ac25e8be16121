//! The month-end pack: one zip that an accountant can work from without Docket.

mod archive;
mod bills;
mod cover;
mod imports;
mod tables;
mod tax;
mod workbook;

pub use cover::INCOMPLETE;

use std::collections::BTreeSet;
use std::io::{self, Seek, Write};

use docket_books::{
    Actor, Books, ChangeKind, CsvWriter, ExportHistory, Filter, Row, Totals, Waiting,
};
use docket_core::Fault;
use docket_core::decision::Subject;
use docket_core::filing::{Placement, Role};
use docket_core::ids::ContentHash;
use docket_core::ports::Store;
use docket_core::record::{Record, Status};
use docket_core::typed::{Month, Period};
use futures::{StreamExt, stream};
use rust_decimal::Decimal;
use serde::Serialize;

use self::archive::Archive;
use self::tables::{AUDIT_COLUMNS, Table};

/// A month on AWS is thousands of round trips, and Slack's export has one job's time for them.
const READS_AT_ONCE: usize = 16;

/// Fewer, because each may be 50 MB.
const ORIGINALS_AT_ONCE: usize = 4;

#[derive(Debug, thiserror::Error)]
pub enum PackError {
    #[error(transparent)]
    Books(#[from] Fault),
    #[error("The pack could not be written: {0}. Check that the disk has room.")]
    Write(#[from] io::Error),
}

impl From<PackError> for Fault {
    fn from(error: PackError) -> Self {
        match error {
            PackError::Books(fault) => fault,
            PackError::Write(_) => Self::misconfigured(error.to_string()),
        }
    }
}

/// What to pack, and from where.
pub struct Pack<'a> {
    pub books: &'a Books,
    /// The pack holds what this person may see.
    pub actor: &'a Actor,
    pub store: &'a dyn Store,
    pub period: Period,
}

/// What a pack holds.
#[derive(Debug, Clone, Serialize)]
pub struct Packed {
    /// Null unless the period is one month.
    pub month: Option<Month>,
    pub period: Period,
    /// Ledger rows.
    pub bills: usize,
    pub originals: usize,
    /// Lines of `open.csv`.
    pub open: usize,
    pub totals: Totals,
    /// A sentence for each original that is missing or damaged, and so not in the pack.
    pub problems: Vec<String>,
    /// Lines of `changes.csv`. Null in a first export, which has none.
    pub changes: Option<usize>,
    /// For [`Books::note_export`], once the zip has arrived.
    #[serde(skip)]
    pub history: ExportHistory,
}

struct Booked<'a> {
    row: Row,
    record: &'a Record,
}

impl Pack<'_> {
    /// `docket-2026-03.zip`, or `docket-2026-01-01-to-2026-03-31.zip`.
    pub fn file_name(period: Period) -> String {
        format!("docket-{}.zip", period.to_string().replace("..", "-to-"))
    }

    /// Holds the period's records in memory, but only a few originals and trails at a time.
    pub async fn write(&self, out: impl Write + Seek + Send) -> Result<Packed, PackError> {
        let Self { books, actor, period, .. } = *self;
        let closed = books.closed_through().await?;
        let waiting = books.waiting(actor).await?;
        let records = self.records(&waiting).await?;
        let history = books.export_history(actor, period, &records).await?;
        let mut archive = Archive::new(out, self.local_time(books.journal().now()));

        let mut booked: Vec<_> = records
            .iter()
            .filter_map(|record| {
                let file = path_in_pack(record)?;
                Some(Booked { row: Row { file, ..Row::of_record(record)? }, record })
            })
            .collect();
        booked.sort_by(|one, other| one.row.position().cmp(&other.row.position()));
        let home = books.settings().home_currency;
        let totals = Totals::of(&records, home);
        let open_table = Table::open(&records, &waiting, books.settings());
        let open = open_table.rows.len();
        let mut tables = vec![
            Table::ledger(booked.iter().map(|it| &it.row)),
            Table::totals(&totals),
            open_table,
            Table::not_booked(&records),
            tax::summary(&booked, home),
            bills::particulars(&booked),
        ];
        tables.extend(history.is_repeat.then(|| bills::changes(&history.changes)));

        for table in &tables {
            table.write_csv(archive.text(table.file_name)?)?;
        }
        archive.packed("ledger.xlsx", &workbook::build(&tables).map_err(io::Error::other)?)?;
        self.write_imports(&booked, &history, &mut archive).await?;
        self.write_audit(&records, &mut archive).await?;
        let (originals, problems) = self.write_originals(&records, &mut archive).await?;

        let (month, bills) = (period.as_month(), booked.len());
        let changes = history.is_repeat.then_some(history.changes.len());
        // An incomplete pack will be made again, and that one must tell of the same changes.
        let history = if problems.is_empty() { history } else { ExportHistory::default() };
        let packed =
            Packed { month, period, bills, originals, open, totals, problems, changes, history };
        let note = cover::note(books, period, closed, &booked, &packed);
        archive.text("README.txt")?.write_all(note.as_bytes())?;
        archive.finish()?;
        Ok(packed)
    }

    /// The period's records, and the open ones that lack a date and so may belong to it.
    async fn records(&self, waiting: &[Waiting]) -> Result<Vec<Record>, Fault> {
        let belongs = |record: &Record| {
            self.period.contains(record.day())
                || record.status.is_open() && record.bill.date.is_none()
        };
        let dated = self.books.search(self.actor, &Filter::in_period(self.period)).await?;
        let open = waiting.iter().filter_map(|waiting| match waiting {
            Waiting::Record(record) => Some(Record::clone(record)),
            Waiting::Upload { .. } => None,
        });
        let mut ids: Vec<_> =
            dated.into_iter().chain(open).filter(belongs).map(|it| it.id).collect();
        ids.sort();
        ids.dedup();

        // Partitions can lag, and a bill voided a moment ago must not reach the accountant.
        let mut records = self.books.records(self.actor, ids).await?;
        records.retain(belongs);
        records.sort_by_cached_key(Record::day);
        Ok(records)
    }

    async fn write_imports(
        &self,
        booked: &[Booked<'_>],
        history: &ExportHistory,
        archive: &mut Archive<impl Write + Seek + Send>,
    ) -> Result<(), PackError> {
        let (chart, settings) = (self.books.chart().await?, self.books.settings());
        let added = history.changes.iter().filter(|it| it.kind == ChangeKind::Added);
        let added: BTreeSet<_> = added.map(|change| &change.record.id).collect();
        let is_new = |record: &Record| history.is_repeat && added.contains(&record.id);
        let all = imports::files(booked, |_| true, &chart, settings);
        for (folder, files) in
            [("import", all), ("import/new", imports::files(booked, is_new, &chart, settings))]
        {
            for file in files {
                file.write_csv(archive.text(&format!("{folder}/{}", file.name))?)?;
            }
        }
        Ok(())
    }

    async fn write_audit(
        &self,
        records: &[Record],
        archive: &mut Archive<impl Write + Seek + Send>,
    ) -> Result<(), PackError> {
        let mut csv = CsvWriter::new(archive.text("audit.csv")?, &AUDIT_COLUMNS)?;
        let explain = |index: usize| async move {
            let record = &records[index];
            (record, self.books.trail(self.actor, &Subject::Record(record.id.clone())).await)
        };
        let mut trails = stream::iter(0..records.len()).map(explain).buffered(READS_AT_ONCE);
        while let Some((record, trail)) = trails.next().await {
            for line in trail? {
                csv.write(&[
                    self.local_time(line.at).strftime("%Y-%m-%d %H:%M:%S %:z").to_string().into(),
                    record.id.as_str().into(),
                    record.bill.vendor.as_deref().into(),
                    line.kind.into(),
                    line.text.into(),
                    if line.is_routine { "yes" } else { "no" }.into(),
                    line.stream.to_string().into(),
                    Decimal::from(line.version).into(),
                ])?;
            }
        }
        Ok(csv.finish()?)
    }

    /// Returns how many were written, and what was wrong with the others.
    async fn write_originals(
        &self,
        records: &[Record],
        archive: &mut Archive<impl Write + Seek + Send>,
    ) -> Result<(usize, Vec<String>), PackError> {
        let wanted: Vec<_> = (0..records.len())
            .filter_map(|index| Some((index, path_in_pack(&records[index])?)))
            .collect();
        let fetch = |(index, path): (usize, String)| async move {
            let record = &records[index];
            (record, path, self.store.get(&record.original.store_key()).await)
        };
        let mut files = stream::iter(wanted).map(fetch).buffered(ORIGINALS_AT_ONCE);
        let (mut written, mut problems) = (0, Vec::new());
        while let Some((record, path, bytes)) = files.next().await {
            let trouble = match bytes? {
                Some(bytes) if ContentHash::of(&bytes) == record.original.hash => {
                    archive.packed(&path, &bytes)?;
                    written += 1;
                    continue;
                }
                Some(_) => "has been altered",
                None => "is missing",
            };
            problems.push(format!(
                "The original of {} {trouble}. Restore {} from a backup.",
                record.id,
                record.original.store_key()
            ));
        }
        Ok((written, problems))
    }

    fn local_time(&self, at: jiff::Timestamp) -> jiff::ZonedDateTime {
        self.books.settings().local_time(at)
    }
}

/// `None` for what an accountant should not be sent, such as a rejected personal receipt.
fn path_in_pack(record: &Record) -> Option<String> {
    let folder = match record.status {
        Status::Filed => "originals",
        Status::SameBill { .. } => "originals/same-bill",
        _ if record.status.is_open() => "originals/open",
        _ => return None,
    };
    let placement = Placement { role: Role::Booked, bill: record.bill.clone() };
    Some(format!("{folder}/{}", placement.file_name(&record.original)))
}
