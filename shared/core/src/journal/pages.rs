//! Reading a partition of an index, a page at a time.

use super::state::{State, Stream};
use super::storage::{Head, Page, Query};
use super::streams::Journal;
use crate::Fault;

/// The pages that are still to be read.
pub struct Pages<'a> {
    journal: &'a Journal,
    rest: Option<Query>,
}

impl Pages<'_> {
    pub async fn next_heads(&mut self) -> Result<Option<Vec<Head>>, Fault> {
        let Some(query) = self.rest.take() else { return Ok(None) };
        let Page { items, next } = self.journal.store().list(&query).await?;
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

    pub async fn list<S: Stream>(&self, query: &Query) -> Result<Page<(S::Id, State<S>)>, Fault> {
        let Page { items, next } = self.store().list(query).await?;
        Ok(Page { items: self.states_of(&items).await?, next })
    }

    pub async fn list_all<S: Stream>(&self, query: Query) -> Result<Vec<(S::Id, State<S>)>, Fault> {
        let (mut pages, mut all) = (self.pages(query), Vec::new());
        while let Some(page) = pages.next::<S>().await? {
            all.extend(page);
        }
        Ok(all)
    }
}
