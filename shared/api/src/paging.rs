//! Pages of a partition, newest first.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use docket_core::journal::{Journal, Paged, Query, State, Stream};
use docket_core::{Fault, FaultKind};

use crate::input::Error;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Paging {
    limit: usize,
    cursor: Option<String>,
}

impl Paging {
    pub const LIMIT_MAX: usize = 100;
    const LIMIT_DEFAULT: usize = 50;

    pub fn new(limit: Option<usize>, cursor: Option<&str>) -> Result<Self, Error> {
        let limit = limit.unwrap_or(Self::LIMIT_DEFAULT);
        if !(1..=Self::LIMIT_MAX).contains(&limit) {
            let detail = format!("`limit` must be from 1 to {}.", Self::LIMIT_MAX);
            return Err(Error::invalid("limit", detail));
        }
        let decode = |cursor| String::from_utf8(URL_SAFE_NO_PAD.decode(cursor).ok()?).ok();
        let cursor = cursor.filter(|cursor| !cursor.is_empty());
        let cursor = cursor.map(|cursor| decode(cursor).ok_or_else(foreign_cursor)).transpose()?;
        Ok(Self { limit, cursor })
    }

    /// The first `count` items of a list, however many pages that takes.
    pub async fn gather<T>(
        count: usize,
        read: impl AsyncFn(Self) -> Result<Paged<T>, Error>,
    ) -> Result<Vec<T>, Error> {
        let (mut items, mut cursor) = (Vec::new(), None);
        while items.len() < count {
            let limit = Self::LIMIT_MAX.min(count - items.len());
            let page = read(Self::new(Some(limit), cursor.as_deref())?).await?;
            items.extend(page.items);
            cursor = page.next;
            if cursor.is_none() {
                break;
            }
        }
        Ok(items)
    }

    /// Passes over streams for which `view` gives nothing, so a page may be short.
    pub async fn read<S: Stream, T>(
        &self,
        journal: &Journal,
        partition: Query,
        view: impl Fn(S::Id, State<S>) -> Option<T>,
    ) -> Result<Paged<T>, Error> {
        self.read_with(|limit, cursor| {
            journal.list_filtered(Query { descending: true, limit, cursor, ..partition }, view)
        })
        .await
    }

    /// For a list that pages itself, given a limit and a cursor.
    pub async fn read_with<T, Reading: Future<Output = Result<Paged<T>, Fault>>>(
        &self,
        read: impl FnOnce(usize, Option<String>) -> Reading,
    ) -> Result<Paged<T>, Error> {
        read(self.limit, self.cursor.clone()).await.map(for_a_caller).map_err(|it| self.blame(it))
    }

    /// For a list that is read whole. No two items may have the same `position`.
    pub fn of_list<T>(&self, mut items: Vec<T>, position: impl Fn(&T) -> String) -> Paged<T> {
        items.retain(|it| self.cursor.as_ref().is_none_or(|cursor| position(it) > *cursor));
        items.sort_by_cached_key(&position);
        let next = items.get(self.limit - 1).filter(|_| items.len() > self.limit).map(position);
        items.truncate(self.limit);
        for_a_caller(Paged { items, next })
    }

    fn blame(&self, fault: Fault) -> Error {
        match fault.kind {
            FaultKind::Misconfigured if self.cursor.is_some() => foreign_cursor(),
            _ => fault.into(),
        }
    }
}

fn for_a_caller<T>(page: Paged<T>) -> Paged<T> {
    Paged { next: page.next.map(|cursor| URL_SAFE_NO_PAD.encode(cursor)), ..page }
}

fn foreign_cursor() -> Error {
    Error::invalid("cursor", "`cursor` is not from this list. Pass `next_cursor` as it came.")
}
