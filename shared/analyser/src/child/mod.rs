//! The child process: the only place where a file's bytes are parsed.

mod crops;
mod email;
mod ocr;
mod pages;
mod read;
mod rework;
mod survey;

use std::sync::mpsc::{self, Receiver};
use std::{io, process, thread};

use bytes::Bytes;
use docket_reader::{Preferences, ReadingContext, Text, rules};
use jiff::civil::Date;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use self::ocr::Ocr;
pub use self::read::text_of;
use self::rework::{ReworkFailure, Workshop};
use crate::protocol::{self, ChildReport, ChildTask};

pub const CHILD_FLAG: &str = "--docket-parser-child";

/// The same on every platform, so that a file which parses on a laptop parses in Lambda.
const STACK_BYTES: usize = 16 << 20;

/// Call this first in `main`, before any runtime or logging. In a parser child it never returns.
pub fn run_child_if_asked() {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_none_or(|flag| flag != CHILD_FLAG) {
        return;
    }
    let memory_bytes_max = arguments.next().and_then(|limit| limit.to_str()?.parse().ok());
    process::exit(i32::from(memory_bytes_max.is_none_or(|limit| serve(limit).is_err())));
}

fn serve(memory_bytes_max: u64) -> io::Result<()> {
    // A core dump would leave the document on disk.
    lower_limit(Resource::Core, 0)?;
    // This counts memory that is written to, not address space that threads merely reserve. Only
    // Linux enforces it.
    if cfg!(target_os = "linux") {
        lower_limit(Resource::Data, memory_bytes_max)?;
    }

    let (sender, tasks) = mpsc::channel();
    // The pipe closes however the parent ends, and this ends the child even in a hung parser.
    thread::Builder::new().spawn(move || {
        let mut input = io::stdin().lock();
        while protocol::receive_task(&mut input).is_ok_and(|task| sender.send(task).is_ok()) {}
        process::exit(0)
    })?;
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || work(&tasks))?;
    warm_up();
    worker.join().map_err(|_| io::Error::other("a parser panicked"))?
}

/// Builds the reader's tables on this idle thread, while the first file arrives and is opened.
fn warm_up() {
    let context = ReadingContext { preferences: &Preferences::default(), today: Date::ZERO };
    rules::read(&Text::from_plain("Shop Ltd\nInvoice 1\n2026-01-02\nTotal 1.00 EUR"), context);
}

fn lower_limit(resource: Resource, limit: u64) -> io::Result<()> {
    let limit = Some(getrlimit(resource).current.map_or(limit, |current| current.min(limit)));
    Ok(setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}

fn work(tasks: &Receiver<(ChildTask, Vec<Bytes>)>) -> io::Result<()> {
    let mut ocr = Ocr::default();
    for (task, files) in tasks {
        let file = files.first().cloned().unwrap_or_default();
        let (report, files) = match task {
            ChildTask::Read(order) => read::read(&file, &order, &mut ocr)
                .unwrap_or_else(|fault| (ChildReport::Failed(fault), Vec::new())),
            ChildTask::ReadStatement(answers) => {
                (ChildReport::Statement(docket_bank::read(&file, answers)), Vec::new())
            }
            ChildTask::Rework { how, ocr_models } => {
                let mut workshop = Workshop { ocr: &mut ocr, ocr_models: ocr_models.as_deref() };
                match workshop.rework(&files, &how) {
                    Ok(made) => (ChildReport::Reworked(Ok(())), made),
                    Err(ReworkFailure::Refused(reason)) => {
                        (ChildReport::Reworked(Err(reason)), Vec::new())
                    }
                    Err(ReworkFailure::Fault(fault)) => (ChildReport::Failed(fault), Vec::new()),
                }
            }
            ChildTask::Unpack { opens_attachments } => {
                let parts = email::parts(&file, opens_attachments).into_iter();
                let (parts, files) = parts.map(|it| ((it.name, it.doubts), it.bytes)).unzip();
                (ChildReport::Unpacked { parts }, files)
            }
        };
        protocol::send_report(&mut io::stdout().lock(), &report, files)?;
    }
    Ok(())
}
