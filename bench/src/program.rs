//! Builds one side of a comparison and runs it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use crate::settings::{Conduit, Settings};
use crate::suite::{Placement, Suite, TwinKind};
use crate::tuning::{ALIGN_LOOPS, NO_TRAPS, UNROLL_SMALL_LOOPS};

/// Runs an MPI job in a network of its own.
const ISOLATED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/support/isolated");

const NODE_PER_RANK: [(&str, &str); 4] = [
    ("UPC_NODE_SIZE", "1"),
    ("OMPI_MCA_pml", "ob1"),
    ("OMPI_MCA_btl", "tcp,self"),
    ("OMPI_MCA_osc", "sm,pt2pt"),
];

/// One line of a program's output.
#[derive(Debug, PartialEq)]
pub struct Sample {
    pub kernel: String,
    pub seconds: f64,
    pub checksum: f64,
}

impl Sample {
    fn parse(line: &str) -> Result<Self> {
        let [kernel, seconds, checksum] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            bail!("expected `name seconds checksum`");
        };
        Ok(Self { kernel: kernel.to_owned(), seconds: seconds.parse()?, checksum: checksum.parse()? })
    }
}

pub struct Program {
    pub compile_seconds: f64,
    /// The whole command line that starts it.
    launch: Vec<OsString>,
    env: BTreeMap<String, String>,
    folder: PathBuf,
}

impl Program {
    /// Runs the kernels whose names contain one of `words`, with 1/`divisor` of their repetitions.
    pub fn run(&self, words: &[String], divisor: u32) -> Result<Vec<Sample>> {
        let mut command = Command::new(&self.launch[0]);
        command.args(&self.launch[1..]).envs(&self.env).current_dir(&self.folder);
        command.env("BENCH_FILTER", words.join(",")).env("BENCH_DIVISOR", divisor.to_string());
        let mut samples = output_of(&mut command)?
            .lines()
            .map(|line| Sample::parse(line).with_context(|| format!("in the output line `{line}`")))
            .collect::<Result<Vec<_>>>()?;
        samples.retain(|sample| words.is_empty() || words.iter().any(|word| sample.kernel.contains(word)));
        Ok(samples)
    }
}

/// Builds the programs of one suite.
pub struct Builder<'a> {
    pub settings: &'a Settings,
    pub suite: &'a Suite,
    pub upcc: &'a Path,
    /// Receives the executables, and is where they run.
    pub folder: &'a Path,
}

enum Launcher {
    Upcrun(Conduit),
    Mpirun,
    /// `./program -n N`.
    Argument,
    /// The thread count is compiled in.
    Direct,
}

impl Builder<'_> {
    pub fn upc(&self) -> Result<Program> {
        let manifest = &self.suite.manifest;
        let mut program = self.with_upcc("upc", &self.suite.source(), &manifest.flags)?;
        program.env.extend(manifest.env.clone());
        Ok(program)
    }

    pub fn twin(&self) -> Result<Program> {
        let (twin, source) = (&self.suite.manifest.twin, self.suite.twin_source());
        let with_c = |compiler: &str, flags: &[&str], launcher| {
            let mut command = Command::new(compiler);
            if !output_of(Command::new(compiler).arg("--version"))?.contains("clang") {
                command.args(UNROLL_SMALL_LOOPS).args([ALIGN_LOOPS, NO_TRAPS]);
            }
            command.arg("-O3").arg(format!("-DTHREADS={}", self.threads())).args(flags);
            command.args(&self.settings.flags).arg(&source).args(&twin.flags);
            self.build("twin", command, launcher)
        };
        let mut program = match twin.kind {
            TwinKind::Openmp => with_c("cc", &["-fopenmp", "-x", "c"], Launcher::Direct),
            TwinKind::C => with_c("cc", &["-x", "c"], Launcher::Direct),
            TwinKind::Mpi => with_c("mpicc", &["-x", "c"], Launcher::Mpirun),
            TwinKind::Upc => self.with_upcc("twin", &source, &twin.flags),
        }?;
        program.env.extend(twin.env.clone());
        Ok(program)
    }

    pub fn peer(&self, compiler: &Path) -> Result<Program> {
        let mut command = Command::new(compiler);
        command.arg("-O3");
        if self.settings.static_threads {
            command.arg(format!("-fupc-threads-{}", self.threads()));
        }
        command.args(&self.settings.flags).arg(self.suite.source()).args(&self.suite.manifest.flags);
        self.build("peer", command, Launcher::Argument)
    }

    fn threads(&self) -> u32 {
        let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32);
        self.suite.manifest.threads_per_core.map_or(self.settings.threads, |each| each * cores)
    }

    fn with_upcc(&self, name: &str, source: &Path, flags: &[String]) -> Result<Program> {
        let conduit = if self.suite.manifest.mpi.is_some() { Conduit::Mpi } else { self.settings.conduit };
        let mut command = Command::new(self.upcc);
        command.arg("-O").arg(match conduit {
            Conduit::Smp => "-network=smp",
            Conduit::Pthreads => "-pthreads",
            Conduit::Mpi => "-network=mpi",
        });
        if self.settings.static_threads {
            command.arg(format!("-T={}", self.threads()));
        }
        command.args(&self.settings.flags).arg(source).args(flags);
        self.build(name, command, Launcher::Upcrun(conduit))
    }

    fn build(&self, name: &str, mut compile: Command, launcher: Launcher) -> Result<Program> {
        let executable = self.folder.join(name);
        let started = Instant::now();
        output_of(compile.arg("-lm").arg("-o").arg(&executable))?;
        let compile_seconds = started.elapsed().as_secs_f64();

        let mut launch: Vec<OsString> = vec!["timeout".into(), self.settings.timeout.to_string().into()];
        let mut env = Vec::new();
        if matches!(launcher, Launcher::Mpirun | Launcher::Upcrun(Conduit::Mpi)) {
            launch.push(ISOLATED.into());
        }
        if self.suite.manifest.mpi == Some(Placement::NodePerRank) {
            env.extend(NODE_PER_RANK);
        }
        let (executable, count) = (executable.into_os_string(), self.threads().to_string().into());
        launch.extend(match launcher {
            Launcher::Upcrun(_) => {
                vec![self.upcc.with_file_name("upcrun").into(), "-n".into(), count, executable]
            }
            Launcher::Mpirun => vec!["mpirun".into(), "-n".into(), count, executable],
            Launcher::Argument => vec![executable, "-n".into(), count],
            Launcher::Direct => vec![executable],
        });
        let env = env.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        Ok(Program { compile_seconds, launch, env, folder: self.folder.to_owned() })
    }
}

pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed ({}):\n{complaint}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_is_a_name_and_two_numbers() {
        let sample = Sample::parse("triad 0.25 1e+09").unwrap();
        assert_eq!(sample, Sample { kernel: "triad".to_owned(), seconds: 0.25, checksum: 1e9 });
        assert!(Sample::parse("triad 0.25").is_err());
        assert!(Sample::parse("triad soon 1").is_err());
    }
}
