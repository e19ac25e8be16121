//! A stand-in for Google's token endpoint, Drive v3 and Sheets v4.
//!
//! It models what can lose or double a document: atomic batches, 409 on a reused id, search that
//! lags, overlapping appends that overwrite, quotas, and no storage for service accounts.

mod accounts;
mod batch;
mod control;
mod drive;
mod grid;
mod sheets;
mod wire;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use docket_core::ports::Clock;
pub use drive::DriveFile;
pub use grid::{Cell, Row, Spreadsheet, Tab};
use rust_decimal::Decimal;
use serde::Serialize;
use serde_json::Value;
use wire::{Answer, Call};

/// A folder on a shared drive, where anyone can upload.
pub const FOLDER: &str = "0AStandInSharedDriveFolder";
/// A folder in a person's own Drive, where a service account has no storage.
pub const PERSONAL_FOLDER: &str = "1StandInPersonalFolder0000";
/// A new spreadsheet with one empty tab.
pub const SHEET: &str = "1StandInSpreadsheet0000000000000000000000000";
/// A user's access token that never expires.
pub const ACCESS_TOKEN: &str = "stand-in-access-token";
/// An access token that was granted neither the Drive nor the Sheets scope.
pub const SCOPELESS_TOKEN: &str = "stand-in-scopeless-token";
pub const REFRESH_TOKEN: &str = "stand-in-refresh-token";
/// The contents of an authorised-user file that the stand-in accepts.
pub const USER_CREDENTIALS: &str = r#"{"type":"authorized_user","client_id":"stand-in","client_secret":"stand-in","refresh_token":"stand-in-refresh-token"}"#;

const REQUEST_BYTES_MAX: usize = 64 << 20;

#[derive(Clone)]
pub struct Google {
    clock: Arc<dyn Clock>,
    state: Arc<Mutex<State>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub sheet_reads: usize,
    /// Accepted by the quota, whether or not they were then applied.
    pub sheet_writes: usize,
    pub cells_read: usize,
    pub throttled: usize,
    pub drive_calls: usize,
    pub tokens_issued: usize,
}

#[derive(Default)]
struct State {
    accounts: accounts::Accounts,
    drive: drive::Drive,
    sheets: sheets::Sheets,
    counts: Counts,
    /// The status with which every call is answered.
    outage: Option<u16>,
    exchanges: Option<Vec<Value>>,
}

impl Google {
    /// Holds [`FOLDER`], [`PERSONAL_FOLDER`] and [`SHEET`].
    pub fn new(clock: Arc<dyn Clock>) -> Self {
        let google = Self { clock, state: Arc::default() };
        google.add_folder(FOLDER, true);
        google.add_folder(PERSONAL_FOLDER, false);
        google.add_spreadsheet(SHEET);
        google
    }

    /// Serves every Google origin at once, and `/_control/google/...`.
    pub fn router(&self) -> Router {
        let google = self.clone();
        let serve = move |request| google.clone().serve(request);
        let paths = [
            "/token",
            "/o/oauth2/v2/auth",
            "/drive/{*rest}",
            "/upload/drive/{*rest}",
            "/v4/{*rest}",
            "/_control/google/{*rest}",
        ];
        let route = |router: Router, path| router.route(path, axum::routing::any(serve.clone()));
        paths.into_iter().fold(Router::new(), route)
    }

    async fn serve(self, request: Request) -> Response {
        let (parts, body) = request.into_parts();
        let Ok(body) = axum::body::to_bytes(body, REQUEST_BYTES_MAX).await else {
            return Answer::error(400, "badRequest", "The body was cut off.").into_response();
        };
        let call = Call::new(parts, body, self.clock.now());
        let answer = match call.path.strip_prefix("/_control/google/") {
            Some(command) => control::run(&self, command, &call),
            None => self.state().answer(&call),
        };
        answer.into_response()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn counts(&self) -> Counts {
        self.state().counts
    }

    /// Answers every call with this status, until it is `None` again.
    pub fn set_outage(&self, status: Option<u16>) {
        self.state().outage = status;
    }

    /// Sheets reads a minute, and as many writes. Google's 60 is the default.
    pub fn set_quota(&self, per_minute: usize) {
        self.state().sheets.quota_per_minute = per_minute;
    }

    /// Ends every access token that was issued. With `credentials`, no new one is issued either.
    pub fn revoke(&self, credentials: bool) {
        self.state().accounts.revoke(credentials);
    }

    pub fn add_folder(&self, id: &str, on_shared_drive: bool) {
        self.state().drive.add_root(id, on_shared_drive);
    }

    /// Every file below the folder that is not in the trash, by path. Folders are left out.
    pub fn files(&self, folder: &str) -> Vec<DriveFile> {
        self.files_and_folders(folder).into_iter().filter(|file| !file.is_folder).collect()
    }

    pub fn files_and_folders(&self, folder: &str) -> Vec<DriveFile> {
        self.state().drive.below(folder)
    }

    /// Changes a file or folder as a person would. False if there is none with this id.
    pub fn edit_file(&self, id: &str, edit: impl FnOnce(&mut DriveFile)) -> bool {
        self.state().drive.files.get_mut(id).map(edit).is_some()
    }

    pub fn trash(&self, id: &str) -> bool {
        self.edit_file(id, |file| file.trashed = true)
    }

    /// Deletes for good, with everything inside.
    pub fn delete(&self, id: &str) -> bool {
        self.state().drive.delete(id)
    }

    /// "Make a copy", which keeps the properties. Returns the copy's id.
    pub fn copy(&self, id: &str) -> Option<String> {
        self.state().drive.copy(id)
    }

    pub fn add_spreadsheet(&self, id: &str) {
        self.state().sheets.files.insert(id.to_owned(), Spreadsheet::default());
    }

    /// Reads or changes a spreadsheet as a person would.
    pub fn spreadsheet<T>(&self, id: &str, with: impl FnOnce(&mut Spreadsheet) -> T) -> Option<T> {
        self.state().sheets.files.get_mut(id).map(with)
    }

    /// Reads or changes a tab as a person would.
    pub fn tab<T>(&self, id: &str, title: &str, with: impl FnOnce(&mut Tab) -> T) -> Option<T> {
        let find =
            |file: &mut Spreadsheet| file.tabs.iter_mut().find(|tab| tab.title == title).map(with);
        self.spreadsheet(id, find).flatten()
    }

    /// The rows of the Ledger tab, from the top. Empty if there is no such tab yet.
    pub fn rows(&self, id: &str) -> Vec<Row> {
        self.tab(id, "Ledger", |tab| tab.table()).unwrap_or_default()
    }

    /// The Ledger tab's totals by currency.
    pub fn totals(&self, id: &str) -> BTreeMap<String, Decimal> {
        self.tab(id, "Ledger", |tab| tab.sum_by("Total", "Currency")).unwrap_or_default()
    }
}

impl State {
    fn answer(&mut self, call: &Call) -> Answer {
        let answer = self.route(call).unwrap_or_else(|refusal| refusal).for_call(call);
        if let Some(exchanges) = self.exchanges.as_mut().filter(|_| call.is_for_an_api()) {
            exchanges.push(call.exchange(&answer));
        }
        answer
    }

    fn route(&mut self, call: &Call) -> Result<Answer, Answer> {
        if let Some(status) = self.outage {
            return Err(Answer::error(status, "backendError", "The service is unavailable."));
        }
        if !call.is_for_an_api() {
            return self.accounts.answer(call, &mut self.counts);
        }
        let account = self.accounts.authenticate(call)?;
        if call.is_for_sheets() {
            return self.sheets.answer(call, &mut self.counts);
        }
        self.counts.drive_calls += 1;
        self.drive.answer(call, account)
    }
}
