//! The flags that work in any position, and the books that they choose.

use std::path::PathBuf;

use anyhow::{Context as _, bail};
use clap::{Args, ValueHint};
use docket_embedded::Folder;

use crate::inputs::variable;
use crate::site::{BooksLocation, Site};

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub struct Context {
    /// The folder that holds the books [env: DOCKET_DATA] [default: a folder of this user's]
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    data: Option<PathBuf>,
    /// A deployed stack, in place of a folder [env: DOCKET_STACK]
    #[arg(long, global = true, value_name = "NAME")]
    stack: Option<String>,
    /// Print one JSON object a line
    #[arg(long, global = true)]
    pub json: bool,
}

impl Context {
    /// A flag wins over either variable.
    pub fn target(&self) -> anyhow::Result<BooksLocation> {
        let (data, stack) = match (&self.data, &self.stack) {
            (None, None) => (variable("DOCKET_DATA").map(PathBuf::from), variable("DOCKET_STACK")),
            (data, stack) => (data.clone(), stack.clone()),
        };
        Ok(match (data, stack) {
            (Some(_), Some(_)) => bail!("Choose either --data or --stack, not both."),
            (Some(folder), None) => BooksLocation::Folder(folder),
            (None, Some(name)) => BooksLocation::Stack(name),
            (None, None) => BooksLocation::Folder(
                per_user_folder().context("This user has no home folder. Give --data DIR.")?,
            ),
        })
    }

    /// Refuses a folder that holds no books, since its name is probably mistyped.
    pub async fn site(&self) -> anyhow::Result<Site> {
        if let BooksLocation::Folder(root) = self.target()?
            && Folder::is_unused(&root)
        {
            let root = root.display();
            bail!("There are no books in {root}. Check --data, or start them with `docket file`.");
        }
        self.new_or_existing_site().await
    }

    pub async fn new_or_existing_site(&self) -> anyhow::Result<Site> {
        Site::open(self.target()?).await
    }

    /// Whether the folder is surely the one that was meant, and nothing has been filed there.
    pub fn has_empty_folder(&self) -> anyhow::Result<bool> {
        let BooksLocation::Folder(root) = self.target()? else { return Ok(false) };
        let is_meant = root.is_dir() || Some(&root) == per_user_folder().as_ref();
        Ok(is_meant && Folder::is_unused(&root))
    }

    /// A command to suggest, with the flag that chose these books.
    pub fn suggest(&self, arguments: &str) -> String {
        let flag = match (&self.data, &self.stack) {
            (Some(folder), _) => format!(" --data {}", quoted(&folder.to_string_lossy())),
            (_, Some(name)) => format!(" --stack {}", quoted(name)),
            _ => String::new(),
        };
        format!("docket {arguments}{flag}")
    }
}

/// Not the working directory: books that changed with it would let a bill be filed twice.
fn per_user_folder() -> Option<PathBuf> {
    Some(dirs::data_dir()?.join("docket").join("books"))
}

pub fn quoted(word: &str) -> String {
    match word.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c)) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
