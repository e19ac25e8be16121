//! Starting, reusing and stopping the child processes.

use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, thread};

use bytes::Bytes;
use docket_core::{Fault, FaultKind};
use jiff::SignedDuration;
use rustix::process::Signal;
use tokio::io::BufReader;
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::Semaphore;

use crate::child::CHILD_FLAG;
use crate::protocol::{self, ChildReport, ChildTask};

/// Bounds the memory of all children together.
const CHILDREN_MAX: usize = 8;

/// A child is then replaced, which drops whatever its parsers have cached or leaked.
const FILES_PER_CHILD_MAX: u32 = 500;

/// What a child is, and what it may use for one file.
#[derive(Debug, Clone)]
pub struct Confinement {
    /// Must call [`crate::run_child_if_asked`]. By default, the running program.
    pub program: Option<PathBuf>,
    pub memory_bytes_max: u64,
    pub time_max: Duration,
}

impl Default for Confinement {
    /// The largest picture that is accepted fits in this memory, and a job has time left after
    /// this for a model and for filing.
    fn default() -> Self {
        Self { program: None, memory_bytes_max: 1 << 30, time_max: Duration::from_secs(120) }
    }
}

/// Children serve one file at a time. One that has answered is kept for the next file, which then
/// pays neither for starting it nor for loading its tables and models.
pub struct Parsers {
    confinement: Confinement,
    turns: Semaphore,
    idle: Mutex<Vec<ParserProcess>>,
}

/// Killed when dropped, so cancelling a read leaves nothing running.
struct ParserProcess {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    files_read: u32,
}

impl Parsers {
    pub fn new(confinement: Confinement) -> Self {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        Self { confinement, turns: Semaphore::new(cores.min(CHILDREN_MAX)), idle: Mutex::default() }
    }

    pub async fn run(
        &self,
        task: &ChildTask,
        files: Vec<Bytes>,
        time_left: impl Fn() -> SignedDuration,
    ) -> Result<(ChildReport, Vec<Bytes>), Fault> {
        let _turn = self.turns.acquire().await;
        let time_max = self.confinement.time_max;
        let time = Duration::try_from(time_left()).unwrap_or_default().min(time_max);
        // Being stopped early is not the file's fault.
        let out_of_time = Fault::busy(
            "Too little time was left in this run to read the file; the next one reads it.",
            SignedDuration::ZERO,
        );
        if time.is_zero() {
            return Err(out_of_time);
        }

        let mut parser = self.idle_or_new()?;
        let exchange = async {
            protocol::send_task(&mut parser.input, task, files).await?;
            protocol::receive_report(&mut parser.output).await
        };
        match tokio::time::timeout(time, exchange).await {
            Ok(Ok(answer)) => {
                parser.files_read += 1;
                if parser.files_read < FILES_PER_CHILD_MAX {
                    self.idle().push(parser);
                }
                Ok(answer)
            }
            Ok(Err(_)) => Err(self.cause_of_death(parser).await),
            Err(_) if time < time_max => Err(out_of_time),
            Err(_) => Err(Fault::new(
                FaultKind::Crashed,
                format!("Reading the file was stopped after {} seconds.", time.as_secs_f32()),
            )),
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<ParserProcess>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn idle_or_new(&self) -> Result<ParserProcess, Fault> {
        let mut idle = self.idle();
        idle.retain_mut(|parser| matches!(parser.process.try_wait(), Ok(None)));
        let parser = idle.pop();
        drop(idle);
        parser.map_or_else(|| self.start(), Ok).map_err(|error| {
            Fault::outage(format!("The process that reads files could not be started: {error}."))
        })
    }

    fn start(&self) -> io::Result<ParserProcess> {
        // This link still leads to the running version after an upgrade has replaced the file.
        let running = Some(PathBuf::from("/proc/self/exe")).filter(|link| link.exists());
        let program = self.confinement.program.clone().or(running);
        let mut process = Command::new(program.map_or_else(std::env::current_exe, Ok)?)
            .arg0("docket-parser")
            .args([CHILD_FLAG, &self.confinement.memory_bytes_max.to_string()])
            .env_clear()
            .env("GLIBC_TUNABLES", docket_ocr::ALLOCATOR_TUNABLES)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            // A panic's message can quote the document.
            .stderr(Stdio::null())
            // Ctrl-C is for the parent. In the child it would count as a crash.
            .process_group(0)
            .kill_on_drop(true)
            .spawn()?;
        let pipes = process.stdin.take().zip(process.stdout.take());
        let (input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(ParserProcess { process, input, output: BufReader::new(output), files_read: 0 })
    }

    async fn cause_of_death(&self, mut parser: ParserProcess) -> Fault {
        let ending = tokio::time::timeout(Duration::from_secs(5), parser.process.wait()).await;
        let signal = ending.ok().and_then(Result::ok).and_then(|status| status.signal());
        let message = match signal.and_then(Signal::from_named_raw) {
            // Rust aborts when an allocation fails and when the stack overflows.
            Some(Signal::ABORT | Signal::SEGV) => format!(
                "Reading the file took more than {} MB of memory, or its parts nest too deeply.",
                self.confinement.memory_bytes_max >> 20
            ),
            Some(Signal::KILL) => {
                "The system stopped the parser, probably for lack of memory.".into()
            }
            _ => "The parser crashed on this file.".into(),
        };
        Fault::new(FaultKind::Crashed, message)
    }
}
