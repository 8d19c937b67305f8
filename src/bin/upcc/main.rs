//! `upcc`: reads the command line, then preprocesses, translates, compiles, links and perhaps runs.

mod backend;
mod command_line;
mod compile;
mod dependencies;
mod embedded;
mod layout;
mod link;
mod output;
mod request;
mod run;
mod scratch;
mod tools;
mod tuning;

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use upcc::words::Words;

use backend::Backend;
use request::{Input, Query, Request, Stage};
use scratch::Scratch;

/// What every step of a build needs.
pub struct Build {
    pub request: Request,
    pub backend: Backend,
    pub scratch: Scratch,
}

/// A failure whose messages are already on the screen.
#[derive(Debug)]
pub struct Reported;

impl std::fmt::Display for Reported {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("compilation failed")
    }
}

impl std::error::Error for Reported {}

fn main() -> ExitCode {
    drive().unwrap_or_else(|error| {
        report(&error);
        ExitCode::FAILURE
    })
}

fn report(error: &anyhow::Error) {
    if !error.is::<Reported>() {
        eprintln!("upcc: error: {error:#}");
    }
}

fn drive() -> Result<ExitCode> {
    let request = command_line::parse(Words::of_process("UPCC_FLAGS")?)?;
    if let Some(query) = request.query {
        answer(query, &request)?;
        return Ok(ExitCode::SUCCESS);
    }
    request.notes.iter().for_each(|note| eprintln!("upcc: note: {note}"));
    output::check_names(&request)?;

    let backend = Backend::find(&request)?;
    let build = Build { request, backend, scratch: Scratch::new()? };
    let link_line = compile_sources(&build)?;
    if build.request.stage != Stage::Link {
        return Ok(ExitCode::SUCCESS);
    }
    let program = link::link(&build, &link_line)?;
    if build.request.run { run::run(&build.request, program) } else { Ok(ExitCode::SUCCESS) }
}

/// Compiles every source, even after one fails. Returns the inputs with objects in the sources' places.
fn compile_sources(build: &Build) -> Result<Vec<PathBuf>> {
    let mut link_line = Vec::new();
    let mut failed = false;
    for input in &build.request.inputs {
        match input {
            Input::ForLinker(word) => link_line.push(word.into()),
            // A Makefile's `$^` names headers too. Their definitions are in the files that include them.
            Input::Source(source) if source.is_header() && build.request.stage == Stage::Link => {}
            Input::Source(source) => match compile::compile(build, source) {
                Ok(object) => link_line.push(object),
                Err(error) => {
                    report(&error);
                    failed = true;
                }
            },
        }
    }
    if failed {
        bail!(Reported);
    }
    Ok(link_line)
}

fn answer(query: Query, request: &Request) -> Result<()> {
    let text = match query {
        Query::Help => include_str!("help.txt").trim_end().to_owned(),
        Query::Version => {
            let mpi = embedded::MPI.as_ref().map_or(String::new(), |mpi| format!(", mpi ({})", mpi.mpicc));
            format!("upcc {} (UPC 1.3)\nconduits: smp, pthreads{mpi}", env!("CARGO_PKG_VERSION"))
        }
        Query::IncludeDir => embedded::lasting_copy(embedded::HEADERS)?.display().to_string(),
        Query::CmakeDir => embedded::lasting_copy(embedded::CMAKE_MODULES)?.display().to_string(),
        Query::GdbScript => embedded::gdb_script()?.display().to_string(),
        Query::Mpicc => embedded::mpi()?.mpicc.to_owned(),
        Query::ForBackend => {
            let mut command = Backend::find(request)?.command();
            return Err(command.args(&request.common_flags).exec()).context("cannot run the C compiler");
        }
    };
    output::print(format!("{text}\n").as_bytes())
}
