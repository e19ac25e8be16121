use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use docket_analyser::{Analyser, Confinement};
use docket_core::FaultKind;
use docket_core::job::{Deadline, JOB_TIME};
use docket_core::ports::{ReadRequest, Reader};
use rustix::process::{Pid, test_kill_process};

use crate::files::picture_bomb;
use crate::{
    GAS_BILL, analyser, confinement, gas_bill, ocr_models, outcome, read, request, try_read,
};

/// An analyser whose parser is a shell script, run in `folder`.
fn scripted(folder: &Path, script: &str, time_max: Duration) -> Analyser {
    let program = folder.join("parser");
    // A file that this process has open for writing, even in another test's fork, cannot be run.
    let draft = folder.join("draft");
    std::fs::write(&draft, format!("#!/bin/sh\ncd '{}'\n{script}\n", folder.display())).unwrap();
    assert!(Command::new("cp").args([&draft, &program]).status().unwrap().success());
    std::fs::set_permissions(&program, PermissionsExt::from_mode(0o700)).unwrap();
    analyser().with_confinement(Confinement { program: Some(program), time_max, ..confinement() })
}

const PATIENT: Duration = Duration::from_secs(120);

async fn until<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let poll = async {
        loop {
            match found() {
                Some(value) => return value,
                None => tokio::time::sleep(Duration::from_millis(10)).await,
            }
        }
    };
    tokio::time::timeout(PATIENT, poll).await.unwrap()
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_file_that_exhausts_memory_takes_no_other_with_it() {
    let analyser = analyser()
        .with_ocr(ocr_models())
        .with_confinement(Confinement { memory_bytes_max: 100 << 20, ..confinement() });
    let (bomb, bill) = (picture_bomb(7000), gas_bill().pdf());

    let (fault, beside) = tokio::join!(try_read(&analyser, &bomb), read(&analyser, &bill));

    let fault = fault.unwrap_err();
    assert!(fault.kind == FaultKind::Crashed && fault.message.contains("100 MB"), "{fault}");
    assert_eq!(outcome(&beside), GAS_BILL);
    assert_eq!(outcome(&read(&analyser, &bill).await), GAS_BILL);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_progressive_jpeg_that_outgrows_the_memory_is_not_called_damaged() {
    let mut file = include_bytes!("../../../ocr/tests/pictures/progressive.jpg").to_vec();
    let frame = file.windows(2).position(|marker| marker == [0xff, 0xc2]).unwrap();
    file[frame + 5..frame + 9]
        .copy_from_slice(&[10_000_u16, 11_000].map(u16::to_be_bytes).concat());
    let confinement = Confinement { memory_bytes_max: 450 << 20, ..confinement() };

    let reading = read(&analyser().with_confinement(confinement), &file).await;

    assert!(outcome(&reading).starts_with("review: The picture needs more memory"), "{reading:?}");
}

#[tokio::test]
async fn a_parser_that_hangs_is_stopped() {
    let folder = tempfile::tempdir().unwrap();
    let analyser = scripted(folder.path(), "exec /bin/sleep 600", Duration::from_millis(200));
    let fault = try_read(&analyser, &gas_bill().pdf()).await.unwrap_err();
    assert_eq!(fault.kind, FaultKind::Crashed);
    assert_eq!(fault.message, "Reading the file was stopped after 0.2 seconds.");
}

#[tokio::test]
async fn a_parser_that_dies_or_babbles_has_crashed() {
    for script in ["exit 1", "echo 'not a report'"] {
        let folder = tempfile::tempdir().unwrap();
        let analyser = scripted(folder.path(), script, PATIENT);
        let fault = try_read(&analyser, &gas_bill().pdf()).await.unwrap_err();
        assert_eq!(fault.kind, FaultKind::Crashed, "{script}");
        assert_eq!(analyser.attachments("From: a".into()).await, Ok(Vec::new()));
    }
}

#[tokio::test]
async fn running_out_of_the_jobs_time_is_not_blamed_on_the_file() {
    let request = request(&gas_bill().pdf());
    let late = ReadRequest { deadline: Deadline(request.deadline.0 - JOB_TIME), ..request };
    assert_eq!(analyser().read(late).await.unwrap_err().kind, FaultKind::Busy);
}

#[tokio::test]
async fn a_parser_sees_no_environment_and_dies_when_its_read_is_cancelled() {
    let folder = tempfile::tempdir().unwrap();
    let script = "echo \"$HOME$CARGO_PKG_NAME\" > seen; echo $$ > pid; exec /bin/sleep 600";
    let (analyser, bill) = (scripted(folder.path(), script, PATIENT), gas_bill().pdf());
    let written = |name| std::fs::read_to_string(folder.path().join(name)).ok();

    let pid = tokio::select! {
        _ = try_read(&analyser, &bill) => panic!("the parser should still be running"),
        pid = until(|| Pid::from_raw(written("pid")?.trim().parse().ok()?)) => pid,
    };

    assert_eq!(written("seen").unwrap(), "\n");
    until(|| test_kill_process(pid).err()).await;
}

#[tokio::test]
async fn one_parser_reads_file_after_file() {
    let folder = tempfile::tempdir().unwrap();
    let real = confinement().program.unwrap();
    let script = format!("echo started >> log; exec '{}' \"$@\"", real.display());
    let analyser = scripted(folder.path(), &script, PATIENT);
    for _ in 0..3 {
        assert_eq!(outcome(&read(&analyser, &gas_bill().pdf()).await), GAS_BILL);
    }
    assert_eq!(std::fs::read_to_string(folder.path().join("log")).unwrap(), "started\n");
}

#[test]
fn a_parser_ends_when_its_parent_is_gone() {
    let mut parser = Command::new(confinement().program.unwrap());
    parser.args(["--docket-parser-child", "100000000"]).stdin(Stdio::null());
    assert!(parser.status().unwrap().success());
}

#[tokio::test]
async fn an_email_is_still_unpacked_after_a_look_into_its_attachments_crashed() {
    let folder = tempfile::tempdir().unwrap();
    let real = confinement().program.unwrap();
    let script = format!("[ -e once ] && exec '{}' \"$@\"; echo > once", real.display());
    let analyser = scripted(folder.path(), &script, PATIENT);
    let email = docket_standins::samples::email(&[("gas.pdf", &gas_bill().pdf())]);
    assert_eq!(analyser.attachments(email.into()).await.unwrap().len(), 1);
}
