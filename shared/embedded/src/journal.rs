//! The journal on SQLite: one append is one transaction.

use async_trait::async_trait;
use docket_core::Fault;
use docket_core::ids::Token;
use docket_core::journal::{
    Append, Appended, Head, Index, JournalStore, Listing, Page, Query, StoredEntry, StreamKey,
};
use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Row, params};

use crate::database::{Database, write};

const HEAD_COLUMNS: &str = "key, version, format, token, state, listings";
/// Sorts after every position, as UTF-8.
const LAST_POSITION: &str = "\u{10ffff}\u{10ffff}";

pub struct SqliteJournal(Database);

impl SqliteJournal {
    pub(crate) fn new(database: Database) -> Self {
        Self(database)
    }
}

#[async_trait]
impl JournalStore for SqliteJournal {
    async fn append(&self, append: &Append) -> Result<Appended, Fault> {
        let append = append.clone();
        self.0.run(move |connection| write(connection, |it| append_to(it, &append))).await
    }

    async fn head(&self, key: &StreamKey) -> Result<Option<Head>, Fault> {
        let key = key.clone();
        self.0.run(move |connection| head(connection, &key)).await
    }

    async fn entries(&self, key: &StreamKey) -> Result<Vec<StoredEntry>, Fault> {
        let key = key.clone();
        let sql =
            "SELECT version, format, at, token, body FROM entries WHERE key = ? ORDER BY version";
        self.0
            .run(move |connection| {
                connection.prepare_cached(sql)?.query_map([key.as_str()], entry_of)?.collect()
            })
            .await
    }

    async fn list(&self, query: &Query) -> Result<Page<Head>, Fault> {
        let cursor = query.cursor.as_deref().map(serde_json::from_str).transpose();
        let cursor = cursor.map_err(|_| {
            Fault::misconfigured("That cursor is not from this list. Start again without one.")
        })?;
        let query = query.clone();
        self.0.run(move |connection| page(connection, &query, cursor)).await
    }
}

fn append_to(connection: &Connection, append: &Append) -> rusqlite::Result<Appended> {
    let new = &append.head;
    let key = new.key.as_str();
    let current = head(connection, &new.key)?;
    if current.as_ref().map_or(0, |head| head.version) != append.expected_version {
        return Ok(Appended::Conflict(current));
    }
    let mut add_entry = connection.prepare_cached("INSERT INTO entries VALUES (?,?,?,?,?,?)")?;
    for StoredEntry { version, format, at, token, body } in &append.entries {
        let (version, at) = (version.cast_signed(), at.to_string());
        add_entry.execute(params![key, version, format, at, token.as_str(), body])?;
    }
    let listings = serde_json::to_string(&new.listings).map_err(unreadable)?;
    let version = new.version.cast_signed();
    connection
        .prepare_cached(
            "INSERT INTO heads VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE
             SET version = ?2, format = ?3, token = ?4, state = ?5, listings = ?6",
        )?
        .execute(params![key, version, new.format, new.token.as_str(), new.state, listings])?;

    let old = current.map(|head| head.listings).unwrap_or_default();
    // The table keeps the names that format 1 gave it.
    let change = |sql, Listing { index, partition, position }: &Listing| {
        connection.prepare_cached(sql)?.execute([index_name(*index), partition, position, key])
    };
    for left in old.iter().filter(|listing| !new.listings.contains(listing)) {
        change("DELETE FROM shelves WHERE (index_name, shelf, position, key) = (?,?,?,?)", left)?;
    }
    for joined in new.listings.iter().filter(|listing| !old.contains(listing)) {
        change("INSERT OR IGNORE INTO shelves VALUES (?,?,?,?)", joined)?;
    }
    Ok(Appended::Written)
}

fn head(connection: &Connection, key: &StreamKey) -> rusqlite::Result<Option<Head>> {
    let sql = format!("SELECT {HEAD_COLUMNS} FROM heads WHERE key = ?");
    connection.prepare_cached(&sql)?.query_row([key.as_str()], head_of).optional()
}

/// A position in a partition, and the key that orders streams which share it.
type Bookmark = (String, String);

fn page(
    connection: &Connection,
    query: &Query,
    cursor: Option<Bookmark>,
) -> rusqlite::Result<Page<Head>> {
    let start = Bookmark::default();
    let end = (query.before.clone().unwrap_or_else(|| LAST_POSITION.to_owned()), String::new());
    let (after, before, order) = match (query.descending, cursor) {
        (false, cursor) => (cursor.unwrap_or(start), end, "ASC"),
        (true, cursor) => (start, cursor.filter(|cursor| *cursor < end).unwrap_or(end), "DESC"),
    };
    let sql = format!(
        "SELECT {HEAD_COLUMNS}, position FROM shelves CROSS JOIN heads USING (key)
         WHERE index_name = ? AND shelf = ?
           AND (position, shelves.key) > (?, ?) AND (position, shelves.key) < (?, ?)
         ORDER BY position {order}, shelves.key {order} LIMIT ?"
    );
    let limit = query.limit.max(1);
    let one_more = i64::try_from(limit.saturating_add(1)).unwrap_or(i64::MAX);
    let index = index_name(query.index);
    let values = params![index, query.partition, after.0, after.1, before.0, before.1, one_more];
    let mut rows: Vec<(Head, String)> = connection
        .prepare_cached(&sql)?
        .query_map(values, |row| Ok((head_of(row)?, row.get("position")?)))?
        .collect::<Result<_, _>>()?;
    let has_more = rows.len() > limit;
    rows.truncate(limit);
    let last = rows.last().filter(|_| has_more);
    let next = last.map(|(head, position)| serde_json::json!([position, head.key]).to_string());
    Ok(Page { items: rows.into_iter().map(|(head, _)| head).collect(), next })
}

fn head_of(row: &Row) -> rusqlite::Result<Head> {
    Ok(Head {
        key: StreamKey::new(row.get::<_, String>(0)?),
        version: row.get::<_, i64>(1)?.cast_unsigned(),
        format: row.get(2)?,
        token: Token::new(row.get::<_, String>(3)?),
        state: row.get(4)?,
        listings: serde_json::from_str(&row.get::<_, String>(5)?).map_err(unreadable)?,
    })
}

fn entry_of(row: &Row) -> rusqlite::Result<StoredEntry> {
    Ok(StoredEntry {
        version: row.get::<_, i64>(0)?.cast_unsigned(),
        format: row.get(1)?,
        at: row.get::<_, String>(2)?.parse::<jiff::Timestamp>().map_err(unreadable)?,
        token: Token::new(row.get::<_, String>(3)?),
        body: row.get(4)?,
    })
}

fn unreadable(error: impl std::error::Error + Send + Sync + 'static) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(0, Type::Text, Box::new(error))
}

fn index_name(index: Index) -> &'static str {
    match index {
        Index::Kind => "kind",
        Index::Group => "group",
        Index::Status => "status",
        Index::Due => "due",
    }
}
