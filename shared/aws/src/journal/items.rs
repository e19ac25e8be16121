//! How heads and entries are laid out as DynamoDB items.
//!
//! A stream is one partition. Its head is item 0, and entry *n* is item *n*. A head carries a
//! `<index>_shelf` and a `<index>_position` for each index that lists it, and no others, which
//! keeps the indexes sparse.

use std::collections::HashMap;
use std::str::FromStr;

use aws_sdk_dynamodb::types::AttributeValue;
use docket_core::Fault;
use docket_core::ids::Token;
use docket_core::journal::{Head, Index, Listing, StoredEntry, StreamKey};

pub type Item = HashMap<String, AttributeValue>;

pub const STREAM: &str = "stream";
pub const NUMBER: &str = "number";
pub const VERSION: &str = "version";

pub fn index_name(index: Index) -> &'static str {
    match index {
        Index::Kind => "kind",
        Index::Group => "group",
        Index::Status => "status",
        Index::Due => "due",
    }
}

/// The table's indexes are declared with this name, so it cannot change.
pub fn partition_attribute(index: Index) -> String {
    format!("{}_shelf", index_name(index))
}

pub fn position_attribute(index: Index) -> String {
    format!("{}_position", index_name(index))
}

pub fn text(value: impl ToString) -> AttributeValue {
    AttributeValue::S(value.to_string())
}

pub fn number(value: impl Into<u64>) -> AttributeValue {
    AttributeValue::N(value.into().to_string())
}

fn key(stream: &StreamKey, item_number: u64) -> Item {
    Item::from([(STREAM.into(), text(stream)), (NUMBER.into(), number(item_number))])
}

pub fn head_key(stream: &StreamKey) -> Item {
    key(stream, 0)
}

pub fn listing_attributes(listing: &Listing) -> [(String, AttributeValue); 2] {
    [
        (partition_attribute(listing.index), text(&listing.partition)),
        (position_attribute(listing.index), text(&listing.position)),
    ]
}

pub fn from_head(head: &Head) -> Item {
    let mut item = head_key(&head.key);
    item.extend([
        (VERSION.into(), number(head.version)),
        ("format".into(), number(head.format)),
        ("token".into(), text(&head.token)),
        ("state".into(), text(&head.state)),
    ]);
    item.extend(head.listings.iter().flat_map(listing_attributes));
    item
}

pub fn from_entry(stream: &StreamKey, entry: &StoredEntry) -> Item {
    let mut item = key(stream, entry.version);
    item.extend([
        ("format".into(), number(entry.format)),
        ("at".into(), text(entry.at)),
        ("token".into(), text(&entry.token)),
        ("body".into(), text(&entry.body)),
    ]);
    item
}

pub fn to_head(item: &Item) -> Result<Head, Fault> {
    let listing = |index| {
        let partition = field(item, &partition_attribute(index)).ok()?;
        Some(Listing { index, partition, position: field(item, &position_attribute(index)).ok()? })
    };
    Ok(Head {
        key: stream_of(item)?,
        version: field(item, VERSION)?,
        format: field(item, "format")?,
        token: Token::new(field::<String>(item, "token")?),
        state: field(item, "state")?,
        listings: Index::ALL.into_iter().filter_map(listing).collect(),
    })
}

pub fn to_entry(item: &Item) -> Result<StoredEntry, Fault> {
    Ok(StoredEntry {
        version: field(item, NUMBER)?,
        format: field(item, "format")?,
        at: field(item, "at")?,
        token: Token::new(field::<String>(item, "token")?),
        body: field(item, "body")?,
    })
}

pub fn stream_of(item: &Item) -> Result<StreamKey, Fault> {
    field::<String>(item, STREAM).map(StreamKey::new)
}

pub fn field<T: FromStr>(item: &Item, name: &str) -> Result<T, Fault> {
    let raw = |name| match item.get(name) {
        Some(AttributeValue::S(value) | AttributeValue::N(value)) => Some(value.as_str()),
        _ => None,
    };
    raw(name).and_then(|value| value.parse().ok()).ok_or_else(|| {
        let stream = raw(STREAM).unwrap_or("the table");
        Fault::misconfigured(format!(
            "An item of {stream} has no valid `{name}`. Restore the table from a backup."
        ))
    })
}
