use std::task::{Context, Waker};

use docket_core::upload::Source;
use docket_jobs::Handler;
use docket_mailbox::{Ending, Mailbox};
use jiff::SignedDuration;

use crate::world::{World, uploads};

const DAY: SignedDuration = SignedDuration::from_hours(24);

async fn subjects(mailbox: &Mailbox) -> Vec<String> {
    uploads(mailbox).await.into_iter().filter_map(|it| it.memo).collect()
}

/// The pollers are stepped by hand, so that the seed decides who runs, and where each one dies.
#[tokio::test]
async fn each_message_is_one_delivery_through_crashes_rivals_and_new_numberings() {
    let mut deliveries_under_chaos = 0;
    for seed in 0..100 {
        let (world, mut rng) = (World::default(), fastrand::Rng::with_seed(seed));
        let (mailbox, mut sent) = (world.mailbox(rng.u32(3..40)).await, Vec::new());
        world.inbox().chaos = Some(rng.fork());
        let start = || Box::pin(mailbox.poll(None, world.deadline()));
        let mut pollers = [start(), start()];
        for step in 0..1500 {
            let poller = &mut pollers[rng.usize(..2)];
            match rng.u16(..1000) {
                0..10 => {
                    sent.push(format!("bill {step:04}"));
                    world.receive(&sent[sent.len() - 1], 0);
                }
                10..13 => world.renumber(&mut rng),
                13..23 => *poller = start(),
                23..43 => world.clock.advance(SignedDuration::from_secs(rng.i64(0..600))),
                43 => world.clock.advance(DAY),
                _ if poller.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready() => {
                    *poller = start()
                }
                _ => {}
            }
        }
        drop(pollers);
        world.inbox().chaos = None;
        deliveries_under_chaos += uploads(&mailbox).await.len();
        for _ in 0..20 {
            world.clock.advance(DAY);
            mailbox.sweep(world.deadline()).await.unwrap();
        }
        // A message that broke five fetches in a row is refused by name, and a rescan takes it.
        if uploads(&mailbox).await.iter().any(|it| matches!(it.source, Source::Refused { .. })) {
            mailbox
                .poll(Some(jiff::civil::date(2026, 1, 1)), world.deadline())
                .await
                .ending
                .unwrap();
        }
        assert_eq!(subjects(&mailbox).await, sent, "seed {seed}");
    }
    assert!(deliveries_under_chaos > 660, "only {deliveries_under_chaos} met any trouble");
}

#[tokio::test]
async fn old_mail_is_taken_only_when_asked_for_or_moved_in() {
    let world = World::default();
    let mailbox = world.mailbox(100).await;
    world.receive("a old", 40);
    world.receive("b recent", 20);
    mailbox.sweep(world.deadline()).await.unwrap();
    world.receive("c moved in", 400);
    mailbox.sweep(world.deadline()).await.unwrap();
    assert_eq!(subjects(&mailbox).await, ["b recent", "c moved in"]);

    let before = world.heads.heads();
    mailbox.sweep(world.deadline()).await.unwrap();
    assert_eq!(world.heads.heads(), before);
    assert_eq!(
        mailbox.poll(Some(jiff::civil::date(2026, 1, 1)), world.deadline()).await.taken.len(),
        1
    );
}

#[tokio::test]
async fn a_refused_login_pauses_the_mailbox_and_loses_nothing_however_long_it_lasts() {
    let world = World::default();
    let mailbox = world.mailbox(100).await;
    world.inbox().refuses_login = true;
    world.receive("waiting", 0);
    for _ in 0..3 {
        assert!(mailbox.sweep(world.deadline()).await.is_err());
    }
    assert_eq!(world.inbox().logins, 1);
    assert!(mailbox.hold_up().await.unwrap().unwrap().contains("refused"));

    world.clock.advance(DAY * 90);
    world.inbox().refuses_login = false;
    mailbox.sweep(world.deadline()).await.unwrap();
    assert_eq!(subjects(&mailbox).await, ["waiting"]);
    assert_eq!(mailbox.hold_up().await.unwrap(), None);
}

#[tokio::test]
async fn mail_over_the_cap_waits_for_the_next_day() {
    let world = World::default();
    let mailbox = world.mailbox(2).await;
    ["a", "b", "c"].into_iter().for_each(|subject| world.receive(subject, 0));
    for _ in 0..2 {
        assert_eq!(
            mailbox.poll(None, world.deadline()).await.ending,
            Ok(Ending::Capped { waiting: 1 })
        );
    }
    world.clock.advance(DAY);
    assert_eq!(mailbox.poll(None, world.deadline()).await.ending, Ok(Ending::CaughtUp));
    assert_eq!(subjects(&mailbox).await, ["a", "b", "c"]);
}

#[tokio::test]
async fn a_message_that_cannot_be_fetched_is_refused_and_gives_way() {
    let world = World::default();
    let mailbox = world.mailbox(100).await;
    ["a", "b"].into_iter().for_each(|subject| world.receive(subject, 0));
    world.inbox().broken = Some(1);
    for _ in 0..5 {
        assert!(mailbox.sweep(world.deadline()).await.is_err());
    }
    mailbox.sweep(world.deadline()).await.unwrap();
    assert_eq!(subjects(&mailbox).await, ["b"]);
    assert!(
        matches!(&uploads(&mailbox).await[0].source, Source::Refused { reason } if reason.contains("UID 1"))
    );
}
