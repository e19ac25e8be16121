//! The calls that Docket makes to Sheets v4. Tabs are addressed by id, never by title.

use docket_core::ports::HttpLimits;
use http::Method;
use jiff::SignedDuration;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::SpreadsheetId;
use crate::client::{Client, GoogleCall, GoogleFailure, GoogleService, garbled};

/// Room for a quarter of a million rows.
const WHOLE_TAB: HttpLimits =
    HttpLimits { timeout: SignedDuration::from_secs(45), response_bytes_max: 128 << 20 };

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spreadsheet {
    properties: Titled,
    sheets: Vec<Sheet>,
    named_ranges: Vec<NamedRange>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Titled {
    title: String,
}

#[derive(Debug, Deserialize)]
struct Sheet {
    properties: Tab,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Tab {
    pub sheet_id: i64,
    pub title: String,
    pub grid_properties: Size,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Size {
    pub row_count: usize,
    pub column_count: usize,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NamedRange {
    pub named_range_id: String,
    pub name: String,
}

impl Spreadsheet {
    pub fn title(&self) -> &str {
        &self.properties.title
    }

    pub fn tabs(&self) -> impl Iterator<Item = &Tab> {
        self.sheets.iter().map(|sheet| &sheet.properties)
    }

    /// The tab with this id or, failing that, this title.
    pub fn tab(&self, id: Option<i64>, title: &str) -> Option<&Tab> {
        let by_id = self.tabs().find(|tab| Some(tab.sheet_id) == id);
        by_id.or_else(|| self.tabs().find(|tab| tab.title.eq_ignore_ascii_case(title)))
    }
}

#[derive(Clone)]
pub struct SheetsApi {
    pub client: Client,
    pub spreadsheet: SpreadsheetId,
}

impl SheetsApi {
    fn call(&self, method: Method, action: &str) -> GoogleCall {
        GoogleCall::new(
            GoogleService::Sheets,
            method,
            format!("/v4/spreadsheets/{}{action}", self.spreadsheet),
        )
    }

    pub async fn describe(&self) -> Result<Spreadsheet, GoogleFailure> {
        let fields = "properties(title),sheets(properties(sheetId,title,gridProperties(rowCount,columnCount)))";
        self.client.json(self.call(Method::GET, "").query("fields", fields)).await
    }

    pub async fn named_ranges(&self) -> Result<Vec<NamedRange>, GoogleFailure> {
        let call = self.call(Method::GET, "").query("fields", "namedRanges(namedRangeId,name)");
        Ok(self.client.json::<Spreadsheet>(call).await?.named_ranges)
    }

    /// The first `rows` rows, or all of them. One request, so a sort cannot tear the result.
    pub async fn read(
        &self,
        tab: i64,
        rows: Option<usize>,
    ) -> Result<Vec<Vec<Value>>, GoogleFailure> {
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct Response {
            value_ranges: Vec<Matched>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Matched {
            value_range: Values,
        }
        #[derive(Deserialize)]
        struct Values {
            #[serde(default)]
            values: Vec<Vec<Value>>,
        }
        let (range, limits) = match rows {
            Some(rows) => {
                (json!({"sheetId": tab, "startRowIndex": 0, "endRowIndex": rows}), HttpLimits::API)
            }
            None => (json!({"sheetId": tab}), WHOLE_TAB),
        };
        let body = json!({
            "dataFilters": [{"gridRange": range}],
            "majorDimension": "ROWS",
            "valueRenderOption": "UNFORMATTED_VALUE",
            "dateTimeRenderOption": "SERIAL_NUMBER",
        });
        let call =
            self.call(Method::POST, "/values:batchGetByDataFilter").json(&body).limits(limits);
        let matched = self.client.json::<Response>(call).await?.value_ranges.pop();
        // No match must not pass for an empty tab.
        let unmatched =
            || GoogleFailure { status: Some(400), ..garbled(GoogleService::Sheets).into() };
        Ok(matched.ok_or_else(unmatched)?.value_range.values)
    }

    /// Applies all of the requests, or none.
    pub async fn update(&self, requests: Vec<Value>) -> Result<(), GoogleFailure> {
        let call = self.call(Method::POST, ":batchUpdate").json(&json!({"requests": requests}));
        self.client.json::<IgnoredAny>(call).await.map(drop)
    }

    /// Whether a batch was refused because its marker is taken. Sheets words some refusals in the
    /// user's language, so any other wording is settled by looking.
    pub async fn is_spent(
        &self,
        marker: &str,
        failure: &GoogleFailure,
    ) -> Result<bool, GoogleFailure> {
        Ok(failure.is(400, "addNamedRange")
            && (failure.is(400, "already exists")
                || self.named_ranges().await?.iter().any(|range| range.named_range_id == marker)))
    }
}
