//! One run: work under faults, then calm, then judgement.

use std::collections::BTreeSet;
use std::sync::Arc;

use docket_api::Keys;
use docket_core::decision::Subject;
use docket_core::ids::RecordId;
use docket_core::ports::Finding;
use docket_pipeline::{Policy, verify};
use jiff::SignedDuration;

use crate::chaos::{Call, Mishap, Plan, Service};
use crate::office::{Office, Setup};
use crate::oracle::{Broken, Oracle, Promise};
use crate::workload::{BUSY_TIME, Cast, Diary};

/// Where a request outlasted the settling time, and what `docs/guarantees.md` says can follow did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Window {
    DoubledReply,
    OutdatedReply,
    /// Counted only if `docket verify --repair` put it right.
    OutdatedCopy,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    pub broken: Broken,
    pub windows: BTreeSet<Window>,
    pub calls: Vec<Call>,
    pub dead_letters: usize,
}

/// Random work under random faults. The seed decides everything.
pub fn run_seed(seed: u64) -> Verdict {
    let mut rng = fastrand::Rng::with_seed(seed);
    let policy = Policy { cache_capacity: [0, 16][rng.usize(..2)], ..Policy::default() };
    let (has_google, has_events) = (rng.u8(..3) == 0, rng.u8(..3) == 0);
    let receives_max = [2, 5, 50][rng.usize(..3)];
    let setup = Setup { seed, policy, has_google, has_events, receives_max };
    // A few kinds of fault at a time reach deeper than all of them together.
    let mishaps = Mishap::ALL.into_iter().filter(|_| rng.bool()).collect();
    let plan = Plan { rate: [0.005, 0.02, 0.05, 0.1][rng.usize(..4)], mishaps, ..Plan::default() };
    let outage = rng.choice(Service::ALL).filter(|_| rng.u8(..20) == 0);

    run(setup, async move |cast| {
        let (chaos, scheduler) = (cast.office.chaos.clone(), cast.office.scheduler.clone());
        chaos.follow(plan);
        let weather = async {
            scheduler
                .wait(if outage.is_some() { chaos.up_to(BUSY_TIME) } else { BUSY_TIME * 2 })
                .await;
            if outage.is_some() {
                chaos.follow(Plan { outage, ..Plan::default() });
                scheduler.wait(SignedDuration::from_hours(1)).await;
            }
            chaos.follow(Plan::default());
        };
        futures::join!(cast.improvise(), weather);
    })
}

/// Each kind of work once, with at most one mishap: at the call with this number.
pub fn run_tour(mishap: Option<(usize, Mishap)>) -> Verdict {
    run(Setup::default(), async move |cast| {
        let chaos = cast.office.chaos.clone();
        chaos.follow(Plan { at_call: mishap, ..Plan::default() });
        cast.tour().await;
    })
}

fn run<Play: Future<Output = ()> + Send>(
    setup: Setup,
    play: impl FnOnce(Cast) -> Play + Send + 'static,
) -> Verdict {
    let office = Office::open(setup);
    let scheduler = office.scheduler.clone();
    let verdict = scheduler.block_on({
        let office = office.clone();
        async move {
            let api_key = Keys::new(office.services.journal.clone())
                .create("simulation", &[], false)
                .await
                .unwrap();
            office.start_sweep();
            office.come_to_rest().await;
            office.sweep_on_schedule();
            office.chaos.forget_calls();
            let diary = Arc::<Diary>::default();
            play(Cast { office: office.clone(), diary: diary.clone(), api_key }).await;
            conclude(&office, &diary).await
        }
    });
    scheduler.drop_tasks();
    verdict
}

async fn conclude(office: &Office, diary: &Diary) -> Verdict {
    office.await_sweeps().await;
    let has_finished = office.come_to_rest().await;
    office.chaos.follow(Plan::default());
    let (calls, dead_letters) = (office.chaos.calls(), office.queue.dead_letters_ever());
    let outlasted = |texts: &[&str]| {
        let late = calls.iter().filter(|call| call.outlasted_settling);
        late.filter(|call| texts.iter().any(|text| call.name.contains(text))).count()
    };
    let breaches =
        |broken: &Broken, promise| broken.iter().filter(|(broke, _)| *broke == promise).count();

    let (mut broken, mut windows) = (Oracle::judge(office, diary), BTreeSet::new());
    if breaches(&broken, Promise::OneFileOneRow) > 0 && outlasted(&["filed/", "voided/"]) > 0 {
        verify(&office.services, &office.workers[0], true).await.unwrap();
        broken = Oracle::judge(office, diary);
        windows.extend(
            (breaches(&broken, Promise::OneFileOneRow) == 0).then_some(Window::OutdatedCopy),
        );
    }
    if (1..=outlasted(&["chat.postMessage"])).contains(&breaches(&broken, Promise::OneReply)) {
        broken.retain(|(promise, _)| *promise != Promise::OneReply);
        windows.insert(Window::DoubledReply);
    }
    // The outdated reply of a record that has changed cannot be the measure of its copies and rows.
    // `verify`, below, still holds those to the journal.
    if outlasted(&["chat.update"]) > 0 || windows.contains(&Window::DoubledReply) {
        let breaches_before = broken.len();
        for record in changed_records(office, diary).await {
            broken.retain(|(promise, story)| {
                *promise != Promise::OneFileOneRow || !story.contains(record.as_str())
            });
        }
        windows.extend((broken.len() < breaches_before).then_some(Window::OutdatedReply));
    }
    if !has_finished {
        broken.push((Promise::NothingLost, format!("work never finished: {:?}", office.owing())));
    }
    broken.extend(
        unexplained(office, diary).await.into_iter().map(|story| (Promise::Explained, story)),
    );
    Verdict { broken, windows, calls, dead_letters }
}

/// The journal must agree with the world, and account for every copy that it skipped.
async fn unexplained(office: &Office, diary: &Diary) -> Vec<String> {
    let report = verify(&office.services, &office.workers[0], false).await.unwrap();
    let is_for_a_person = |finding: &&Finding| finding.text.contains("has left the books");
    let mut stories: Vec<_> = report
        .findings
        .iter()
        .filter(|finding| !is_for_a_person(finding))
        .map(|finding| format!("verify: {finding:?}"))
        .collect();
    let sent: Vec<_> = diary.papers.all().iter().map(|paper| paper.record()).collect();
    for record in BTreeSet::from_iter(&sent) {
        let trail = office
            .desk
            .explain(&Subject::Record(record.clone()))
            .await
            .unwrap()
            .unwrap_or_default();
        let count = |kind| trail.iter().filter(|line| line.kind == kind).count();
        let copies = sent.iter().filter(|other| *other == record).count();
        if (count("received"), count("duplicate"), count("analysed")) != (copies, copies - 1, 1) {
            stories.push(format!("{record} was sent {copies} times, and its trail is {trail:#?}"));
        }
    }
    stories
}

async fn changed_records(office: &Office, diary: &Diary) -> Vec<RecordId> {
    let mut changed = Vec::new();
    for paper in diary.papers.all() {
        let record = office.desk.record(&paper.record()).await.unwrap();
        changed.extend(record.filter(|record| record.revision > 0).map(|record| record.id));
    }
    changed
}
