//! The parser alone, for hosts that cannot re-execute themselves, such as a test harness.

use std::process::ExitCode;

fn main() -> ExitCode {
    docket_analyser::run_child_if_asked();
    eprintln!("Docket starts this program itself. To read a file, run `docket read FILE`.");
    ExitCode::FAILURE
}
