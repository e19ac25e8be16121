//! Reading a partition of an index, a page at a time.

use super::state::{State, Stream};
use super::storage::{Head, Paged, Query};
use super::streams::Journal;
use crate::Fault;

/// A filtered page ends after this many heads, so a rare match gives short pages.
const HEADS_READ_MAX: usize = 1000;
const HEADS_AT_ONCE: usize = 100;

/// Lambda answers with at most 6 MB, and its envelope can double a JSON body.
const PAGE_BYTES_MAX: usize = 2 << 20;

/// The pages that are still to be read.
pub struct Pages<'a> {
    journal: &'a Journal,
    rest: Option<Query>,
}

impl Pages<'_> {
    pub async fn next_heads(&mut self) -> Result<Option<Vec<Head>>, Fault> {
        let Some(query) = self.rest.take() else { return Ok(None) };
        let Paged { items, next } = self.journal.store().list(&query).await?;
        self.rest = next.map(|cursor| Query { cursor: Some(cursor), ..query });
        Ok(Some(items))
    }

    /// A head that cannot be read is a fault, so that no answer is short without saying so.
    pub async fn next<S: Stream>(&mut self) -> Result<Option<Vec<(S::Id, State<S>)>>, Fault> {
        let Some(heads) = self.next_heads().await? else { return Ok(None) };
        self.journal.states_of(&heads).await.map(Some)
    }

    /// Where the next page starts. `None` after the last.
    pub fn cursor(&self) -> Option<String> {
        self.rest.as_ref()?.cursor.clone()
    }
}

impl Journal {
    pub fn pages(&self, query: Query) -> Pages<'_> {
        Pages { journal: self, rest: Some(query) }
    }

    /// Streams of other kinds are passed over.
    pub async fn states_of<S: Stream>(
        &self,
        heads: &[Head],
    ) -> Result<Vec<(S::Id, State<S>)>, Fault> {
        let mut states = Vec::with_capacity(heads.len());
        for head in heads {
            if let Some(id) = head.key.id::<S>() {
                states.push((id, self.state_of(head).await?));
            }
        }
        Ok(states)
    }

    pub async fn list<S: Stream>(&self, query: &Query) -> Result<Paged<(S::Id, State<S>)>, Fault> {
        let Paged { items, next } = self.store().list(query).await?;
        Ok(Paged { items: self.states_of(&items).await?, next })
    }

    /// One page of up to `query.limit` streams, passing over those for which `view` gives nothing.
    pub async fn list_filtered<S: Stream, T>(
        &self,
        mut query: Query,
        view: impl Fn(S::Id, State<S>) -> Option<T>,
    ) -> Result<Paged<T>, Fault> {
        let (wanted, mut items, mut bytes, mut read) = (query.limit, Vec::new(), 0, 0);
        'reading: loop {
            let Paged { items: heads, next } = self.store().list(&query).await?;
            let before = (items.len(), bytes);
            for (position, head) in heads.iter().enumerate() {
                let Some(id) = head.key.id::<S>() else { continue };
                let Some(item) = view(id, self.state_of(head).await?) else { continue };
                bytes += head.state.len();
                if items.len() < wanted && bytes <= PAGE_BYTES_MAX {
                    items.push(item);
                } else if position == 0 {
                    return Ok(Paged { items, next: query.cursor });
                } else {
                    // Only the store can make a cursor, so it is asked for the part that fits.
                    items.truncate(before.0);
                    (bytes, query.limit) = (before.1, position);
                    continue 'reading;
                }
            }
            read += heads.len().max(1);
            if next.is_none() || items.len() == wanted || read >= HEADS_READ_MAX {
                return Ok(Paged { items, next });
            }
            (query.cursor, query.limit) = (next, HEADS_AT_ONCE);
        }
    }

    pub async fn list_all<S: Stream>(&self, query: Query) -> Result<Vec<(S::Id, State<S>)>, Fault> {
        let (mut pages, mut all) = (self.pages(query), Vec::new());
        while let Some(page) = pages.next::<S>().await? {
            all.extend(page);
        }
        Ok(all)
    }
}
