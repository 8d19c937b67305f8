//! Links objects with the runtime into a program, or without it into a shared library.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, bail};
use upcc::record::{Conduit, Record};

use crate::request::{Language, Request};
use crate::{Build, backend, embedded, output, tools};

/// Under `-pthreads`, a UPC file reaches a variable that it does not define through a function of
/// this prefix, because it cannot know whether the variable is thread-local.
const ACCESSOR_PREFIX: &str = "__upc_extern_";

/// Returns the file that was made.
pub fn link(build: &Build, inputs: &[PathBuf]) -> Result<PathBuf> {
    let request = &build.request;
    let folder = build.scratch.folder()?;
    let record = common_record(request, inputs)?;
    let destination = request.output.clone().or((!request.run).then(|| "a.out".into()));
    let name = destination.as_ref().and_then(|path| path.file_name()).map(PathBuf::from);
    let name = name.or(request.sources().next().map(|source| source.derived_name("")));
    let linked = build.scratch.folder()?.join(name.unwrap_or("a.out".into()));

    let mut own_inputs = Vec::new();
    let is_partial = request.has_flag("-r");
    if request.has_flag("-shared") {
        own_inputs.push(compile_glue(build, &folder.join("library.c"), include_str!("library.c"))?);
    } else if !is_partial {
        own_inputs.extend(runtime_inputs(request, &record, &folder)?);
    }

    // Only their start and stop symbols refer to the runtime's tables, and lld would discard them.
    // gold keeps them, and does not know the option.
    let collects = inputs.iter().any(|word| word.to_string_lossy().contains("-gc-sections"));
    if collects && !request.has_flag("-fuse-ld=gold") {
        own_inputs.push("-Wl,-z,nostart-stop-gc".into());
    }

    let watched = tools::wrapped_symbols(&record)?;
    let attempt = |accessors: Option<&PathBuf>| -> Result<Output> {
        let mut command = linker(build)?;
        command.args(&request.common_flags).args(accessors).args(inputs).args(&own_inputs);
        if !is_partial {
            let wraps: String = embedded::wrapped_symbols()
                .chain(watched.iter().copied())
                .map(|name| format!(",--wrap={name}"))
                .collect();
            command.arg(format!("-Wl{wraps}"));
        }
        build.capture(command.arg("-o").arg(&linked))
    };
    let mut outcome = attempt(None)?;
    // An accessor that no UPC file supplies is for a variable of plain C. Linkers cut long lists of
    // undefined names short, so one round may not show them all.
    let mut variables = BTreeSet::new();
    while !outcome.status.success() && add_missing_accessors(&mut variables, &outcome.stderr) {
        let accessors = compile_glue(build, &folder.join("externs.c"), &accessors_source(&variables))?;
        outcome = attempt(Some(&accessors))?;
    }
    output::print(&build.accept(outcome)?)?;

    match destination {
        Some(destination) => output::publish(&linked, &destination).map(|()| destination),
        None => Ok(linked),
    }
}

fn linker(build: &Build) -> Result<Command> {
    match &build.request.link_with {
        Some(text) => Ok(backend::command_of(&backend::command_words(text)?)),
        None => Ok(build.backend.command()),
    }
}

/// How the UPC inputs were compiled. They must agree with each other and with the command line,
/// which therefore need not repeat their options.
fn common_record(request: &Request, inputs: &[PathBuf]) -> Result<Record> {
    let files = inputs.iter().filter_map(|path| Some((path, Record::of_file(path)?)));
    let name = |path: &Path| format!("`{}`", path.file_name().unwrap_or_default().display());
    let records: Vec<(String, Record)> = files.map(|(path, record)| (name(path), record)).collect();

    let conduit = agreed(request.conduit, &records, |record| Some(record.conduit), |c| c.flag().to_owned())?;
    let threads =
        agreed(request.static_threads, &records, |record| record.static_threads, |n| format!("-T {n}"))?;
    let kind = |wide| format!("--pointers={}", if wide { "wide" } else { "packed" });
    let wide =
        agreed(request.wide_pointers.then_some(true), &records, |record| Some(record.wide_pointers), kind)?;

    let tool = agreed(request.tool, &records, |record| record.tool, |tool| tool.flag().to_owned())?;

    let conduit = conduit.unwrap_or_default();
    let mpicc = if conduit == Conduit::Mpi { Some(embedded::mpi()?.mpicc.into()) } else { None };
    Ok(Record { conduit, static_threads: threads, wide_pointers: wide == Some(true), tool, mpicc })
}

/// The one value of a setting among those that state it.
fn agreed<T: Copy + PartialEq>(
    requested: Option<T>,
    records: &[(String, Record)],
    setting: impl Fn(&Record) -> Option<T>,
    flag: impl Fn(T) -> String,
) -> Result<Option<T>> {
    let stated = records.iter().filter_map(|(file, record)| Some((file.as_str(), setting(record)?)));
    let mut stated = stated.chain(requested.map(|value| ("this command", value)));
    let Some((first, value)) = stated.next() else { return Ok(None) };
    if let Some((second, other)) = stated.find(|&(_, other)| other != value) {
        bail!(
            "{first} was compiled for {}, but {second} is for {}; compile and link every UPC file alike",
            flag(value),
            flag(other)
        );
    }
    Ok(Some(value))
}

/// The program's link options, the runtime, and the libraries that it needs.
fn runtime_inputs(request: &Request, record: &Record, folder: &Path) -> Result<Vec<PathBuf>> {
    let mpi = if record.conduit == Conduit::Mpi { Some(embedded::mpi()?) } else { None };
    let runtime = folder.join("libupcr.a");
    fs::write(&runtime, tools::runtime(record)?).context("cannot unpack the runtime")?;
    let options = folder.join("link-options.s");
    fs::write(&options, link_options(request, record) + &tools::link_options(record))?;

    let mut inputs = vec![options];
    if request.sources().any(|source| source.language == Language::Other("c++".to_owned())) {
        inputs.push("-lstdc++".into());
    }
    inputs.push(runtime);
    let libraries = mpi.map_or(&[][..], |mpi| mpi.link_flags).iter().chain(&["-lm", "-lpthread", "-ldl"]);
    inputs.extend(libraries.map(PathBuf::from));
    Ok(inputs)
}

/// Defines `upcr_link_options`. It is assembler because that is quicker to build than C, and means
/// the same to a C++ linker.
fn link_options(request: &Request, record: &Record) -> String {
    let default_threads =
        request.default_threads.filter(|_| record.conduit == Conduit::Pthreads).unwrap_or(0);
    let (uses_mpi, extern_main) = (u8::from(request.uses_mpi), u8::from(request.extern_main));
    format!(
        "{}\n\
         .section .note.GNU-stack, \"\", %progbits\n\
         .section .rodata\n\
         .balign 4\n\
         .globl upcr_link_options\n\
         upcr_link_options: .int {default_threads}, {uses_mpi}, {extern_main}\n",
        record.assembly()
    )
}

fn compile_glue(build: &Build, path: &Path, text: &str) -> Result<PathBuf> {
    fs::write(path, text)?;
    let object = path.with_extension("o");
    let mut command = build.backend.command();
    command.args(["-O2", "-fPIC", "-fno-builtin", "-w", "-c", "-x", "c"]).arg(path).arg("-o").arg(&object);
    build.accept(build.capture(&mut command)?)?;
    Ok(object)
}

/// Adds the variables whose accessors the linker's messages name. Returns whether any is new.
fn add_missing_accessors(variables: &mut BTreeSet<String>, messages: &[u8]) -> bool {
    let known = variables.len();
    let messages = String::from_utf8_lossy(messages);
    let names = messages.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
    variables.extend(names.filter_map(|name| name.strip_prefix(ACCESSOR_PREFIX)).map(str::to_owned));
    variables.len() > known
}

fn accessors_source(variables: &BTreeSet<String>) -> String {
    variables.iter().fold(String::new(), |mut text, name| {
        _ = writeln!(text, "#undef {name}\nextern char {name}[];");
        _ = writeln!(text, "__attribute__((weak)) void *{ACCESSOR_PREFIX}{name}(void) {{ return {name}; }}");
        text
    })
}
