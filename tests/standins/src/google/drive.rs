//! Drive v3: generated ids, folders, uploads, moves and a search that lags.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::accounts::Account;
use super::wire::{Answer, Call, keep};

const FOLDER_TYPE: &str = "application/vnd.google-apps.folder";
const SHARED_DRIVE: &str = "0AStandInSharedDrive";
const DEFAULT_FIELDS: &str = "kind,id,name,mimeType";
const SEARCH_LAG: SignedDuration = SignedDuration::from_secs(30);
/// Shorter than any page that is asked for, as Google's may be.
const PAGE_SIZE: usize = 40;
const MULTIPART_BYTES_MAX: usize = 5 << 20;
const CHUNK_MULTIPLE: usize = 256 << 10;
/// A larger chunk is accepted in part, so a client must follow `Range`.
const CHUNK_BYTES_KEPT: usize = 4 << 20;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct DriveFile {
    pub id: String,
    pub name: String,
    /// Below the folder that was listed, such as `2026/03/<name>`.
    pub path: String,
    pub parent: String,
    pub is_folder: bool,
    pub mime_type: String,
    pub size_bytes: usize,
    pub sha256: String,
    pub trashed: bool,
    pub properties: BTreeMap<String, String>,
    #[serde(skip)]
    on_shared_drive: bool,
    #[serde(skip)]
    searchable_from: Timestamp,
}

struct Session {
    metadata: Value,
    fields: String,
    received: Vec<u8>,
    finished: Option<Value>,
}

#[derive(Default)]
pub struct Drive {
    pub files: BTreeMap<String, DriveFile>,
    generated: BTreeSet<String>,
    /// Deleting a file does not free its id.
    used: BTreeSet<String>,
    sessions: Vec<Session>,
}

impl Drive {
    pub fn add_root(&mut self, id: &str, on_shared_drive: bool) {
        let (name, mime_type) = ("Bills".to_owned(), FOLDER_TYPE.to_owned());
        let root = DriveFile {
            id: id.into(),
            name,
            mime_type,
            is_folder: true,
            on_shared_drive,
            ..DriveFile::default()
        };
        self.files.insert(id.to_owned(), root);
    }

    fn lineage<'a>(&'a self, file: &'a DriveFile) -> impl Iterator<Item = &'a DriveFile> {
        std::iter::successors(Some(file), |file| self.files.get(&file.parent))
    }

    fn is_trashed(&self, file: &DriveFile) -> bool {
        self.lineage(file).any(|file| file.trashed)
    }

    pub fn below(&self, folder: &str) -> Vec<DriveFile> {
        let with_path = |file: &DriveFile| {
            let depth = self.lineage(file).position(|it| it.id == folder).filter(|it| *it > 0)?;
            let mut names: Vec<_> = self.lineage(file).take(depth).map(|it| &*it.name).collect();
            names.reverse();
            Some(DriveFile { path: names.join("/"), ..file.clone() })
        };
        let kept = self.files.values().filter(|file| !self.is_trashed(file));
        let mut files: Vec<_> = kept.filter_map(with_path).collect();
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files
    }

    pub fn delete(&mut self, id: &str) -> bool {
        let inside = self.files.values().filter(|file| self.lineage(file).any(|it| it.id == id));
        let ids: BTreeSet<_> = inside.map(|file| file.id.clone()).collect();
        self.files.retain(|id, _| !ids.contains(id));
        !ids.is_empty()
    }

    pub fn copy(&mut self, id: &str) -> Option<String> {
        let (file, id) = (self.files.get(id)?.clone(), self.generate());
        let name = format!("Copy of {}", file.name);
        self.files.insert(id.clone(), DriveFile { id: id.clone(), name, ..file });
        Some(id)
    }

    fn generate(&mut self) -> String {
        let id = format!("1File{:028}", self.generated.len());
        self.generated.insert(id.clone());
        id
    }

    pub fn answer(&mut self, call: &Call, account: Account) -> Result<Answer, Answer> {
        let id = call.path.strip_prefix("/drive/v3/files/");
        let mut file = match (call.method.as_str(), call.path.as_str(), id) {
            ("GET", _, Some("generateIds")) => {
                let count = call.parameter("count").parse().unwrap_or(10).min(1000);
                let ids: Vec<_> = (0..count).map(|_| self.generate()).collect();
                return Ok(Answer::ok(
                    json!({"kind": "drive#generatedIds", "space": "drive", "ids": ids}),
                ));
            }
            ("GET", "/drive/v3/files", _) => return self.search(call),
            ("GET", _, Some(id)) => self.resource(self.visible(id, call)?),
            ("PATCH", _, Some(id)) => self.update(id, call)?,
            ("POST", "/drive/v3/files", _) => self.create(&call.json()?, &[], call, account)?,
            ("POST", "/upload/drive/v3/files", _)
                if call.parameter("uploadType") == "resumable" =>
            {
                return self.start_session(call, account);
            }
            ("POST", "/upload/drive/v3/files", _)
                if call.parameter("uploadType") == "multipart" =>
            {
                let parts = call.related_parts().filter(|(_, it)| it.len() <= MULTIPART_BYTES_MAX);
                let (metadata, bytes) =
                    parts.ok_or_else(|| Answer::invalid("Malformed multipart body."))?;
                self.create(&metadata, bytes, call, account)?
            }
            ("PUT", "/upload/drive/v3/files", _) => return self.continue_session(call, account),
            _ => return Err(not_found(&call.path)),
        };
        if call.parameter("fields").is_empty() {
            keep(&mut file, DEFAULT_FIELDS);
        }
        Ok(Answer::ok(file))
    }

    fn visible(&self, id: &str, call: &Call) -> Result<&DriveFile, Answer> {
        let sees_shared = call.parameter("supportsAllDrives") == "true" || call.method == "PUT";
        let file = self.files.get(id).filter(|file| sees_shared || !file.on_shared_drive);
        file.ok_or_else(|| not_found(id))
    }

    fn resource(&self, file: &DriveFile) -> Value {
        let mut resource = json!({
            "kind": "drive#file", "id": file.id, "name": file.name, "mimeType": file.mime_type,
            "trashed": self.is_trashed(file),
        });
        let optional = [
            ("parents", !file.parent.is_empty(), json!([file.parent])),
            ("driveId", file.on_shared_drive, json!(SHARED_DRIVE)),
            ("appProperties", !file.properties.is_empty(), json!(file.properties)),
            ("size", !file.is_folder, json!(file.size_bytes.to_string())),
            ("sha256Checksum", !file.is_folder, json!(file.sha256)),
        ];
        for (name, _, value) in optional.into_iter().filter(|(_, is_present, _)| *is_present) {
            resource[name] = value;
        }
        resource
    }

    /// Returns the parent.
    fn admit(&self, metadata: &Value, call: &Call, account: Account) -> Result<&DriveFile, Answer> {
        let parent = self.visible(metadata["parents"][0].as_str().unwrap_or("root"), call)?;
        let needs_storage = metadata["mimeType"] != FOLDER_TYPE && !parent.on_shared_drive;
        match metadata["id"].as_str() {
            Some(id) if self.used.contains(id) => Err(Answer::error(
                409,
                "fileIdInUse",
                "A file already exists with the provided ID.",
            )),
            Some(id) if !self.generated.contains(id) => {
                Err(Answer::error(400, "fileIdNotUsable", "The provided file ID is not usable."))
            }
            _ if needs_storage && account == Account::Service => Err(Answer::error(
                403,
                "storageQuotaExceeded",
                "Service Accounts do not have storage quota.",
            )),
            _ => Ok(parent),
        }
    }

    fn create(
        &mut self,
        metadata: &Value,
        bytes: &[u8],
        call: &Call,
        account: Account,
    ) -> Result<Value, Answer> {
        let parent = self.admit(metadata, call, account)?;
        let (parent, on_shared_drive) = (parent.id.clone(), parent.on_shared_drive);
        let mime_type = metadata["mimeType"].as_str().unwrap_or("application/octet-stream");
        let mut file = DriveFile {
            id: metadata["id"].as_str().map_or_else(|| self.generate(), str::to_owned),
            parent,
            is_folder: mime_type == FOLDER_TYPE,
            mime_type: mime_type.to_owned(),
            size_bytes: bytes.len(),
            sha256: hex::encode(Sha256::digest(bytes)),
            on_shared_drive,
            searchable_from: call.now + SEARCH_LAG,
            ..DriveFile::default()
        };
        describe(&mut file, metadata)?;
        self.used.insert(file.id.clone());
        Ok(self.save(file))
    }

    fn save(&mut self, file: DriveFile) -> Value {
        let resource = self.resource(&file);
        self.files.insert(file.id.clone(), file);
        resource
    }

    fn update(&mut self, id: &str, call: &Call) -> Result<Value, Answer> {
        let (mut file, changes) = (self.visible(id, call)?.clone(), call.json()?);
        if changes.get("parents").or(changes.get("id")).is_some() {
            return Err(Answer::error(
                403,
                "fieldNotWritable",
                "A field is not directly writable.",
            ));
        }
        let added = call.parameter("addParents");
        if !added.is_empty() && added != file.parent {
            if call.parameter("removeParents") != file.parent {
                return Err(Answer::error(
                    403,
                    "cannotAddParent",
                    "A file can only have one parent.",
                ));
            }
            file.parent = self.visible(added, call)?.id.clone();
        }
        describe(&mut file, &changes)?;
        Ok(self.save(file))
    }

    fn start_session(&mut self, call: &Call, account: Account) -> Result<Answer, Answer> {
        let metadata = call.json()?;
        self.admit(&metadata, call, account)?;
        let fields = call.query.get("fields").map_or(DEFAULT_FIELDS, String::as_str).to_owned();
        let location = format!(
            "{}{}?uploadType=resumable&upload_id={}",
            call.origin,
            call.path,
            self.sessions.len()
        );
        self.sessions.push(Session { metadata, fields, received: Vec::new(), finished: None });
        Ok(Answer::with_header(200, "location", location))
    }

    fn continue_session(&mut self, call: &Call, account: Account) -> Result<Answer, Answer> {
        let number = call.parameter("upload_id").parse().unwrap_or(usize::MAX);
        let session = self.sessions.get_mut(number).ok_or_else(|| not_found("upload"))?;
        if let Some(file) = &session.finished {
            return Ok(Answer::ok(file.clone()));
        }
        let range =
            call.header("content-range").strip_prefix("bytes ").and_then(|it| it.split_once('/'));
        let (span, total) = range.ok_or_else(|| Answer::invalid("Content-Range is missing."))?;
        let (start, total) = (session.received.len(), total.parse().unwrap_or(usize::MAX));
        let end = start + call.body.len();
        let is_next = end > 0 && span == format!("{start}-{}", end - 1);
        if span != "*"
            && !(is_next && (end == total || call.body.len().is_multiple_of(CHUNK_MULTIPLE)))
        {
            return Err(Answer::invalid("The chunk does not continue the upload."));
        }
        session.received.extend(&call.body[..call.body.len().min(CHUNK_BYTES_KEPT)]);
        match session.received.len() {
            0 => return Ok(Answer::new(308, Value::Null)),
            held if held < total => {
                return Ok(Answer::with_header(308, "range", format!("bytes=0-{}", held - 1)));
            }
            _ => {}
        }
        let (metadata, bytes) = (session.metadata.clone(), std::mem::take(&mut session.received));
        let mut file = self.create(&metadata, &bytes, call, account)?;
        keep(&mut file, &self.sessions[number].fields);
        self.sessions[number].finished = Some(file.clone());
        Ok(Answer::ok(file))
    }

    fn search(&self, call: &Call) -> Result<Answer, Answer> {
        let sees_shared = ["supportsAllDrives", "includeItemsFromAllDrives"]
            .iter()
            .all(|name| call.parameter(name) == "true");
        let indexed = self.files.values().filter(|file| file.searchable_from <= call.now);
        let mut found: Vec<_> =
            indexed.filter(|file| sees_shared || !file.on_shared_drive).collect();
        let query = call.parameter("q").replace("' and value='", "' value='");
        for term in query.split(" and ").filter(|term| !term.is_empty()) {
            match term.split('\'').collect::<Vec<_>>()[..] {
                ["trashed=false"] => found.retain(|file| !self.is_trashed(file)),
                ["", parent, " in parents"] => found.retain(|file| file.parent == parent),
                ["name=", name, ""] => found.retain(|file| file.name == name),
                ["mimeType=", kind, ""] => found.retain(|file| file.mime_type == kind),
                ["appProperties has { key=", key, " value=", value, " }"] => {
                    found.retain(|file| file.properties.get(key).is_some_and(|it| it == value));
                }
                _ => return Err(Answer::error(400, "invalid", "Invalid Value")),
            }
        }
        found.retain(|file| file.id.as_str() > call.parameter("pageToken"));
        let files: Vec<_> = found.iter().take(PAGE_SIZE).map(|file| self.resource(file)).collect();
        let mut page = json!({"kind": "drive#fileList", "files": files});
        if found.len() > PAGE_SIZE {
            page["nextPageToken"] = json!(found[PAGE_SIZE - 1].id);
        }
        if call.parameter("fields").is_empty() {
            keep(&mut page["files"], DEFAULT_FIELDS);
        }
        Ok(Answer::ok(page))
    }
}

fn describe(file: &mut DriveFile, metadata: &Value) -> Result<(), Answer> {
    file.name = metadata["name"].as_str().unwrap_or(&file.name).to_owned();
    file.trashed = metadata["trashed"].as_bool().unwrap_or(file.trashed);
    for (key, value) in metadata["appProperties"].as_object().into_iter().flatten() {
        let value = value.as_str().filter(|value| key.len() + value.len() <= 124);
        let value =
            value.ok_or_else(|| Answer::invalid("A property is a string of up to 124 bytes."))?;
        file.properties.insert(key.clone(), value.to_owned());
    }
    Ok(())
}

fn not_found(id: &str) -> Answer {
    Answer::error(404, "notFound", &format!("File not found: {id}."))
}
