//! Files on S3.

use std::time::Duration;

use async_trait::async_trait;
use aws_config::SdkConfig;
use aws_config::timeout::TimeoutConfig;
use aws_sdk_s3::Client;
use aws_sdk_s3::config::RequestChecksumCalculation;
use aws_sdk_s3::presigning::PresigningConfig;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::{Bytes, BytesMut};
use docket_core::Fault;
use docket_core::media::FILE_BYTES_MAX;
use docket_core::ports::{Store, UploadUrls};
use jiff::SignedDuration;
use sha2::{Digest, Sha256};

use crate::clients::{ATTEMPT_TIME, OnDemand, on_demand};
use crate::fault::fault;

/// An upload gets the time that a 2 Mbit/s line needs. The SDK ends a stalled one much sooner.
const SLOW_BYTES_PER_SECOND: u64 = 250_000;

/// Tries of a create that keeps meeting another write to the same key.
const COLLISIONS_MAX: u32 = 4;

pub struct S3Store {
    client: OnDemand<Client>,
    bucket: String,
}

impl S3Store {
    pub fn new(config: &SdkConfig, bucket: &str) -> Self {
        Self { client: on_demand(config, client), bucket: bucket.to_owned() }
    }
}

fn client(config: &SdkConfig) -> Client {
    let config = aws_sdk_s3::config::Builder::from(config)
        // A checksum added by the SDK would become part of each presigned URL.
        .request_checksum_calculation(RequestChecksumCalculation::WhenRequired)
        // An emulator has no DNS name for each bucket.
        .force_path_style(config.endpoint_url().is_some());
    Client::from_conf(config.build())
}

impl S3Store {
    async fn put(
        &self,
        key: &str,
        bytes: Bytes,
        mime_type: &str,
        only_if_new: bool,
    ) -> Result<bool, Fault> {
        let checksum = STANDARD.encode(Sha256::digest(&bytes));
        let time = ATTEMPT_TIME + Duration::from_secs(bytes.len() as u64 / SLOW_BYTES_PER_SECOND);
        let timeouts = TimeoutConfig::builder().operation_attempt_timeout(time).build();
        let unhurried = aws_sdk_s3::Config::builder().timeout_config(timeouts);
        for collisions in 0..COLLISIONS_MAX {
            let request = self
                .client
                .put_object()
                .bucket(&self.bucket)
                .key(key)
                .set_if_none_match(only_if_new.then(|| "*".into()))
                .content_type(mime_type)
                .checksum_sha256(&checksum)
                .body(bytes.clone().into())
                .customize()
                .config_override(unhurried.clone());
            let Err(error) = request.send().await else { return Ok(true) };
            match error.raw_response().map(|response| response.status().as_u16()) {
                Some(412) => return Ok(false),
                // The other write may yet fail, so this does not show that the file exists.
                Some(409) => tokio::time::sleep(Duration::from_millis(50 << collisions)).await,
                _ => return Err(fault("s3:PutObject", &error)),
            }
        }
        Err(Fault::busy("Another worker is writing the same file.", SignedDuration::from_secs(2)))
    }
}

#[async_trait]
impl Store for S3Store {
    async fn create(&self, key: &str, bytes: Bytes, mime_type: &str) -> Result<bool, Fault> {
        self.put(key, bytes, mime_type, true).await
    }

    async fn replace(&self, key: &str, bytes: Bytes, mime_type: &str) -> Result<(), Fault> {
        self.put(key, bytes, mime_type, false).await.map(drop)
    }

    async fn get(&self, key: &str) -> Result<Option<Bytes>, Fault> {
        let mut object = match self.client.get_object().bucket(&self.bucket).key(key).send().await {
            Ok(object) => object,
            Err(error) if error.as_service_error().is_some_and(|it| it.is_no_such_key()) => {
                return Ok(None);
            }
            Err(error) => return Err(fault("s3:GetObject", &error)),
        };
        let limit = FILE_BYTES_MAX + 1;
        let declared = object.content_length().unwrap_or(0).clamp(0, limit as i64);
        let mut bytes = BytesMut::with_capacity(declared as usize);
        while bytes.len() < limit {
            let chunk = object.body.try_next().await.map_err(|error| {
                Fault::outage(format!("A download from S3 broke off ({}).", Fault::chain(&error)))
            })?;
            let Some(chunk) = chunk else { break };
            bytes.extend_from_slice(&chunk[..chunk.len().min(limit - bytes.len())]);
        }
        Ok(Some(bytes.freeze()))
    }

    async fn delete(&self, key: &str) -> Result<(), Fault> {
        let deleted = self.client.delete_object().bucket(&self.bucket).key(key).send().await;
        deleted.map(drop).map_err(|error| fault("s3:DeleteObject", &error))
    }

    async fn list(&self, prefix: &str) -> Result<Vec<String>, Fault> {
        let request = self.client.list_objects_v2().bucket(&self.bucket).prefix(prefix);
        let mut pages = request.into_paginator().send();
        let mut keys = Vec::new();
        while let Some(page) = pages.next().await {
            let page = page.map_err(|error| fault("s3:ListBucket", &error))?;
            keys.extend(page.contents.into_iter().flatten().filter_map(|object| object.key));
        }
        // The S3 console makes such an object for each folder that a person creates.
        keys.retain(|key| !key.ends_with('/'));
        Ok(keys)
    }

    /// The bucket keeps versions, and two puts of the same bytes have the same ETag.
    async fn was_replaced(&self, key: &str) -> Result<bool, Fault> {
        let listed = self.client.list_object_versions().bucket(&self.bucket).prefix(key).send();
        let listed = listed.await.map_err(|error| fault("s3:ListBucketVersions", &error))?;
        let mut tags =
            listed.versions().iter().filter(|it| it.key() == Some(key)).map(|it| it.e_tag());
        let latest = tags.next().flatten();
        Ok(tags.any(|tag| tag != latest))
    }
}

#[async_trait]
impl UploadUrls for S3Store {
    async fn presign(&self, store_key: &str, valid_for: SignedDuration) -> Result<String, Fault> {
        let request = self.client.put_object().bucket(&self.bucket).key(store_key);
        let signed = request.presigned(validity(valid_for)?).await;
        Ok(signed.map_err(|error| fault("s3:PutObject", &error))?.uri().to_owned())
    }

    async fn presign_download(
        &self,
        store_key: &str,
        valid_for: SignedDuration,
    ) -> Result<String, Fault> {
        let request = self.client.get_object().bucket(&self.bucket).key(store_key);
        let signed = request
            .response_content_disposition("attachment")
            .presigned(validity(valid_for)?)
            .await;
        Ok(signed.map_err(|error| fault("s3:GetObject", &error))?.uri().to_owned())
    }
}

fn validity(valid_for: SignedDuration) -> Result<PresigningConfig, Fault> {
    PresigningConfig::expires_in(valid_for.unsigned_abs())
        .map_err(|error| Fault::misconfigured(error.to_string()))
}
