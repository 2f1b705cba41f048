//! How an example ends.

use std::error::Error;
use std::io;
use std::process::ExitCode;

/// Reports a failure, unless it is only that a reader such as `head` has gone.
pub fn exit_code(program: &str, result: Result<(), Box<dyn Error>>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    eprintln!("{program}: {error}");
    ExitCode::FAILURE
}
