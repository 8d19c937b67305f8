//! Builds the runtime with a nested cargo, and lists it, the headers and the CMake modules for `upcc` to embed.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    for input in ["cmake", "include", "upcr", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    println!("cargo::rustc-env=UPCC_TARGET={}", env::var("TARGET")?);

    let mut code = format!("pub static HEADERS: Files = &[\n{}];\n", files("include")?);
    writeln!(code, "pub static CMAKE_MODULES: Files = &[\n{}];", files("cmake")?)?;
    writeln!(code, "pub static SMP_RUNTIME: &[u8] = include_bytes!({:?});", build_runtime("smp", "")?)?;
    writeln!(
        code,
        "pub static SMP_TOOLS_RUNTIME: &[u8] = include_bytes!({:?});",
        build_runtime("smp", "tools")?
    )?;
    writeln!(code, "pub static MPI: Option<Mpi> = {};", mpi()?)?;
    Ok(fs::write(out_dir()?.join("embedded.rs"), code)?)
}

fn out_dir() -> Result<PathBuf> {
    Ok(env::var("OUT_DIR")?.into())
}

fn files(folder: &str) -> Result<String> {
    let root = fs::canonicalize(folder)?;
    let mut rows = String::new();
    for entry in walkdir::WalkDir::new(&root).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            writeln!(rows, "    ({:?}, include_bytes!({path:?})),", path.strip_prefix(&root)?)?;
        }
    }
    Ok(rows)
}

/// Builds `libupcr.a` in a target directory called `name`, and returns a copy that is quick to link.
fn build_runtime(name: &str, features: &str) -> Result<PathBuf> {
    let out_dir = out_dir()?;
    // OUT_DIR is <profile>/build/<package>/out, and differs between check, clippy and build. They
    // share one runtime by building it under <profile>.
    let target_dir = out_dir.ancestors().nth(3).unwrap_or(&out_dir).join("upcr").join(name);
    let profile = if env::var("PROFILE")? == "release" { "runtime" } else { "runtime-dev" };
    let target = env::var("TARGET")?;

    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["rustc", "--locked", "--package", "upcr", "--lib", "--crate-type", "staticlib"]);
    cargo.args(["--profile", profile, "--target", &target, "--features", features]);
    cargo.env("CARGO_TARGET_DIR", &target_dir).env("CARGO_BUILD_BUILD_DIR", &target_dir);
    for outer_setting in ["RUSTC_WORKSPACE_WRAPPER", "RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS"] {
        cargo.env_remove(outer_setting);
    }
    run(cargo.stdout(io::stderr()))?;

    let built = target_dir.join(target).join(profile).join("libupcr.a");
    let compacted = out_dir.join(format!("libupcr-{name}-{features}.a"));
    compact(&built, &compacted)?;
    Ok(compacted)
}

/// Joins the Rust in an archive into one object of a few sections. As rustc leaves it, with a section
/// for each function and with debug information, it would take most of the time of every link.
///
/// The members from `upcr/c/` stay apart, since `--wrap` must see their calls into the rest.
fn compact(archive: &Path, compacted: &Path) -> Result<()> {
    let folder = tempfile::tempdir_in(out_dir()?)?;
    let tool = |name| {
        let mut command = Command::new(name);
        command.current_dir(&folder);
        command
    };
    run(tool("ar").arg("x").arg(archive))?;
    let mut members = fs::read_dir(&folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    members.sort();
    // `cc` calls the object of `name.c` `hash-name.o`.
    let (own_c, rust): (Vec<_>, Vec<_>) = members.into_iter().partition(|member| {
        let stem = member.file_stem().unwrap_or_default().to_string_lossy();
        stem.split_once('-').is_some_and(|(_, name)| Path::new(&format!("upcr/c/{name}.c")).exists())
    });
    run(tool("ld.bfd").args(["-r", "--strip-debug", "--force-group-allocation", "-o", "all.o"]).args(rust))?;
    // Only the C ABI stays visible, so a program's calls cannot find Rust's copies of `sqrt` and the like.
    let rust_names = ["-L_ZN*", "-L_R*", "-Lrust_*", "-L__rust*"];
    let flags = ["--remove-section=.llvm*", "--localize-hidden", "--wildcard"];
    run(tool("objcopy").args(flags).args(rust_names).arg("all.o"))?;
    let flags = ["-r", "--gc-sections", "--gc-keep-exported", "all.o", "-o", "upcr.o", "-T"];
    run(tool("ld.bfd").args(flags).arg(fs::canonicalize("upcr/joined-sections.ld")?))?;
    run(tool("objcopy").args(["--strip-unneeded", "--wildcard", "-K_ZN*", "-K_R*", "upcr.o"]))?;
    run(tool("ar").args(["crsD", "new.a", "upcr.o"]).args(own_c))?;
    Ok(fs::rename(folder.path().join("new.a"), compacted)?)
}

fn run(command: &mut Command) -> Result<()> {
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("{command:?} failed: {status}").into()),
        Err(error) => Err(format!("cannot run {command:?}: {error}").into()),
    }
}

#[cfg(not(feature = "mpi"))]
fn mpi() -> Result<String> {
    Ok("None".to_owned())
}

/// Builds the MPI runtime, and describes the MPI that it was built for.
#[cfg(feature = "mpi")]
fn mpi() -> Result<String> {
    for setting in ["MPICC", "MPI_PKG_CONFIG", "CRAY_MPICH_DIR"] {
        println!("cargo::rerun-if-env-changed={setting}");
    }
    // The `mpi` crate finds its library with this same probe.
    let library = build_probe_mpi::probe().map_err(|errors| {
        format!("no MPI found: put `mpicc` in PATH, or name it in MPICC (tried: {errors:?})")
    })?;
    let mpicc = specific_wrapper(library.mpicc.as_deref().unwrap_or("mpicc"));

    let includes = library.include_paths.iter().map(|path| format!("-isystem{}", path.display()));
    let include_flags: Vec<String> = includes.collect();
    let mut link_flags = Vec::new();
    for path in library.lib_paths.iter().map(|path| path.display()) {
        link_flags.push(format!("-L{path}"));
        // An MPI outside the system's directories must be found again on every node.
        if !path.to_string().starts_with("/usr/lib") {
            link_flags.push(format!("-Wl,-rpath,{path}"));
        }
    }
    link_flags.extend(library.libs.iter().map(|name| format!("-l{name}")));

    // That crate does not rebuild when the MPI changes, so each MPI gets its own target directory.
    let identity = link_flags.concat().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let name = format!("mpi{}", &identity[..identity.len().min(200)]);
    let (runtime, tools_runtime) = (build_runtime(&name, "mpi")?, build_runtime(&name, "mpi,tools")?);
    Ok(format!(
        "Some(Mpi {{ runtime: include_bytes!({runtime:?}), tools_runtime: include_bytes!({tools_runtime:?}), \
         mpicc: {mpicc:?}, \
         include_flags: &{include_flags:?}, link_flags: &{link_flags:?} }})"
    ))
}

/// Follows links such as Debian's `mpicc` to `mpicc.openmpi`, whose meaning cannot change later.
#[cfg(feature = "mpi")]
fn specific_wrapper(name: &str) -> PathBuf {
    let first = which::which(name).unwrap_or_else(|_| name.into());
    let follow = |path: &PathBuf| Some(path.parent()?.join(fs::read_link(path).ok()?));
    let is_wrapper =
        |path: &PathBuf| path.file_name().is_some_and(|n| n.as_encoded_bytes().starts_with(b"mpicc"));
    std::iter::successors(Some(first.clone()), follow).filter(is_wrapper).last().unwrap_or(first)
}
