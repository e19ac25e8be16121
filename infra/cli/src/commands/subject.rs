//! The RECORD argument of several commands: a record's id, a delivery's key or a file.

use std::path::Path;

use anyhow::{Context as _, bail};
use docket_core::decision::Subject;
use docket_core::ids::{DeliveryKey, RecordId};
use docket_core::media::Original;
use docket_core::record::Record;

use crate::context::{Context, quoted};
use crate::inputs::Input;
use crate::site::Site;

/// A file stands for the record that its bytes make.
pub async fn subject(text: &str) -> anyhow::Result<Subject> {
    if let Some(record) = RecordId::parse(text) {
        return Ok(Subject::Record(record));
    }
    if Path::new(text).is_file() {
        let bytes = Input::new(text.into()).read().await.context("Could not read that file")?;
        return match bytes.and_then(|bytes| Original::of(&bytes)) {
            Ok(original) => Ok(Subject::Record(original.record())),
            Err(refusal) => bail!("That file can have no record. {refusal}"),
        };
    }
    let key = text.trim().trim_start_matches("delivery/");
    match key.split_once('/') {
        Some((source, _))
            if !text.contains([' ', '\\']) && source.bytes().all(|it| it.is_ascii_lowercase()) =>
        {
            Ok(Subject::Delivery(DeliveryKey::new(key)))
        }
        _ => bail!(
            "\"{text}\" is no record id, delivery key or file. \
             An id is an r and 16 more characters: `docket list --all` shows them."
        ),
    }
}

pub fn not_found(context: &Context, text: &str) -> String {
    let (advice, command) = match Path::new(text).is_file() {
        true => ("File it first", format!("file {}", quoted(text))),
        false => ("See what is", "list --all".to_owned()),
    };
    format!("{text} is not in these books. {advice}: {}", context.suggest(&command))
}

pub async fn find_record(context: &Context, site: &Site, text: &str) -> anyhow::Result<Record> {
    site.books
        .find(&site.actor, &subject(text).await?)
        .await?
        .with_context(|| not_found(context, text))
}
