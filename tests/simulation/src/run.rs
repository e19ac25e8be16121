//! One run: work under faults, then calm, then judgement.

use std::collections::BTreeSet;
use std::sync::Arc;

use docket_api::{ApiKeys, Scope};
use docket_core::decision::Subject;
use docket_core::ports::Finding;
use docket_testkit::MemoryJournal;
use jiff::SignedDuration;

use crate::chaos::{Call, Mishap, Plan, Service};
use crate::figures;
use crate::office::{MAILBOX, Office, Setup};
use crate::oracle::{Broken, Oracle, Promise};
use crate::restore::restore_and_refile;
use crate::workload::{BUSY_TIME, Cast, Diary};

#[derive(Debug, Clone, PartialEq)]
pub struct Findings {
    pub broken: Broken,
    pub calls: Vec<Call>,
    pub dead_letters: usize,
}

/// Random work under random faults. The seed decides everything.
pub fn run_seed(seed: u64) -> Findings {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut variables = vec![
        ("DOCKET_CACHE_SIZE", ["0", "16"][rng.usize(..2)]),
        ("DOCKET_DIGEST_HOUR", ["off", "off", "9"][rng.usize(..3)]),
    ];
    let (has_google, has_events) = (rng.u8(..3) == 0, rng.u8(..3) == 0);
    let receives_max = [2, 5, 50][rng.usize(..3)];
    let has_ledger = rng.u8(..20) == 0;
    // A folder's ledger is restored with its journal, which only a real folder can show.
    let is_restored = has_google && !has_ledger && rng.u8(..5) == 0;
    let keeps_books = !is_restored && rng.u8(..4) == 0;
    if !is_restored && !keeps_books && rng.u8(..4) == 0 {
        variables.extend(MAILBOX);
    }
    let setup = Setup { seed, variables, has_ledger, has_google, has_events, receives_max };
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
        let backup = async {
            scheduler.wait(chaos.up_to(BUSY_TIME)).await;
            is_restored.then(|| cast.office.database.backup())
        };
        let work = async {
            if keeps_books {
                cast.clone().keep_books().await
            } else {
                cast.clone().improvise().await
            }
        };
        futures::join!(work, weather, backup).2
    })
}

/// Each kind of work once, with at most one mishap: at the call with this number.
pub fn run_tour(mishap: Option<(usize, Mishap)>) -> Findings {
    run(Setup::default(), async move |cast| {
        let chaos = cast.office.chaos.clone();
        chaos.follow(Plan { at_call: mishap, ..Plan::default() });
        cast.clone().tour().await;
        cast.tour_the_books().await;
        None
    })
}

/// If the play gives a backup, the journal is restored from it once the run has been judged.
fn run<Play: Future<Output = Option<MemoryJournal>> + Send>(
    setup: Setup,
    play: impl FnOnce(Cast) -> Play + Send + 'static,
) -> Findings {
    let office = Office::open(setup);
    let scheduler = office.scheduler.clone();
    let findings = scheduler.block_on({
        let office = office.clone();
        async move {
            let api_key = ApiKeys::new(office.ports.journal.clone())
                .create("simulation", &Scope::USUAL, false)
                .await
                .unwrap();
            office.start_sweep(SignedDuration::ZERO);
            office.come_to_rest().await;
            office.sweep_on_schedule();
            office.chaos.forget_calls();
            let diary = Arc::<Diary>::default();
            let cast = Cast { office: office.clone(), diary: diary.clone(), api_key };
            let backup = play(cast.clone()).await;
            let mut findings = conclude(&office, &diary).await;
            if let Some(backup) = backup {
                findings.broken.extend(restore_and_refile(&cast, backup).await);
            }
            findings
        }
    });
    scheduler.drop_tasks();
    findings
}

async fn conclude(office: &Arc<Office>, diary: &Diary) -> Findings {
    if office.setup.has_mailbox() {
        // A dead poller's lease must end before a sweep can poll again.
        office.come_to_rest().await;
    }
    office.await_sweeps().await;
    let mut has_finished = office.come_to_rest().await;
    if office.chaos.has_hidden_streams() && !diary.quarter.statements.all().is_empty() {
        // What a stale index hid from the matcher is found by the next day's run.
        office.start_sweep(SignedDuration::from_hours(25));
        has_finished &= office.come_to_rest().await;
    }
    office.chaos.follow(Plan::default());
    let (calls, dead_letters) = (office.chaos.calls(), office.queue.dead_letters_ever());
    // Only work on a record comes upon its damaged original. Otherwise that is for `verify`.
    if !diary.damaged.all().is_empty() {
        let repaired = office.verify(true).await.findings;
        for finding in
            repaired.iter().filter(|it| !it.text.contains("originals/") && !is_for_a_person(it))
        {
            office
                .complaints
                .keep(format!("verify had more than an original to repair: {finding:?}"));
        }
    }
    let mut broken = Oracle::judge(office, diary);
    broken.extend(figures::judge(office, &diary.quarter));
    if !has_finished {
        broken.push((Promise::NothingLost, format!("work never finished: {:?}", office.owing())));
    }
    broken.extend(
        unexplained(office, diary).await.into_iter().map(|story| (Promise::Explained, story)),
    );
    Findings { broken, calls, dead_letters }
}

/// The journal must agree with the world, and account for every copy that it skipped.
async fn unexplained(office: &Office, diary: &Diary) -> Vec<String> {
    let (report, (books, actor)) = (office.verify(false).await, office.true_books());
    let mut stories: Vec<_> = report
        .findings
        .iter()
        .filter(|finding| !is_for_a_person(finding))
        .map(|finding| format!("verify: {finding:?}"))
        .collect();
    let sent: Vec<_> = diary.papers.all().iter().map(|paper| paper.record()).collect();
    for record in BTreeSet::from_iter(&sent) {
        let trail = books.trail(&actor, &Subject::Record(record.clone())).await.unwrap();
        let count = |kind| trail.iter().filter(|line| line.kind == kind).count();
        let copies = sent.iter().filter(|other| *other == record).count();
        if (count("received"), count("duplicate"), count("analysed")) != (copies, copies - 1, 1) {
            stories.push(format!("{record} was sent {copies} times, and its trail is {trail:#?}"));
        }
    }
    stories
}

fn is_for_a_person(finding: &Finding) -> bool {
    finding.text.contains("has left the books")
}
