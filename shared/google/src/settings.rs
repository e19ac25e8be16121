//! Where to file. A target is given as its id or as the address in the browser.

use std::fmt;
use std::str::FromStr;

use jiff::tz::TimeZone;
use url::Url;

const ID_CHARS_MAX: usize = 200;

#[derive(Debug, Clone)]
pub struct GoogleSettings {
    pub drive_folder: Option<FolderId>,
    pub sheet: Option<SpreadsheetId>,
    pub audit_tab: bool,
    /// For the times on the Audit tab.
    pub time_zone: TimeZone,
    /// Replaces every Google origin.
    pub api_url: Option<Url>,
}

impl Default for GoogleSettings {
    fn default() -> Self {
        Self {
            drive_folder: None,
            sheet: None,
            audit_tab: false,
            time_zone: TimeZone::UTC,
            api_url: None,
        }
    }
}

/// Holds only letters, digits, `-` and `_`, so it is safe in a path and in a query.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FolderId(String);

/// Holds only letters, digits, `-` and `_`, so it is safe in a path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SpreadsheetId(String);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InvalidTarget {
    Folder,
    Spreadsheet,
    Published,
}

impl fmt::Display for InvalidTarget {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Folder => {
                "that is not a Drive folder; open the folder and copy its address, such as \
                 https://drive.google.com/drive/folders/ID"
            }
            Self::Spreadsheet => {
                "that is not a Google Sheet; open the sheet and copy its address, such as \
                 https://docs.google.com/spreadsheets/d/ID/edit"
            }
            Self::Published => {
                "that is a published copy, which cannot be edited; open the sheet itself and copy \
                 its address"
            }
        })
    }
}

impl std::error::Error for InvalidTarget {}

impl FromStr for FolderId {
    type Err = InvalidTarget;

    fn from_str(text: &str) -> Result<Self, InvalidTarget> {
        id_in(text, "/drive", "/folders/").map(Self).ok_or(InvalidTarget::Folder)
    }
}

impl FromStr for SpreadsheetId {
    type Err = InvalidTarget;

    fn from_str(text: &str) -> Result<Self, InvalidTarget> {
        if text.contains("/d/e/") {
            return Err(InvalidTarget::Published);
        }
        id_in(text, "/spreadsheets/", "/d/").map(Self).ok_or(InvalidTarget::Spreadsheet)
    }
}

impl fmt::Display for FolderId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

impl fmt::Display for SpreadsheetId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// The id that follows `before` in an address of the right `product`, or a bare id.
fn id_in(text: &str, product: &str, before: &str) -> Option<String> {
    let text = text.trim_matches(|it: char| it.is_whitespace() || "\u{feff}\"'<>`".contains(it));
    let rest = match text.rsplit_once(before) {
        Some((start, rest)) if format!("{start}/").contains(product) => rest,
        _ => ["?id=", "&id="].iter().find_map(|it| text.split_once(it)).map_or(text, |it| it.1),
    };
    let id = rest.split(['/', '?', '#', '&']).next()?;
    let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    (is_plain && (1..=ID_CHARS_MAX).contains(&id.len())).then(|| id.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_found_in_every_address_that_drive_gives_out() {
        for text in [
            " 1a-B_c\n",
            "\"1a-B_c\"",
            "1a-B_c?usp=sharing",
            "https://drive.google.com/drive/folders/1a-B_c?usp=drive_link",
            "<https://drive.google.com/drive/u/2/folders/1a-B_c/>",
            "drive.google.com/drive/mobile/folders/0parent/folders/1a-B_c",
            "https://drive.google.com/open?id=1a-B_c&usp=drive_fs",
        ] {
            assert_eq!(text.parse(), Ok(FolderId("1a-B_c".into())), "{text}");
        }
    }

    #[test]
    fn a_sheet_is_found_in_its_address() {
        for text in [
            "1a-B_c",
            "1a-B_c/edit#gid=0",
            "https://docs.google.com/spreadsheets/d/1a-B_c/edit?gid=7#gid=7",
            "https://docs.google.com/spreadsheets/u/1/d/1a-B_c",
        ] {
            assert_eq!(text.parse(), Ok(SpreadsheetId("1a-B_c".into())), "{text}");
        }
    }

    #[test]
    fn the_wrong_kind_of_address_is_refused() {
        let sheet = "https://docs.google.com/spreadsheets/d/1a/edit";
        for text in
            [sheet, "https://drive.google.com/drive/my-drive", "My bills", "a'b", "../x", ""]
        {
            assert_eq!(text.parse::<FolderId>(), Err(InvalidTarget::Folder), "{text}");
        }
        let document = "https://docs.google.com/document/d/1a/edit";
        assert_eq!(document.parse::<SpreadsheetId>(), Err(InvalidTarget::Spreadsheet));
        let published = "https://docs.google.com/spreadsheets/d/e/2PACX-1/pubhtml";
        assert_eq!(published.parse::<SpreadsheetId>(), Err(InvalidTarget::Published));
    }
}
