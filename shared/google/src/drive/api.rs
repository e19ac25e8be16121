//! The calls that Docket makes to Drive v3.

use std::collections::BTreeMap;

use docket_core::Fault;
use docket_core::media::Original;
use http::Method;
use serde::Deserialize;
use serde_json::Value;

use super::item::{DriveId, DrivePath};
use crate::client::{Client, GoogleCall, GoogleFailure, GoogleService, garbled};

pub const FOLDER_TYPE: &str = "application/vnd.google-apps.folder";

const FIELDS: &str = "id,name,mimeType,parents,trashed,size,sha256Checksum,appProperties,driveId";

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DriveFile {
    pub id: DriveId,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    mime_type: String,
    #[serde(default)]
    parents: Vec<DriveId>,
    /// Also true inside a trashed folder.
    #[serde(default)]
    pub trashed: bool,
    size: Option<String>,
    sha256_checksum: Option<String>,
    #[serde(default)]
    app_properties: BTreeMap<String, String>,
    drive_id: Option<String>,
}

impl DriveFile {
    pub fn is_folder(&self) -> bool {
        self.mime_type == FOLDER_TYPE
    }

    /// The checksum can be absent for a while after an upload.
    pub fn holds(&self, original: &Original) -> bool {
        self.size == Some(original.size_bytes.to_string())
            && self.sha256_checksum.as_ref().is_none_or(|sum| *sum == original.hash.to_string())
    }

    pub fn record(&self) -> Option<&str> {
        self.app_properties.get("record").map(String::as_str)
    }

    /// The revision for which Docket last named the file.
    pub fn revision(&self) -> Option<u32> {
        self.app_properties.get("revision")?.parse().ok()
    }

    /// Whether Docket last named the file for this place. After a restore, one revision can have
    /// had two places. A file from format 1 has only its revision to tell by.
    pub fn was_put_at(&self, place: &DrivePath) -> bool {
        self.revision() == Some(place.revision)
            && self.app_properties.get("place").is_none_or(|held| *held == place.fingerprint())
    }

    pub fn link(&self) -> String {
        format!("https://drive.google.com/file/d/{}/view", self.id)
    }
}

#[derive(Clone)]
pub struct DriveApi(pub Client);

/// A call that answers with one file. Without the flag, a shared drive answers 404.
pub fn about_a_file(method: Method, path: impl Into<String>) -> GoogleCall {
    GoogleCall::new(GoogleService::Drive, method, path)
        .query("supportsAllDrives", "true")
        .query("fields", FIELDS)
}

impl DriveApi {
    pub async fn generate_id(&self) -> Result<DriveId, Fault> {
        #[derive(Deserialize)]
        struct Generated {
            ids: Vec<DriveId>,
        }
        let call =
            GoogleCall::new(GoogleService::Drive, Method::GET, "/drive/v3/files/generateIds");
        let mut generated: Generated = self.0.json(call.query("count", "1")).await?;
        generated.ids.pop().ok_or_else(|| garbled(GoogleService::Drive))
    }

    pub async fn get(&self, id: &DriveId) -> Result<DriveFile, GoogleFailure> {
        self.0.json(about_a_file(Method::GET, format!("/drive/v3/files/{id}"))).await
    }

    pub async fn get_if_any(&self, id: &DriveId) -> Result<Option<DriveFile>, Fault> {
        match self.get(id).await {
            Ok(file) => Ok(Some(file)),
            Err(failure) if failure.status == Some(404) => Ok(None),
            Err(failure) => Err(failure.fault),
        }
    }

    pub async fn create_folder(&self, metadata: &Value) -> Result<DriveFile, GoogleFailure> {
        self.0.json(about_a_file(Method::POST, "/drive/v3/files").json(metadata)).await
    }

    pub async fn update(
        &self,
        file: &DriveFile,
        changes: &Value,
        parent: &DriveId,
    ) -> Result<DriveFile, Fault> {
        let mut call = about_a_file(Method::PATCH, format!("/drive/v3/files/{}", file.id));
        if !file.parents.contains(parent) {
            call = call.query("addParents", parent.as_str());
            if let Some(former) = file.parents.first() {
                call = call.query("removeParents", former.as_str());
            }
        }
        Ok(self.0.json(call.json(changes)).await?)
    }

    /// What is in the folder and meets the `conditions`.
    pub async fn children(
        &self,
        folder: &DriveFile,
        conditions: &[String],
    ) -> Result<Vec<DriveFile>, Fault> {
        self.search(folder, &[&[format!("'{}' in parents", folder.id)], conditions].concat()).await
    }

    /// Whether the file is in the folder, or up to `depth` folders below it.
    pub async fn is_below(
        &self,
        file: &DriveFile,
        folder: &str,
        depth: usize,
    ) -> Result<bool, Fault> {
        let mut parent = file.parents.first().cloned();
        for _ in 0..depth {
            let Some(id) = parent.as_ref().filter(|id| id.as_str() != folder) else { break };
            parent = self.get_if_any(id).await?.and_then(|it| it.parents.into_iter().next());
        }
        Ok(parent.is_some_and(|id| id.as_str() == folder))
    }

    /// What is on the same drive as `near` and meets the `conditions`, which must hold no text from
    /// a document. Search lags, so absence proves nothing.
    pub async fn search(
        &self,
        near: &DriveFile,
        conditions: &[String],
    ) -> Result<Vec<DriveFile>, Fault> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct FilesPage {
            #[serde(default)]
            files: Vec<DriveFile>,
            next_page_token: Option<String>,
        }
        let query = format!("{} and trashed=false", conditions.join(" and "));
        let (mut files, mut page_token) = (Vec::new(), None::<String>);
        loop {
            let mut call = GoogleCall::new(GoogleService::Drive, Method::GET, "/drive/v3/files")
                .query("q", &query)
                .query("pageSize", "1000")
                .query("supportsAllDrives", "true")
                .query("includeItemsFromAllDrives", "true")
                .query("fields", &format!("nextPageToken,files({FIELDS})"));
            if let Some(drive) = &near.drive_id {
                call = call.query("corpora", "drive").query("driveId", drive);
            }
            if let Some(token) = &page_token {
                call = call.query("pageToken", token);
            }
            let page: FilesPage = self.0.json(call).await?;
            files.extend(page.files);
            page_token = page.next_page_token;
            if page_token.is_none() {
                return Ok(files);
            }
        }
    }
}
