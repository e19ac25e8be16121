//! The journal on DynamoDB.

mod items;
mod partitions;

use async_trait::async_trait;
use aws_config::SdkConfig;
use aws_config::retry::RetryConfig;
use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::operation::transact_write_items::TransactWriteItemsError;
use aws_sdk_dynamodb::types::builders::PutBuilder;
use aws_sdk_dynamodb::types::{
    CancellationReason, Put, ReturnValuesOnConditionCheckFailure, TransactWriteItem,
};
use docket_core::Fault;
use docket_core::journal::{
    Append, Appended, Head, JournalStore, Paged, Query, StoredEntry, StreamKey,
};
use jiff::SignedDuration;

use crate::clients::{OnDemand, on_demand};
use crate::fault::{fault, throttled};

/// IAM checks a transaction by the actions inside it.
const APPEND: &str = "dynamodb:PutItem";

pub struct DynamoJournal {
    reader: OnDemand<Client>,
    /// Never retries. The caller does, and must know if any one attempt may have landed.
    writer: OnDemand<Client>,
    table: String,
}

impl DynamoJournal {
    pub fn new(config: &SdkConfig, table: &str) -> Self {
        let writer = on_demand(config, |config| {
            let config = aws_sdk_dynamodb::config::Builder::from(config);
            Client::from_conf(config.retry_config(RetryConfig::disabled()).build())
        });
        Self { reader: on_demand(config, Client::new), writer, table: table.to_owned() }
    }

    /// The head comes first, so that its reason comes first if the transaction is cancelled.
    fn transaction(&self, append: &Append) -> Result<Vec<TransactWriteItem>, Fault> {
        let put = |item| Put::builder().table_name(&self.table).set_item(Some(item));
        let if_absent = |put: PutBuilder| {
            put.condition_expression("attribute_not_exists(#stream)")
                .expression_attribute_names("#stream", items::STREAM)
        };
        let head = put(items::from_head(&append.head))
            .return_values_on_condition_check_failure(ReturnValuesOnConditionCheckFailure::AllOld);
        let head = match append.expected_version {
            0 => if_absent(head),
            expected => head
                .condition_expression("#version = :expected")
                .expression_attribute_names("#version", items::VERSION)
                .expression_attribute_values(":expected", items::number(expected)),
        };
        let entries = append.entries.iter().map(|entry| items::from_entry(&append.head.key, entry));
        std::iter::once(head)
            .chain(entries.map(put).map(if_absent))
            .map(|put| {
                let put = put.build().map_err(|error| Fault::misconfigured(error.to_string()))?;
                Ok(TransactWriteItem::builder().put(put).build())
            })
            .collect()
    }

    /// Only the head's condition means a lost race. The other reasons look alike and do not.
    async fn cancelled(
        &self,
        key: &StreamKey,
        reasons: &[CancellationReason],
    ) -> Result<Appended, Fault> {
        let failed_condition =
            |reason: &&CancellationReason| reason.code() == Some("ConditionalCheckFailed");
        if let Some(reason) = reasons.first().filter(failed_condition) {
            return Ok(Appended::Conflict(match reason.item() {
                Some(item) => Some(items::to_head(item)?),
                None => self.head(key).await?,
            }));
        }
        let codes: Vec<_> = reasons.iter().filter_map(CancellationReason::code).collect();
        Err(if codes.contains(&"TransactionConflict") {
            let message = format!("Another write to {key} was under way.");
            Fault::busy(message, SignedDuration::from_secs(1))
        } else if codes.contains(&"ThrottlingError")
            || codes.contains(&"ProvisionedThroughputExceeded")
        {
            throttled(APPEND)
        } else if codes.contains(&"ConditionalCheckFailed") {
            Fault::misconfigured(format!(
                "{key} has entries beyond its head. Restore the table from a backup."
            ))
        } else {
            let codes = codes.join(", ");
            Fault::misconfigured(format!(
                "DynamoDB refused a write to {key} ({codes}). Report this as a bug."
            ))
        })
    }
}

#[async_trait]
impl JournalStore for DynamoJournal {
    async fn append(&self, append: &Append) -> Result<Appended, Fault> {
        let key = &append.head.key;
        let request = self
            .writer
            .transact_write_items()
            .client_request_token(append.head.token.as_str())
            .set_transact_items(Some(self.transaction(append)?));
        let Err(error) = request.send().await else { return Ok(Appended::Written) };
        match error.as_service_error() {
            Some(TransactWriteItemsError::TransactionCanceledException(cancellation)) => {
                self.cancelled(key, cancellation.cancellation_reasons()).await
            }
            // Both mean that an earlier send of this append reached the table.
            Some(
                TransactWriteItemsError::TransactionInProgressException(_)
                | TransactWriteItemsError::IdempotentParameterMismatchException(_),
            ) => match self.head(key).await? {
                Some(head) if head.version > append.expected_version => {
                    Ok(Appended::Conflict(Some(head)))
                }
                _ => Err(Fault::outage(format!("An earlier write to {key} is still under way."))),
            },
            _ => Err(fault(APPEND, &error)),
        }
    }

    async fn head(&self, key: &StreamKey) -> Result<Option<Head>, Fault> {
        let request = self
            .reader
            .get_item()
            .table_name(&self.table)
            .set_key(Some(items::head_key(key)))
            .consistent_read(true);
        let found = request.send().await.map_err(|error| fault("dynamodb:GetItem", &error))?;
        found.item().map(items::to_head).transpose()
    }

    async fn entries(&self, key: &StreamKey) -> Result<Vec<StoredEntry>, Fault> {
        let request = self
            .reader
            .query()
            .table_name(&self.table)
            .key_condition_expression("#stream = :stream AND #number > :head")
            .expression_attribute_names("#stream", items::STREAM)
            .expression_attribute_names("#number", items::NUMBER)
            .expression_attribute_values(":stream", items::text(key))
            .expression_attribute_values(":head", items::number(0u64))
            .consistent_read(true);
        let found = request.into_paginator().items().send().try_collect().await;
        let found = found.map_err(|error| fault("dynamodb:Query", &error))?;
        found.iter().map(items::to_entry).collect()
    }

    async fn list(&self, query: &Query) -> Result<Paged<Head>, Fault> {
        partitions::read(&self.reader, &self.table, query).await
    }
}
