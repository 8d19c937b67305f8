//! `--check` against the model, on cases that each lack one barrier or lock. Only some of them need it.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use upcc_generator::{Case, Dialect, Verdict, program};

use crate::support::{self, UPCC};
use crate::{CASES_PER_PROGRAM, conduits, consult_model, launcher, output_of};

const THREADS: u32 = 3;
/// The model also counts strict accesses and atomics that do not commute when they meet, and ignores fences. A short run
/// may hold a few of those.
const MISSES_ALWAYS_ALLOWED: usize = 3;

pub fn compare(first_program: u64, programs: u64) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (source, executable) = (folder.path().join("cases.upc"), folder.path().join("cases"));
    let (mut racy, mut race_free, mut missed) = (0, 0, Vec::new());
    let conduits = conduits();
    for number in first_program..first_program + programs {
        let seeds = number * CASES_PER_PROGRAM..(number + 1) * CASES_PER_PROGRAM;
        let cases: Vec<_> = seeds.map(Case::missing_synchronisation).collect();
        let mut judged = consult_model(&cases, &[THREADS], folder.path())?;
        judged.retain(|case| !matches!(case.digests[0].1, Verdict::Invalid(_)));
        let cases: Vec<_> = judged.iter().map(|judged| judged.case.clone()).collect();
        fs::write(&source, program(&cases, Dialect::Upc))?;
        let conduit = conduits[number as usize % conduits.len()];
        output_of(
            Command::new(UPCC)
                .args(["-w", "-O0", "--check", conduit])
                .arg(&source)
                .arg("-o")
                .arg(&executable),
        )?;

        // A finding ends the run, so the next run skips the cases up to it.
        let mut next = 0;
        while next < judged.len() {
            let mut launcher = launcher(conduit.ends_with("mpi").then_some(2));
            let outcome =
                support::run(launcher.arg(format!("-n{THREADS}")).arg(&executable).arg(next.to_string()));
            let stopped_at = next + outcome.stdout.lines().count();
            for (index, case) in judged.iter().enumerate().take(stopped_at + 1).skip(next) {
                let (seed, is_racy) = (case.case.seed, case.digests[0].1 == Verdict::Race);
                ensure!(is_racy || index < stopped_at, "case {seed} has no race, but:\n{outcome}");
                *if is_racy { &mut racy } else { &mut race_free } += 1;
                if is_racy && !(index == stopped_at && outcome.stderr.contains("upc: data race")) {
                    missed.push(seed);
                }
            }
            next = stopped_at + 1;
        }
    }
    eprintln!("--check passed {race_free} race-free cases, and of {racy} races missed those of {missed:?}");
    ensure!(
        racy > missed.len() && missed.len() <= MISSES_ALWAYS_ALLOWED.max(racy / 20),
        "--check found under 95% of the races"
    );
    Ok(())
}
