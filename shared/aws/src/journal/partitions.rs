//! Reading one partition of an index.
//!
//! The indexes hold keys only. If they held the state, every append would pay to write it again
//! in each of them. A page therefore takes two calls: the keys, then their heads.

use std::collections::BTreeMap;
use std::time::Duration;

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::types::KeysAndAttributes;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use docket_core::Fault;
use docket_core::journal::{Head, Listing, Paged, Query, StreamKey};

use super::items::{self, Item};
use crate::fault::{fault, throttled};

/// What `BatchGetItem` takes at once.
const PAGE_ITEMS_MAX: usize = 100;

/// A batch may be answered in part. The largest heads need three rounds; the rest is throttling.
const BATCH_ROUNDS_MAX: u32 = 7;

pub async fn read(client: &Client, table: &str, query: &Query) -> Result<Paged<Head>, Fault> {
    let mut request = client
        .query()
        .table_name(table)
        .index_name(items::index_name(query.index))
        .key_condition_expression("#partition = :partition")
        .expression_attribute_names("#partition", items::partition_attribute(query.index))
        .expression_attribute_values(":partition", items::text(&query.partition))
        .scan_index_forward(!query.descending)
        .limit(query.limit.clamp(1, PAGE_ITEMS_MAX) as i32)
        .set_exclusive_start_key(query.cursor.as_deref().map(|it| start(query, it)).transpose()?);
    if let Some(before) = &query.before {
        request = request
            .key_condition_expression("#partition = :partition AND #position < :before")
            .expression_attribute_names("#position", items::position_attribute(query.index))
            .expression_attribute_values(":before", items::text(before));
    }
    let page = request.send().await.map_err(|error| fault("dynamodb:Query", &error))?;

    let keys = page.items().iter().map(items::stream_of).collect::<Result<Vec<_>, _>>()?;
    let mut heads = fetch(client, table, &keys).await?;
    let is_still_here = |head: &Head| {
        head.listings.iter().any(|it| it.index == query.index && it.partition == query.partition)
    };
    Ok(Paged {
        items: keys.iter().filter_map(|key| heads.remove(key)).filter(is_still_here).collect(),
        next: page.last_evaluated_key().map(|last| cursor(query, last)).transpose()?,
    })
}

async fn fetch(
    client: &Client,
    table: &str,
    keys: &[StreamKey],
) -> Result<BTreeMap<StreamKey, Head>, Fault> {
    const ACTION: &str = "dynamodb:BatchGetItem";
    let mut heads = BTreeMap::new();
    // A lagging index can list a stream twice, and a batch refuses repeated keys.
    let mut wanted: Vec<_> = keys.iter().collect();
    wanted.sort();
    wanted.dedup();
    let mut wanted: Vec<_> = wanted.into_iter().map(items::head_key).collect();
    for round in 0..BATCH_ROUNDS_MAX {
        if wanted.is_empty() {
            break;
        }
        if round > 0 {
            tokio::time::sleep(Duration::from_millis(10 << round)).await;
        }
        let batch = KeysAndAttributes::builder().set_keys(Some(wanted)).consistent_read(true);
        let batch = batch.build().map_err(|error| Fault::misconfigured(error.to_string()))?;
        let answer = client.batch_get_item().request_items(table, batch).send().await;
        let answer = answer.map_err(|error| fault(ACTION, &error))?;
        for item in answer.responses.unwrap_or_default().values().flatten() {
            let head = items::to_head(item)?;
            heads.insert(head.key.clone(), head);
        }
        let left = answer.unprocessed_keys.unwrap_or_default();
        wanted = left.into_values().flat_map(|batch| batch.keys).collect();
    }
    if wanted.is_empty() { Ok(heads) } else { Err(throttled(ACTION)) }
}

fn cursor(query: &Query, last: &Item) -> Result<String, Fault> {
    let position: String = items::field(last, &items::position_attribute(query.index))?;
    let place = serde_json::json!([position, items::stream_of(last)?]);
    Ok(URL_SAFE_NO_PAD.encode(place.to_string()))
}

/// The partition comes from the query, so a cursor cannot reach into another one.
fn start(query: &Query, cursor: &str) -> Result<Item, Fault> {
    let json = URL_SAFE_NO_PAD.decode(cursor).unwrap_or_default();
    let (position, stream): (String, StreamKey) = serde_json::from_slice(&json).map_err(|_| {
        Fault::misconfigured("That cursor is not from this list. Start again without one.")
    })?;
    let listing = Listing { index: query.index, partition: query.partition.clone(), position };
    let mut key = items::head_key(&stream);
    key.extend(items::listing_attributes(&listing));
    Ok(key)
}
