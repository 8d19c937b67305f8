//! The benchmark command. bench/README.md says how to use it and how to add a suite.

mod chart;
mod measure;
mod program;
mod publish;
mod settings;
mod suite;
mod table;
#[path = "../../src/bin/upcc/tuning/flags.rs"]
mod tuning;

use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;

use measure::Row;
use program::Builder;
use settings::Settings;
use suite::Suite;

const BENCH_FOLDER: &str = env!("CARGO_MANIFEST_DIR");

fn main() -> Result<()> {
    let settings = Settings::parse();
    let upcc = match &settings.upcc {
        Some(path) => path::absolute(path)?,
        None => build_upcc(&settings)?,
    };
    let mut suites = suite::discover(Path::new(BENCH_FOLDER))?;
    suites.retain(|suite| settings.uses_mpi() || !suite.needs_mpi());

    let is_group = |word: &String| suites.iter().any(|suite| suite.group == *word);
    ensure!(!settings.publish || settings.filter.iter().all(is_group), "--publish takes whole folders");

    let (mut measured, mut failures) = (0, 0);
    for group in suites.chunk_by(|a, b| a.group == b.group) {
        let name = &group[0].group;
        if settings.filter.iter().all(is_group)
            && !settings.filter.is_empty()
            && !settings.filter.contains(name)
        {
            continue;
        }
        let (rows, failed) = run_group(group, &settings, &upcc);
        if !rows.is_empty() {
            println!("## {name}\n\n{}\n{}", table::kernels(&rows), table::summary(&rows));
        }
        if settings.publish && failed == 0 {
            publish::group(name, &rows, &settings)?;
            if settings.variants && name == publish::VARIED_GROUP {
                publish_variants(group, &settings, &upcc)?;
            }
        }
        measured += rows.len();
        failures += failed;
    }
    ensure!(failures == 0, "{failures} of the suites failed");
    ensure!(measured > 0, "no kernel matches the filter; the suites that need MPI run only with --mpi");
    Ok(())
}

/// The rows of the suites that worked, and the number of those that did not.
fn run_group(group: &[Suite], settings: &Settings, upcc: &Path) -> (Vec<Row>, usize) {
    let (mut rows, mut failures) = (Vec::new(), 0);
    for suite in group {
        match run_suite(suite, settings, upcc) {
            Ok(more) => rows.extend(more),
            Err(error) => {
                eprintln!("error: {}/{}: {error:#}", suite.group, suite.name);
                failures += 1;
            }
        }
    }
    (rows, failures)
}

fn publish_variants(group: &[Suite], base: &Settings, upcc: &Path) -> Result<()> {
    let mut results = Vec::new();
    for (name, settings) in publish::variants(base) {
        let (rows, failures) = run_group(group, &settings, upcc);
        ensure!(failures == 0, "{failures} of the suites failed with {name}");
        results.push((name, rows));
    }
    publish::variant_table(&results)
}

fn run_suite(suite: &Suite, settings: &Settings, upcc: &Path) -> Result<Vec<Row>> {
    let Some(words) = suite.select(&settings.filter)? else { return Ok(Vec::new()) };
    eprintln!("running {}/{}", suite.group, suite.name);
    let folder = tempfile::tempdir()?;
    measure::measure(&Builder { settings, suite, upcc, folder: folder.path() }, &words)
}

/// Builds this workspace's compiler as it would be installed, since its own speed is measured too.
fn build_upcc(settings: &Settings) -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(BENCH_FOLDER).args(["build", "--release", "--package", "upcc"]);
    if settings.uses_mpi() {
        cargo.args(["--features", "mpi"]);
    }
    ensure!(cargo.status()?.success(), "cannot build upcc");
    let this_program = std::env::current_exe()?;
    let target = this_program.ancestors().nth(2).context("not run from a cargo target directory")?;
    Ok(target.join("release/upcc"))
}
