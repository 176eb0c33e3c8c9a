//! The command line: one file a subcommand, with arguments in and one library call.

pub mod binding;
mod build_dataset;
mod check;
mod completions;
mod ensemble;
mod eval;
mod options;
mod paraphrase;
mod paths;
mod process;
mod reading;
mod score;
mod serve;
mod terminal;
mod train;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

use crate::system::escape;
use crate::system::progress::{note, report_to};

/// Finds news articles whose headline does not match the body
#[derive(Parser)]
#[command(
    name = "incong",
    version,
    after_help = "Examples:
  incong score articles.jsonl --top 20
  incong build-dataset news.jsonl && incong train --model graph && incong eval runs/graph"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    threads: options::ThreadCount,
}

#[derive(Subcommand)]
enum Command {
    BuildDataset(build_dataset::Arguments),
    Train(train::Arguments),
    Ensemble(ensemble::Arguments),
    Eval(eval::Arguments),
    Score(score::Arguments),
    Check(check::Arguments),
    Serve(serve::Arguments),
    Paraphrase(paraphrase::Arguments),
    Completions(completions::Arguments),
}

/// Runs the `incong` program on this process's arguments.
pub fn main() -> ExitCode {
    main_with(std::env::args_os().collect()).into()
}

/// Runs it on these arguments, of which the first is its name, and gives its exit code. A process can do so only once.
pub fn main_with(arguments: Vec<std::ffi::OsString>) -> u8 {
    report_to(terminal::Terminal::default());
    let is_closed_pipe = |cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe;
    match run(Arguments::try_parse_from(arguments).unwrap_or_else(|error| terminal::exit_with(&error))) {
        // Whoever reads the results has seen enough, as `head` has.
        Err(error) if !error.downcast_ref().is_some_and(is_closed_pipe) => {
            note(format!("error: {error:#}"));
            1
        }
        _ => 0,
    }
}

fn run(arguments: Arguments) -> Result<()> {
    process::silence_handled_panics();
    process::start_threads(arguments.threads.count)?;
    let remedy = match arguments.command {
        Command::Train(_) => {
            "lower train.batch or train.body_tokens with --set, or vectors.batch while vectors are learned"
        }
        Command::Eval(_) | Command::Score(_) | Command::Check(_) | Command::Serve(_) => "lower --batch-kb",
        _ => "give --device cpu",
    };
    let outcome = process::unless_gpu_is_full(|| match arguments.command {
        Command::BuildDataset(command) => command.run(),
        Command::Train(command) => command.run(),
        Command::Ensemble(command) => command.run(),
        Command::Eval(command) => command.run(),
        Command::Score(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Serve(command) => command.run(),
        Command::Paraphrase(command) => command.run(),
        Command::Completions(command) => command.run(),
    });
    outcome.with_context(|| format!("the GPU is out of memory: {remedy}"))?
}

fn print(result: &str) -> Result<()> {
    writeln!(io::stdout(), "{}", escape::lines(result)).context("cannot write standard output")
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    /// Clap makes these checks only with debug assertions, and only of the subcommand that is run.
    #[test]
    fn no_two_options_of_a_subcommand_share_a_name() {
        fn check(command: &clap::Command) {
            let mut names = Vec::from_iter(command.get_arguments().filter_map(clap::Arg::get_long));
            names.sort_unstable();
            assert!(names.windows(2).all(|two| two[0] != two[1]), "{}: {names:?}", command.get_name());
            command.get_subcommands().for_each(check);
        }
        check(&super::Arguments::command());
    }
}
