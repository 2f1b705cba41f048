//! The `quatkern` command: it cooks, inspects and previews animated models.

mod cook;
mod inspect;
mod output;
mod preview;
mod report;
mod rigs;
mod values;

use clap::{Parser, Subcommand};
use report::{Report, printable};
use std::io::{self, Write};
use std::process::ExitCode;

/// Turns glTF, GLB, VRM, VRMA and BVH files into the rigs and clips that quatkern plays.
#[derive(Parser)]
#[command(
    name = "quatkern",
    version,
    after_help = "The exit code is 0 for success, 1 if any file or clip failed, and 2 for a wrong command line."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print the result as one JSON object
    #[arg(long, global = true, help_heading = "Output")]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Write a rig, and a cooked clip for each animation
    Cook(Box<cook::Arguments>),
    /// Say what a model, a rig or a cooked clip holds
    Inspect(inspect::Arguments),
    /// Draw a clip as an animated GIF
    Preview(preview::Arguments),
}

/// What a command has to say beside its result. An error here fails the command, but lets it go on
/// with its other files and clips.
#[derive(Default)]
struct Messages {
    warnings: Vec<String>,
    errors: Vec<String>,
}

impl Messages {
    fn fail(&mut self, error: &anyhow::Error) {
        self.errors.push(format!("{error:#}"));
    }
}

fn main() -> ExitCode {
    let (arguments, mut messages) = (Arguments::parse(), Messages::default());
    let result = match &arguments.command {
        Command::Cook(own) => cook::run(own, &mut messages),
        Command::Inspect(own) => Ok(inspect::run(own, &mut messages)),
        Command::Preview(own) => preview::run(own, &mut messages),
    };
    let report = result.unwrap_or_else(|error| {
        messages.fail(&error);
        Report::default()
    });
    // A reader such as `head` may have gone. The files are written by now, so that is no failure.
    if let Err(error) = print(report, &messages, arguments.json)
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        messages.errors.push(format!("cannot print the result: {error}"));
    }
    for (kind, texts) in [("warning", &messages.warnings), ("error", &messages.errors)] {
        for text in texts {
            let _ = writeln!(io::stderr(), "{kind}: {}", printable(text));
        }
    }
    if messages.errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn print(report: Report, messages: &Messages, as_json: bool) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    if as_json {
        let report = report.with("warnings", &*messages.warnings).with("errors", &*messages.errors);
        serde_json::to_writer_pretty(&mut out, &report)?;
        writeln!(out)?;
    } else {
        report.write_text(&mut out)?;
    }
    out.flush()
}
