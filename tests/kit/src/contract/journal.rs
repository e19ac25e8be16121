//! What every [`JournalStore`] must do, and what leases on top of it then guarantee.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use docket_core::job::{Deadline, JOB_TIME};
use docket_core::journal::{
    Acquisition, Append, Appended, HEAD_BYTES_MAX, Head, Index, Journal, JournalStore,
    LEASE_MARGIN, Lease, Listing, Paged, Query, State, StoredEntry, Stream, StreamKey, backoff,
};
use docket_core::{Fault, FaultKind};
use futures::future::join_all;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{ManualClock, SeededEntropy};

docket_core::identity!(ChoreId);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Chore {
    notes: Vec<String>,
    is_open: bool,
    listings: Vec<Listing>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ChoreEvent {
    Opened,
    Noted { text: String },
    Listed { listings: Vec<Listing> },
    Done,
}

impl Stream for Chore {
    const KIND: &'static str = "chore";
    type Id = ChoreId;
    type Event = ChoreEvent;

    fn apply(&mut self, _: Timestamp, event: &ChoreEvent) {
        match event.clone() {
            ChoreEvent::Opened => self.is_open = true,
            ChoreEvent::Noted { text } => self.notes.push(text),
            ChoreEvent::Listed { listings } => self.listings = listings,
            ChoreEvent::Done => self.is_open = false,
        }
    }

    fn owes_work(&self) -> bool {
        self.is_open
    }

    fn listings(&self) -> Vec<Listing> {
        self.listings.clone()
    }
}

/// The store must hold no streams of kind `chore`, and nothing that is due.
pub async fn journal_contract(store: Arc<dyn JournalStore>) {
    let clock = Arc::new(ManualClock::default());
    let store = Arc::new(Lossy {
        store,
        loses_next: AtomicBool::new(false),
        then_another_writes: AtomicBool::new(false),
    });
    let journal = Journal::new(store.clone(), clock.clone(), Arc::new(SeededEntropy::new(7)));
    let suite = Suite { journal, clock, store };
    suite.the_head_is_the_fold_of_the_entries().await;
    suite.racing_writers_lose_nothing().await;
    suite.one_of_many_workers_gets_the_lease().await;
    suite.a_stale_holder_can_neither_complete_nor_release().await;
    suite.a_write_whose_response_was_lost_is_not_repeated().await;
    suite.owed_work_is_due_until_it_is_complete().await;
    suite.partitions_are_read_in_pages().await;
    suite.a_head_fits_up_to_its_limit_and_is_refused_past_it().await;
    suite.listings_fit_up_to_their_limits_and_are_refused_past_them().await;
}

struct Suite {
    journal: Journal,
    clock: Arc<ManualClock>,
    store: Arc<Lossy>,
}

fn note(text: impl Into<String>) -> ChoreEvent {
    ChoreEvent::Noted { text: text.into() }
}

fn listed_in(places: &[(Index, &str, &str)]) -> ChoreEvent {
    let listing = |&(index, partition, position): &(Index, &str, &str)| Listing {
        index,
        partition: partition.into(),
        position: position.into(),
    };
    ChoreEvent::Listed { listings: places.iter().map(listing).collect() }
}

impl Suite {
    async fn append(&self, id: &str, event: ChoreEvent) -> State<Chore> {
        self.journal.open(&ChoreId::new(id), |_| (vec![event.clone()], ())).await.unwrap().0
    }

    async fn acquire(&self, id: &str) -> Acquisition<Chore> {
        let opening =
            |state: &State<Chore>| if state.exists() { vec![] } else { vec![ChoreEvent::Opened] };
        let deadline = Deadline::for_job_starting(self.journal.now());
        self.journal.open_and_acquire(&ChoreId::new(id), deadline, opening).await.unwrap()
    }

    async fn lease(&self, id: &str) -> Lease<Chore> {
        let Acquisition::Won(lease) = self.acquire(id).await else { panic!("{id} should be free") };
        lease
    }

    async fn load(&self, id: &str) -> State<Chore> {
        self.journal.load(&ChoreId::new(id)).await.unwrap()
    }

    async fn ids(&self, query: Query) -> Vec<String> {
        self.journal
            .list_all::<Chore>(query)
            .await
            .unwrap()
            .iter()
            .map(|(id, _)| id.to_string())
            .collect()
    }

    async fn the_head_is_the_fold_of_the_entries(&self) {
        let id = "fold/ü 'x'";
        assert!(!self.load(id).await.exists());
        // Past ten entries, so that versions sorted as text would show.
        for number in 0..12 {
            self.append(id, note(format!("\"{number}\" \u{0}€"))).await;
        }
        self.append(&format!("{id}2"), note("a neighbour")).await;
        let trail = self.journal.trail::<Chore>(&ChoreId::new(id)).await.unwrap();
        assert_eq!(
            trail.iter().map(|entry| entry.version).collect::<Vec<_>>(),
            (1..=12).collect::<Vec<_>>()
        );
        assert_eq!(State::fold(&trail), self.load(id).await);
    }

    async fn racing_writers_lose_nothing(&self) {
        join_all((0..12).map(|writer| self.append("race", note(format!("{writer:02}"))))).await;
        let mut notes = self.load("race").await.facts.notes;
        notes.sort();
        assert_eq!(notes, (0..12).map(|writer| format!("{writer:02}")).collect::<Vec<_>>());
        assert_eq!(self.journal.trail::<Chore>(&ChoreId::new("race")).await.unwrap().len(), 12);
    }

    async fn one_of_many_workers_gets_the_lease(&self) {
        let mut winners = Vec::new();
        for acquisition in join_all((0..12).map(|_| self.acquire("contested"))).await {
            match acquisition {
                Acquisition::Won(lease) => winners.push(lease),
                Acquisition::Later { wait, .. } => assert_eq!(wait.kind, FaultKind::Held),
                Acquisition::Finished(_) => panic!("a held lease is not finished work"),
            }
        }
        assert_eq!(winners.len(), 1);
        self.append("contested", note("from someone else")).await;
        winners[0].record([ChoreEvent::Done]).await.expect("another's fact does not end the lease");
        assert!(matches!(self.acquire("contested").await, Acquisition::Finished(_)));
    }

    async fn a_stale_holder_can_neither_complete_nor_release(&self) {
        let mut completing = self.lease("stale").await;
        self.clock.advance(JOB_TIME + LEASE_MARGIN);
        let releasing = self.lease("stale").await;
        self.clock.advance(JOB_TIME + LEASE_MARGIN);
        let mut successor = self.lease("stale").await;
        let taken_over = self.load("stale").await;
        assert_eq!(taken_over.work.attempts, 3);

        completing.record([ChoreEvent::Done]).await.unwrap_err();
        releasing.finish(Err(Fault::outage("late"))).await.unwrap_err();
        assert_eq!(self.load("stale").await, taken_over);
        successor.record([ChoreEvent::Done]).await.unwrap();
    }

    async fn a_write_whose_response_was_lost_is_not_repeated(&self) {
        self.store.loses_next.store(true, Ordering::SeqCst);
        let mut lease = self.lease("lost").await;
        assert_eq!(lease.work().attempts, 1);

        self.store.loses_next.store(true, Ordering::SeqCst);
        self.store.then_another_writes.store(true, Ordering::SeqCst);
        lease.record([note("once")]).await.unwrap();
        self.store.loses_next.store(true, Ordering::SeqCst);
        lease.record([ChoreEvent::Done]).await.unwrap();
        assert_eq!(self.load("lost").await.facts.notes, ["once", "in between"]);
        assert_eq!(self.load("lost").await.version, 5);
    }

    async fn owed_work_is_due_until_it_is_complete(&self) {
        let due_within = |wait| {
            self.ids(Query::due_before(self.journal.now() + wait + SignedDuration::from_millis(1)))
        };
        let lease = self.lease("owed").await;
        assert_eq!(due_within(JOB_TIME).await, [""; 0]);
        assert_eq!(due_within(JOB_TIME + LEASE_MARGIN).await, ["owed"]);

        lease.finish(Err(Fault::throttled("quota", SignedDuration::ZERO))).await.unwrap_err();
        assert_eq!(
            self.load("owed").await.work.attempts,
            0,
            "waiting for a quota costs no attempt"
        );
        let fault = self.lease("owed").await.finish(Err(Fault::outage("down"))).await.unwrap_err();
        assert_eq!(fault.retry_after, Some(backoff(1)));
        assert_eq!(due_within(backoff(1)).await, ["owed"]);
        assert!(
            matches!(self.acquire("owed").await, Acquisition::Later { .. }),
            "an early message spends no attempt"
        );

        self.clock.advance(backoff(1));
        self.lease("owed").await.record([ChoreEvent::Done]).await.unwrap();
        assert_eq!(due_within(SignedDuration::from_hours(99)).await, [""; 0]);
    }

    async fn partitions_are_read_in_pages(&self) {
        let listed = |partition, position| listed_in(&[(Index::Group, partition, position)]);
        for (id, position) in
            [("c", "3"), ("a", "1"), ("e", "5"), ("b", "2"), ("d", "4"), ("moved", "0")]
        {
            self.append(id, listed("march", position)).await;
        }
        self.append("moved", listed("april", "0")).await;
        let march = || Query { limit: 2, ..Query::partition(Index::Group, "march") };
        assert_eq!(self.journal.list::<Chore>(&march()).await.unwrap().items.len(), 2);
        assert_eq!(self.ids(march()).await, ["a", "b", "c", "d", "e"]);
        assert_eq!(
            self.ids(Query { descending: true, before: Some("4".into()), ..march() }).await,
            ["c", "b", "a"]
        );

        for (limit, expected) in [(1, vec!["b", "d", "e"]), (2, vec!["bd", "e"]), (9, vec!["bde"])]
        {
            let (mut query, mut pages) = (Query { limit, ..march() }, Vec::new());
            let view = |id: ChoreId, _: State<Chore>| {
                Some(id.to_string()).filter(|id| "bde".contains(id.as_str()))
            };
            while pages.is_empty() || query.cursor.is_some() {
                let page = self.journal.list_filtered(query.clone(), view).await.unwrap();
                pages.push(page.items.concat());
                query.cursor = page.next;
            }
            // A store may not know that a full page was the last.
            pages.pop_if(|page| page.is_empty());
            assert_eq!(pages, expected, "a filtered page is full, and the next goes on from it");
        }

        for id in ["t1", "t2", "t3"] {
            self.append(id, listed("april", "0")).await;
        }
        let mut tied =
            self.ids(Query { limit: 1, ..Query::partition(Index::Group, "april") }).await;
        tied.sort();
        assert_eq!(tied, ["moved", "t1", "t2", "t3"], "equal positions are all listed, once each");

        let invented =
            self.journal.list::<Chore>(&Query { cursor: Some("nonsense".into()), ..march() }).await;
        assert_eq!(invented.unwrap_err().kind, FaultKind::Misconfigured);
    }

    async fn assert_refused(&self, id: &str, event: ChoreEvent, why: &str) {
        let (key, before) = (ChoreId::new(id), self.load(id).await);
        let refused = self.journal.append_if::<Chore>(&key, |_| Some(event.clone())).await;
        let fault = refused.expect_err(why);
        assert!(fault.kind == FaultKind::Misconfigured && fault.message.contains(why), "{fault}");
        assert_eq!(self.load(id).await, before);
        assert_eq!(self.journal.trail::<Chore>(&key).await.unwrap().len() as u64, before.version);
    }

    async fn a_head_fits_up_to_its_limit_and_is_refused_past_it(&self) {
        let key = StreamKey::of::<Chore>(&ChoreId::new("large"));
        let bytes = async || self.store.head(&key).await.unwrap().unwrap().state.len();
        // The limit counts bytes, and these characters have three each.
        self.append("large", note("€".repeat(HEAD_BYTES_MAX / 4))).await;
        let room = HEAD_BYTES_MAX - bytes().await - r#","""#.len();
        self.assert_refused("large", note("x".repeat(room + 1)), "would outgrow").await;
        self.append("large", note("x".repeat(room))).await;
        assert_eq!(bytes().await, HEAD_BYTES_MAX);
    }

    async fn listings_fit_up_to_their_limits_and_are_refused_past_them(&self) {
        let (longest, too_long) = ("ü".repeat(512), "ü".repeat(512) + "x");
        let (longest, too_long) = (longest.as_str(), too_long.as_str());
        let in_both = [Index::Group, Index::Status].map(|index| (index, longest, longest));
        self.append("listed", listed_in(&in_both)).await;

        let twice = listed_in(&[(Index::Group, "a", "1"), (Index::Group, "b", "1")]);
        self.assert_refused("listed", twice, "twice in one index").await;
        for (partition, position) in [(too_long, "1"), ("a", too_long), ("", "1"), ("a", "")] {
            let unfit = listed_in(&[(Index::Group, partition, position)]);
            self.assert_refused("listed", unfit, "empty or over 1 KB").await;
        }
        for (index, partition, _) in in_both {
            assert_eq!(self.ids(Query::partition(index, partition)).await, ["listed"]);
        }
    }
}

/// Applies a write and then reports an outage.
struct Lossy {
    store: Arc<dyn JournalStore>,
    loses_next: AtomicBool,
    then_another_writes: AtomicBool,
}

#[async_trait]
impl JournalStore for Lossy {
    async fn append(&self, append: &Append) -> Result<Appended, Fault> {
        let appended = self.store.append(append).await?;
        if self.then_another_writes.swap(false, Ordering::SeqCst) {
            let other = Journal::new(
                self.store.clone(),
                Arc::new(ManualClock::default()),
                Arc::new(SeededEntropy::new(8)),
            );
            let id = append.head.key.id::<Chore>().unwrap();
            other.update::<Chore, _>(&id, |_| (vec![note("in between")], ())).await?;
        }
        match self.loses_next.swap(false, Ordering::SeqCst) {
            true => Err(Fault::outage("the response was lost")),
            false => Ok(appended),
        }
    }

    async fn head(&self, key: &StreamKey) -> Result<Option<Head>, Fault> {
        self.store.head(key).await
    }

    async fn entries(&self, key: &StreamKey) -> Result<Vec<StoredEntry>, Fault> {
        self.store.entries(key).await
    }

    async fn list(&self, query: &Query) -> Result<Paged<Head>, Fault> {
        self.store.list(query).await
    }
}
