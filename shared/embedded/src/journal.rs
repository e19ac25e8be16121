//! The journal on SQLite: one append is one transaction.

use async_trait::async_trait;
use docket_core::Fault;
use docket_core::ids::Token;
use docket_core::journal::{
    Append, Appended, Head, Index, JournalStore, Listing, Paged, Query, StoredEntry, StreamKey,
};
use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Row, params};

use crate::database::{Database, write};

const HEAD_COLUMNS: &str = "key, version, format, token, state, listings";
/// Sorts after every position, as UTF-8.
const LAST_POSITION: &str = "\u{10ffff}\u{10ffff}";

/// The shortest text that an index of trigrams can find.
const TRIGRAM: usize = 3;

pub struct SqliteJournal {
    database: Database,
    /// False in books of format 1 that can only be read.
    has_texts: bool,
}

impl SqliteJournal {
    pub(crate) fn new(database: Database) -> Result<Self, Fault> {
        let has_texts = database.with(|connection| connection.table_exists(None, "texts"))?;
        Ok(Self { database, has_texts })
    }
}

#[async_trait]
impl JournalStore for SqliteJournal {
    async fn append(&self, append: &Append) -> Result<Appended, Fault> {
        let mut append = append.clone();
        append.search_text.take_if(|_| !self.has_texts);
        self.database.run(move |connection| write(connection, |it| append_to(it, &append))).await
    }

    async fn head(&self, key: &StreamKey) -> Result<Option<Head>, Fault> {
        let key = key.clone();
        self.database.run(move |connection| head(connection, &key)).await
    }

    async fn entries(&self, key: &StreamKey) -> Result<Vec<StoredEntry>, Fault> {
        let key = key.clone();
        let sql =
            "SELECT version, format, at, token, body FROM entries WHERE key = ? ORDER BY version";
        self.database
            .run(move |connection| {
                connection.prepare_cached(sql)?.query_map([key.as_str()], entry_of)?.collect()
            })
            .await
    }

    async fn list(&self, query: &Query) -> Result<Paged<Head>, Fault> {
        let cursor = query.cursor.as_deref().map(serde_json::from_str).transpose();
        let cursor = cursor.map_err(|_| {
            Fault::misconfigured("That cursor is not from this list. Start again without one.")
        })?;
        let (query, wanted) = (query.clone(), full_text_query(query).filter(|_| self.has_texts));
        let read = move |connection: &mut Connection| {
            let rows = match wanted {
                Some(wanted) => rows_holding(connection, &query, &wanted, cursor)?,
                None => rows(connection, &query, cursor)?,
            };
            Ok(page(rows, query.limit.max(1)))
        };
        self.database.run(read).await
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

    if let Some(text) = &append.search_text {
        let sql = "INSERT INTO texts (key, text) VALUES (?1, ?2)
                   ON CONFLICT DO UPDATE SET text = ?2 WHERE text <> ?2";
        connection.prepare_cached(sql)?.execute([key, text])?;
    }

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

/// Heads with their positions. One more than the limit shows that there is another page.
type Rows = Vec<(Head, String)>;

fn rows_max(query: &Query) -> i64 {
    i64::try_from(query.limit.max(1).saturating_add(1)).unwrap_or(i64::MAX)
}

fn rows(
    connection: &Connection,
    query: &Query,
    cursor: Option<Bookmark>,
) -> rusqlite::Result<Rows> {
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
    let (index, limit) = (index_name(query.index), rows_max(query));
    let values = params![index, query.partition, after.0, after.1, before.0, before.1, limit];
    connection
        .prepare_cached(&sql)?
        .query_map(values, |row| Ok((head_of(row)?, row.get("position")?)))?
        .collect()
}

/// `None` if the index cannot narrow the query.
fn full_text_query(query: &Query) -> Option<String> {
    let is_findable = |text: &String| text.chars().count() >= TRIGRAM;
    let any_of = |texts: &Vec<String>| {
        let quoted = texts.iter().map(|text| format!("\"{}\"", text.replace('"', "\"\"")));
        format!("({})", quoted.collect::<Vec<_>>().join(" OR "))
    };
    let sets = query.holding.iter().filter(|it| !it.is_empty() && it.iter().all(is_findable));
    sets.map(any_of).reduce(|all, set| format!("{all} AND {set}"))
}

fn rows_holding(
    connection: &Connection,
    query: &Query,
    wanted: &str,
    cursor: Option<Bookmark>,
) -> rusqlite::Result<Rows> {
    let (beyond, order, start) =
        if query.descending { ("<", "DESC", i64::MAX) } else { (">", "ASC", 0) };
    let sql = format!(
        "SELECT {HEAD_COLUMNS} FROM trigrams
         CROSS JOIN texts ON id = trigrams.rowid CROSS JOIN heads USING (key)
         WHERE trigrams MATCH ?1
           AND trigrams.rowid {beyond} coalesce((SELECT id FROM texts WHERE key = ?2), ?3)
         ORDER BY trigrams.rowid {order} LIMIT ?4"
    );
    let values = params![wanted, cursor.map(|(_, key)| key), start, rows_max(query)];
    connection
        .prepare_cached(&sql)?
        .query_map(values, |row| Ok((head_of(row)?, String::new())))?
        .collect()
}

fn page(mut rows: Rows, limit: usize) -> Paged<Head> {
    let has_more = rows.len() > limit;
    rows.truncate(limit);
    let last = rows.last().filter(|_| has_more);
    let next = last.map(|(head, position)| serde_json::json!([position, head.key]).to_string());
    Paged { items: rows.into_iter().map(|(head, _)| head).collect(), next }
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
