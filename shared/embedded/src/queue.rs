//! A durable queue that behaves as SQS does, except that a dead holder's messages return at once.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use docket_core::Fault;
use docket_core::ids::ProcessId;
use docket_core::job::{JOB_TIME, Job};
use docket_core::journal::LEASE_MARGIN;
use docket_core::ports::{Clock, DeadLetter, DeadLetters, Presence, Queue};
use jiff::SignedDuration;
use rusqlite::{Connection, OptionalExtension, params};
use tokio::sync::Notify;

use crate::database::{Database, write};

/// After this many tries a message becomes a dead letter, and the journal's schedule takes over.
pub const RECEIVES_MAX: u32 = 20;
const HIDDEN_FOR: SignedDuration = JOB_TIME.saturating_add(LEASE_MARGIN);
/// How soon an idle worker notices a delayed message, or one from another process.
const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// The streams of a notification's channel and of a workflow's run.
const IS_OUTBOUND: &str = r#"(body GLOB '{"job":"resume","stream":"dispatch/*'
                           OR body GLOB '{"job":"resume","stream":"run/*')"#;

pub struct SqliteQueue {
    database: Database,
    clock: Arc<dyn Clock>,
    presence: Arc<dyn Presence>,
    /// One for each lane.
    arrivals: [Notify; 2],
}

/// Jobs that are served apart, so that those of one lane never hold up the other's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    /// Documents, decisions and replies.
    Books,
    /// Notifications and workflows, which wait for whatever server the config file names.
    Outbound,
}

/// A job that this process holds, until it deletes or releases it.
#[derive(Debug, Clone)]
pub struct HeldJob {
    id: i64,
    receives: u32,
    pub job: Job,
}

impl SqliteQueue {
    pub(crate) fn new(
        database: Database,
        clock: Arc<dyn Clock>,
        presence: Arc<dyn Presence>,
    ) -> Self {
        Self { database, clock, presence, arrivals: Default::default() }
    }

    /// The lane's message that has waited longest, if any is due.
    pub async fn receive(&self, lane: Lane) -> Result<Option<HeldJob>, Fault> {
        let (now_ms, hidden_until_ms) = (self.ms_in(SignedDuration::ZERO), self.ms_in(HIDDEN_FOR));
        let presence = self.presence.clone();
        let receive = move |connection: &mut Connection| {
            free_messages_of_the_dead(connection, presence.as_ref())?;
            // An idle worker only reads, so it never holds up a writer.
            if next_due(connection, lane, now_ms)?.is_none() {
                return Ok(None);
            }
            let holder = presence.this_process();
            write(connection, |it| take(it, lane, &holder, now_ms, hidden_until_ms))
        };
        self.database.run(receive).await
    }

    /// Returns when it is worth calling [`Self::receive`] again.
    pub async fn idle(&self, lane: Lane) {
        let _ = tokio::time::timeout(POLL_INTERVAL, self.arrivals[lane as usize].notified()).await;
    }

    pub async fn delete(&self, message: HeldJob) -> Result<(), Fault> {
        self.delete_id(message.id).await
    }

    pub async fn release(&self, message: HeldJob, delay: SignedDuration) -> Result<(), Fault> {
        let is_dead = message.receives >= RECEIVES_MAX;
        let visible_at_ms = self.ms_in(if is_dead { SignedDuration::ZERO } else { delay });
        // The count of receives shows whether someone else has taken it since.
        let sql = "UPDATE jobs SET holder = NULL, visible_at_ms = ?, is_dead = ?
                   WHERE id = ? AND receives = ?";
        let values = (visible_at_ms, is_dead, message.id, message.receives);
        self.database.run(move |connection| connection.execute(sql, values).map(drop)).await
    }

    /// How many messages are waiting, delayed or held, dead letters included.
    pub async fn backlog(&self) -> Result<u32, Fault> {
        let count = "SELECT count(*) FROM jobs";
        self.database.run(|connection| connection.query_row(count, [], |row| row.get(0))).await
    }

    async fn delete_id(&self, id: i64) -> Result<(), Fault> {
        let sql = "DELETE FROM jobs WHERE id = ?";
        self.database.run(move |it| it.prepare_cached(sql)?.execute([id]).map(drop)).await
    }

    fn ms_in(&self, delay: SignedDuration) -> i64 {
        let delay_ms = i64::try_from(delay.as_millis()).unwrap_or(i64::MAX);
        self.clock.now().as_millisecond().saturating_add(delay_ms)
    }
}

fn free_messages_of_the_dead(
    connection: &Connection,
    presence: &dyn Presence,
) -> rusqlite::Result<()> {
    let holders: Vec<String> = connection
        .prepare_cached("SELECT DISTINCT holder FROM jobs WHERE holder IS NOT NULL")?
        .query_map([], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    for holder in holders.iter().filter(|holder| !presence.is_alive(&ProcessId::new(*holder))) {
        connection.execute(
            "UPDATE jobs SET holder = NULL, visible_at_ms = 0, receives = receives - 1
             WHERE holder = ?",
            [holder],
        )?;
    }
    Ok(())
}

fn next_due(
    connection: &Connection,
    lane: Lane,
    now_ms: i64,
) -> rusqlite::Result<Option<(i64, u32, String)>> {
    connection
        .prepare_cached(&format!(
            "SELECT id, receives, body FROM jobs
             WHERE is_dead = 0 AND visible_at_ms <= ? AND {IS_OUTBOUND} = ?
             ORDER BY visible_at_ms, id LIMIT 1",
        ))?
        .query_row((now_ms, lane == Lane::Outbound), |row| row.try_into())
        .optional()
}

fn take(
    connection: &Connection,
    lane: Lane,
    holder: &ProcessId,
    now_ms: i64,
    hidden_until_ms: i64,
) -> rusqlite::Result<Option<HeldJob>> {
    while let Some((id, earlier_receives, body)) = next_due(connection, lane, now_ms)? {
        let Ok(job) = serde_json::from_str(&body) else {
            connection.execute("UPDATE jobs SET is_dead = 1, holder = NULL WHERE id = ?", [id])?;
            continue;
        };
        let receives = earlier_receives + 1;
        connection
            .prepare_cached(
                "UPDATE jobs SET holder = ?, visible_at_ms = ?, receives = ? WHERE id = ?",
            )?
            .execute(params![holder.as_str(), hidden_until_ms, receives, id])?;
        return Ok(Some(HeldJob { id, receives, job }));
    }
    Ok(None)
}

#[async_trait]
impl Queue for SqliteQueue {
    async fn send(&self, job: &Job) -> Result<(), Fault> {
        let body = serde_json::to_string(job).map_err(|error| {
            Fault::misconfigured(format!("A job could not be encoded ({error}). Report this bug."))
        })?;
        let values = (body, self.ms_in(SignedDuration::ZERO));
        let sql = "INSERT INTO jobs (body, visible_at_ms) VALUES (?, ?)";
        self.database.run(move |it| it.prepare_cached(sql)?.execute(values)).await?;
        self.arrivals.iter().for_each(Notify::notify_one);
        Ok(())
    }
}

#[async_trait]
impl DeadLetters for SqliteQueue {
    async fn receive(&self) -> Result<Vec<DeadLetter>, Fault> {
        let values = (self.ms_in(HIDDEN_FOR), self.ms_in(SignedDuration::ZERO));
        let sql = "UPDATE jobs SET visible_at_ms = ? WHERE id IN
                       (SELECT id FROM jobs WHERE is_dead = 1 AND visible_at_ms <= ? LIMIT 10)
                   RETURNING CAST(id AS TEXT), body";
        let letter =
            |row: &rusqlite::Row| Ok(DeadLetter { receipt: row.get(0)?, body: row.get(1)? });
        self.database
            .run(move |it| write(it, |it| it.prepare(sql)?.query_map(values, letter)?.collect()))
            .await
    }

    async fn delete(&self, letter: &DeadLetter) -> Result<(), Fault> {
        let foreign = |_| Fault::misconfigured("That dead letter is not from this queue.");
        self.delete_id(letter.receipt.parse().map_err(foreign)?).await
    }
}
