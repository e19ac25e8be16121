//! Runs the simulation over a range of seeds, or crashes a clean run at every call.

use std::ops::Range;
use std::panic::catch_unwind;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::Instant;

use clap::Parser;
use docket_simulation::chaos::Mishap;
use docket_simulation::{Findings, run_seed, run_tour};

/// A quarter of a run is spent allocating.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Progress is printed and saved after this many seeds.
const BATCH: u64 = 5000;

/// Enough to see a pattern.
const FAILURES_MAX: usize = 5;

#[derive(Parser)]
enum Command {
    /// Random work under random faults
    Seeds {
        #[arg(long, default_value_t = 0)]
        from: u64,
        /// The first seed that is not run
        #[arg(long, default_value_t = 2000)]
        to: u64,
        /// A file that holds the next seed, so that a stopped run can go on
        #[arg(long)]
        resume: Option<PathBuf>,
    },
    /// Crash before and after every call of a clean run, and lose each response
    Exhaustive,
    /// Print every call of one seed
    Replay { seed: u64 },
}

#[derive(Default)]
struct Tally {
    runs: u64,
    calls: usize,
    mishaps: usize,
    dead_letters: usize,
    doubles_removed: usize,
    failures: Vec<String>,
}

impl Tally {
    fn add(&mut self, name: &str, findings: Option<Findings>) {
        self.runs += 1;
        let Some(findings) = findings else {
            return self.failures.push(format!("{name}: panicked"));
        };
        self.calls += findings.calls.len();
        self.mishaps += findings.calls.iter().filter(|call| call.mishap.is_some()).count();
        self.dead_letters += findings.dead_letters;
        self.doubles_removed +=
            findings.calls.iter().filter(|call| call.name.ends_with("chat.delete")).count();
        self.failures.extend(
            findings.broken.first().map(|(promise, story)| format!("{name}: {promise:?}: {story}")),
        );
    }

    /// Runs the numbers on every core, until too many have failed.
    fn extend(
        &mut self,
        numbers: Range<u64>,
        name: impl Fn(u64) -> String + Sync,
        run: fn(u64) -> Findings,
    ) {
        let shared = Mutex::new((numbers, self));
        let lock = || shared.lock().expect("a panic is caught before the lock is taken");
        let next = || {
            let (numbers, tally) = &mut *lock();
            numbers.next().filter(|_| tally.failures.len() < FAILURES_MAX)
        };
        std::thread::scope(|scope| {
            for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
                scope.spawn(|| {
                    while let Some(number) = next() {
                        let findings = catch_unwind(|| run(number)).ok();
                        lock().1.add(&name(number), findings);
                    }
                });
            }
        });
    }

    fn print(&self, started: Instant) {
        let Self { runs, calls, mishaps, dead_letters, doubles_removed, failures } = self;
        let seconds = started.elapsed().as_secs_f64();
        println!(
            "{runs} runs in {seconds:.0} s: {calls} calls, {mishaps} faults, {dead_letters} dead letters, \
             {doubles_removed} calls to remove a double, {} violations",
            failures.len()
        );
    }
}

const AT_EVERY_CALL: [Mishap; 3] = [Mishap::CrashBefore, Mishap::CrashAfter, Mishap::LostResponse];

fn mishap_number(number: u64) -> (usize, Mishap) {
    (number as usize / AT_EVERY_CALL.len(), AT_EVERY_CALL[number as usize % AT_EVERY_CALL.len()])
}

fn main() -> std::io::Result<ExitCode> {
    let (mut tally, started) = (Tally::default(), Instant::now());
    match Command::parse() {
        Command::Seeds { from, to, resume } => {
            let saved = resume
                .as_ref()
                .and_then(|path| std::fs::read_to_string(path).ok()?.trim().parse().ok());
            let mut next = from.max(saved.unwrap_or(from));
            println!("seeds {next}..{to}");
            while next < to && tally.failures.is_empty() {
                let end = to.min(next + BATCH);
                tally.extend(next..end, |seed| format!("seed {seed}"), run_seed);
                tally.print(started);
                if let Some(path) = resume.as_ref().filter(|_| tally.failures.is_empty()) {
                    std::fs::write(path, format!("{end}\n"))?;
                }
                next = end;
            }
        }
        Command::Exhaustive => {
            let clean = run_tour(None);
            let calls = clean.calls.clone();
            tally.add("the clean run", Some(clean));
            let name = |number| {
                let (call, mishap) = mishap_number(number);
                format!("{mishap:?} at call {call} ({})", calls[call].name)
            };
            tally.extend(0..(calls.len() * AT_EVERY_CALL.len()) as u64, name, |number| {
                run_tour(Some(mishap_number(number)))
            });
            tally.print(started);
        }
        Command::Replay { seed } => {
            let findings = run_seed(seed);
            for call in &findings.calls {
                let mishap =
                    call.mishap.map(|mishap| format!("  <- {mishap:?}")).unwrap_or_default();
                println!("{} {}{mishap}", call.at.strftime("%H:%M:%S%.3f"), call.name);
            }
            println!("{:#?}", findings.broken);
            tally.add(&format!("seed {seed}"), Some(findings));
        }
    }
    tally.failures.iter().for_each(|failure| println!("VIOLATION {failure}"));
    Ok(if tally.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
