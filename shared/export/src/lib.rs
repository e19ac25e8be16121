//! The month-end pack: one zip that an accountant can work from without Docket.

mod archive;
mod imports;
mod tables;
mod workbook;

use std::io::{self, Seek, Write};

use docket_core::Fault;
use docket_core::decision::Subject;
use docket_core::filing::{Placement, Role};
use docket_core::ids::ContentHash;
use docket_core::ports::Store;
use docket_core::record::{Record, Status};
use docket_core::typed::Month;
use futures::{StreamExt, TryStreamExt, stream};
use rust_decimal::Decimal;
use serde::Serialize;

use self::archive::Archive;
use self::tables::{AUDIT_COLUMNS, Table};
use docket_books::CsvWriter;
use docket_books::Filter;
use docket_books::Row;
use docket_books::Totals;
use docket_books::{Actor, Books, Waiting};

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
    pub month: Month,
}

/// What a pack holds.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Packed {
    pub month: Month,
    /// Ledger rows.
    pub bills: usize,
    pub originals: usize,
    /// Lines of `open.csv`.
    pub open: usize,
    pub totals: Totals,
    /// A sentence for each original that is missing or damaged, and so not in the pack.
    pub problems: Vec<String>,
}

impl Pack<'_> {
    /// `docket-2026-03.zip`
    pub fn file_name(month: Month) -> String {
        format!("docket-{month}.zip")
    }

    /// Holds the month's records in memory, but only a few originals and trails at a time.
    pub async fn write(&self, out: impl Write + Seek + Send) -> Result<Packed, PackError> {
        let waiting = self.books.waiting(self.actor).await?;
        let records = self.records(&waiting).await?;
        let mut archive = Archive::new(out, self.local_time(self.books.journal().now()));

        let mut booked: Vec<_> = records
            .iter()
            .filter_map(|record| {
                let file = path_in_pack(record)?;
                Some((Row { file, ..Row::of_record(record)? }, &record.bill))
            })
            .collect();
        booked.sort_by(|(one, _), (other, _)| one.position().cmp(&other.position()));
        let totals = Totals::of(&records);
        let ledger = Table::ledger(booked.iter().map(|(row, _)| row));
        let sums = Table::totals(&totals);
        let open = Table::open(&records, &waiting, self.books.settings());
        let unbooked = Table::not_booked(&records);

        for table in [&ledger, &sums, &open, &unbooked] {
            table.write_csv(archive.text(table.file_name)?)?;
        }
        let workbook =
            workbook::build(&ledger, [&sums, &open, &unbooked]).map_err(io::Error::other)?;
        archive.packed("ledger.xlsx", &workbook)?;
        for import in imports::files(&booked, self.books.settings().locale) {
            import.write_csv(archive.text(&import.name)?)?;
        }
        self.write_audit(&records, &mut archive).await?;
        let (originals, problems) = self.write_originals(&records, &mut archive).await?;

        let (month, bills, open) = (self.month, booked.len(), open.rows.len());
        let packed = Packed { month, bills, originals, open, totals, problems };
        archive.text("README.txt")?.write_all(self.cover_note(&packed).as_bytes())?;
        archive.finish()?;
        Ok(packed)
    }

    /// The month's records, and the open ones that lack a date and so may belong to it.
    async fn records(&self, waiting: &[Waiting]) -> Result<Vec<Record>, Fault> {
        let belongs = |record: &Record| {
            Month::of(record.day()) == self.month
                || record.status.is_open() && record.bill.date.is_none()
        };
        let dated = self.books.search(self.actor, &Filter::in_month(self.month)).await?;
        let open = waiting.iter().filter_map(|waiting| match waiting {
            Waiting::Record(record) => Some(Record::clone(record)),
            Waiting::Upload { .. } => None,
        });
        let mut ids: Vec<_> =
            dated.into_iter().chain(open).filter(belongs).map(|it| it.id).collect();
        ids.sort();
        ids.dedup();

        // Partitions can lag, and a bill voided a moment ago must not reach the accountant.
        let current =
            stream::iter(ids).map(|id| async move { self.books.record(self.actor, &id).await });
        let current: Vec<_> = current.buffered(READS_AT_ONCE).try_collect().await?;
        let mut records: Vec<_> = current.into_iter().flatten().filter(belongs).collect();
        records.sort_by_cached_key(Record::day);
        Ok(records)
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

    fn cover_note(&self, packed: &Packed) -> String {
        let made = self
            .local_time(self.books.journal().now())
            .strftime("%-d %B %Y at %H:%M %Z")
            .to_string();
        let mut lines =
            vec![format!("Bills dated {}, exported {made}", self.month.name()), "".into()];
        lines.extend(packed.totals.currencies.iter().map(|totals| {
            let (currency, sum) = (totals.currency, totals.sum);
            format!("{currency} {}, of which tax {}. Bills: {}", sum.total, sum.tax, sum.bills)
        }));
        lines.push(match packed.open {
            0 => "Nothing is open.".into(),
            open => format!("Still open, and in no total: {open}. See open.csv."),
        });
        lines.extend(packed.problems.iter().cloned());
        let guide = include_str!("guide.txt")
            .replace("{dates}", imports::date_layout(self.books.settings().locale).0);
        format!("{}\n\n{guide}", lines.join("\n"))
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
