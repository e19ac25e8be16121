//! Pictures of a record's pages, for people to look at. The worker makes them when they are first wanted.

use bytes::Bytes;
use docket_core::Fault;
use docket_core::FaultKind;
use docket_core::ids::RecordId;
use docket_core::journal::{Lease, State, Stream};
use docket_core::ports::{Reader, Rework, Store};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::decide::no_record;
use super::{Actor, Books, Error};
use crate::document::Document;
use crate::originals::load_original;

const ATTEMPTS_MAX: u32 = 3;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pictured {
    #[default]
    Unwanted,
    /// The worker has been asked. Ask again in a moment.
    Pending,
    Pages(u16),
    /// Why the file has no pictures, as an e-invoice has none.
    Impossible(String),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum PictureEvent {
    Became { pictured: Pictured },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PagePreviews(Pictured);

impl Stream for PagePreviews {
    const KIND: &'static str = "pictures";
    type Id = RecordId;
    type Event = PictureEvent;

    fn apply(&mut self, _: Timestamp, PictureEvent::Became { pictured }: &PictureEvent) {
        self.0 = pictured.clone();
    }

    fn owes_work(&self) -> bool {
        self.0 == Pictured::Pending
    }
}

fn store_key(id: &RecordId, page: u16) -> String {
    format!("pictures/{id}/{page}.jpg")
}

impl Books {
    pub async fn page_count(&self, actor: &Actor, id: &RecordId) -> Result<Pictured, Error> {
        self.want_pictures(actor, id, |pictured| *pictured == Pictured::Unwanted).await
    }

    /// A JPEG of the page, from 1. `None` while [`Self::page_count`] does not have that page.
    pub async fn picture(
        &self,
        actor: &Actor,
        store: &dyn Store,
        id: &RecordId,
        page: u16,
    ) -> Result<Option<Bytes>, Error> {
        if !matches!(self.page_count(actor, id).await?, Pictured::Pages(count) if (1..=count).contains(&page))
        {
            return Ok(None);
        }
        let picture = store.get(&store_key(id, page)).await?;
        // No backup holds them, since they can be made again.
        if picture.is_none() {
            self.want_pictures(actor, id, |pictured| matches!(pictured, Pictured::Pages(_)))
                .await?;
        }
        Ok(picture)
    }

    async fn want_pictures(
        &self,
        actor: &Actor,
        id: &RecordId,
        is_due: fn(&Pictured) -> bool,
    ) -> Result<Pictured, Error> {
        let origin = self.journal().load::<Document>(id).await?.facts.record.origin;
        origin.filter(|it| actor.sees_what_is_from(&it.submitter)).ok_or_else(|| no_record(id))?;
        let want = |state: &State<PagePreviews>| {
            is_due(&state.facts.0).then_some(PictureEvent::Became { pictured: Pictured::Pending })
        };
        let (state, is_asked) = self.journal().append_if(id, want).await?;
        if is_asked {
            self.wake(id, &state).await?;
        }
        Ok(state.facts.0)
    }

    pub async fn work_on_pictures(
        &self,
        lease: &mut Lease<PagePreviews>,
        store: &dyn Store,
        reader: &dyn Reader,
    ) -> Result<(), Fault> {
        let id = lease.id().clone();
        let original = self.journal().load::<Document>(&id).await?.facts.record.original;
        let pictures = match (original, lease.exhausted(ATTEMPTS_MAX)) {
            (Some(original), None) => {
                match reader
                    .rework(vec![load_original(store, &original, &[]).await?], Rework::Pictures)
                    .await
                {
                    Err(fault) if fault.kind == FaultKind::Crashed => Err(fault.message),
                    result => result?,
                }
            }
            (_, reason) => Err(reason.unwrap_or_default()),
        };
        for (page, picture) in (1..).zip(pictures.iter().flatten()) {
            store.create(&store_key(&id, page), picture.clone(), "image/jpeg").await?;
        }
        let pictured =
            pictures.map_or_else(Pictured::Impossible, |all| Pictured::Pages(all.len() as u16));
        lease.record([PictureEvent::Became { pictured }]).await
    }
}
