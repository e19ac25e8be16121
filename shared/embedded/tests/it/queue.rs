use docket_core::job::Job;
use docket_core::journal::StreamKey;
use docket_core::ports::{DeadLetters, Queue};
use docket_embedded::{Lane, RECEIVES_MAX};
use jiff::SignedDuration;

use crate::Shared;

fn job(name: &str) -> Job {
    Job::Resume { stream: StreamKey::new(name) }
}

#[tokio::test]
async fn jobs_outlive_their_sender_and_come_in_order_to_one_holder_each() {
    let books = Shared::new();
    for name in ["a", "b"] {
        books.process().queue.send(&job(name)).await.unwrap();
    }
    let (first, second) = (books.process().queue, books.process().queue);
    let a = first.receive(Lane::Books).await.unwrap().unwrap();
    assert_eq!(a.job, job("a"));
    assert_eq!(second.receive(Lane::Books).await.unwrap().unwrap().job, job("b"));
    assert!(second.receive(Lane::Books).await.unwrap().is_none());
    first.delete(a).await.unwrap();
    assert_eq!(first.backlog().await.unwrap(), 1);
}

#[tokio::test]
async fn a_released_job_waits_out_its_delay() {
    let books = Shared::new();
    let queue = books.process().queue;
    queue.send(&job("a")).await.unwrap();
    let message = queue.receive(Lane::Books).await.unwrap().unwrap();
    queue.release(message, SignedDuration::from_secs(5)).await.unwrap();
    books.clock.advance(SignedDuration::from_secs(4));
    assert!(queue.receive(Lane::Books).await.unwrap().is_none());
    books.clock.advance(SignedDuration::from_secs(1));
    assert_eq!(queue.receive(Lane::Books).await.unwrap().unwrap().job, job("a"));
}

#[tokio::test]
async fn a_dead_holders_job_comes_back_at_once_however_often_that_happens() {
    let books = Shared::new();
    books.process().queue.send(&job("a")).await.unwrap();
    for _ in 0..RECEIVES_MAX {
        assert!(books.process().queue.receive(Lane::Books).await.unwrap().is_some());
    }
    let queue = books.process().queue;
    let message = queue.receive(Lane::Books).await.unwrap().unwrap();
    queue.release(message, SignedDuration::ZERO).await.unwrap();
    assert!(queue.receive(Lane::Books).await.unwrap().is_some(), "the deaths counted as no tries");
}

#[tokio::test]
async fn a_hung_holder_loses_its_job_and_cannot_release_it_later() {
    let books = Shared::new();
    let (hung, other) = (books.process().queue, books.process().queue);
    hung.send(&job("a")).await.unwrap();
    let stale = hung.receive(Lane::Books).await.unwrap().unwrap();
    books.clock.advance(SignedDuration::from_mins(6));
    assert!(other.receive(Lane::Books).await.unwrap().is_some());
    hung.release(stale, SignedDuration::ZERO).await.unwrap();
    assert!(hung.receive(Lane::Books).await.unwrap().is_none());
}

#[tokio::test]
async fn a_job_that_keeps_failing_becomes_a_dead_letter() {
    let books = Shared::new();
    let queue = books.process().queue;
    queue.send(&job("a")).await.unwrap();
    for _ in 0..RECEIVES_MAX {
        let message = queue.receive(Lane::Books).await.unwrap().unwrap();
        queue.release(message, SignedDuration::ZERO).await.unwrap();
    }
    assert!(queue.receive(Lane::Books).await.unwrap().is_none());

    let dead: &dyn DeadLetters = queue.as_ref();
    let letters = dead.receive().await.unwrap();
    assert_eq!(serde_json::from_str::<Job>(&letters[0].body).unwrap(), job("a"));
    assert_eq!(dead.receive().await.unwrap(), []);
    dead.delete(&letters[0]).await.unwrap();
    assert_eq!(queue.backlog().await.unwrap(), 0);
}

#[tokio::test]
async fn no_notification_or_workflow_stands_in_the_way_of_the_books() {
    let books = Shared::new();
    let queue = books.process().queue;
    let resume = |key: &str| Job::Resume { stream: StreamKey::new(key) };
    let jobs = [resume("dispatch/n1/pager"), resume("run/1"), resume("document/r1"), Job::Sweep];
    for job in &jobs {
        queue.send(job).await.unwrap();
    }
    for (lane, expected) in [(Lane::Books, &jobs[2..]), (Lane::Outbound, &jobs[..2])] {
        for job in expected {
            assert_eq!(&queue.receive(lane).await.unwrap().unwrap().job, job);
        }
        assert!(queue.receive(lane).await.unwrap().is_none());
    }
}
