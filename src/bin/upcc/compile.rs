//! Takes one source file as far as the request asks: preprocess, translate, compile.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, bail};
use upcc::record::Conduit;
use upcc_translator::Severity;

use crate::request::{Language, Source, Stage};
use crate::{Build, Reported, dependencies, embedded, output, tuning};

/// The libraries that we supply (UPC 1.3 §7), and the macros by which programs ask for Berkeley's.
const FEATURE_MACROS: &[&str] = &[
    "__UPC_ATOMIC__=1",
    "__UPC_CASTABLE__=1",
    "__UPC_COLLECTIVE__=1",
    "__UPC_IO__=1",
    "__UPC_NB__=1",
    "__UPC_TICK__=1",
    "__BERKELEY_UPC__=2",
    "__BERKELEY_UPC_MINOR__=28",
    "__BERKELEY_UPC_PATCHLEVEL__=0",
    "__BERKELEY_UPC_RUNTIME__=1",
    concat!("__UPCC__=\"", env!("CARGO_PKG_VERSION"), "\""),
];

/// Old C, which real programs are written in and newer compilers refuse by default.
const OLD_C: &[&str] = &[
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=int-conversion",
    "-Wno-error=return-type",
];

/// Warnings that a macro or a comment silences. Preprocessed text has neither, so they would fire
/// on clean code.
const WOKEN_IN_GCC: &[&str] = &["-Wno-implicit-fallthrough", "-Wno-tautological-compare"];
const WOKEN_IN_CLANG: &[&str] = &[
    "-Wno-constant-logical-operand",
    "-Wno-parentheses-equality",
    "-Wno-self-assign",
    "-Wno-string-compare",
    "-Wno-tautological-compare",
    "-Wno-unused-value",
];

/// With these the C compiler writes further files, named after its output, or prints a report.
const NAMED_AFTER_OUTPUT: &[&str] =
    &["--coverage", "-ftest-coverage", "-fprofile-", "-fstack-usage", "-gsplit-dwarf", "-fdump-"];
const REPORTS: &[&str] = &["-fopt-info", "-ftime-report", "-Rpass", "-fsave-optimization-record"];

struct Unit<'a> {
    build: &'a Build,
    source: &'a Source,
    folder: PathBuf,
}

/// Returns the object file, if the build goes on to link.
pub fn compile(build: &Build, source: &Source) -> Result<PathBuf> {
    let unit = Unit { build, source, folder: build.scratch.folder()? };
    let request = &build.request;
    let destination = |suffix| request.output.clone().unwrap_or_else(|| source.derived_name(suffix));
    let temporary = unit.folder.join(source.derived_name(".o"));
    let has_side_files = NAMED_AFTER_OUTPUT.iter().any(|flag| request.has_flag_starting(flag));
    match request.stage {
        Stage::Dependencies => _ = unit.preprocess()?,
        Stage::Preprocess => {
            output::write(request.output.as_deref().unwrap_or(Path::new("-")), &unit.preprocess()?)?
        }
        Stage::Layout if !source.needs_translating() => {}
        Stage::Layout => {
            let preprocessed = unit.preprocess()?;
            unit.translate(&preprocessed)?;
            crate::layout::show(request, source, &preprocessed)?;
        }
        Stage::Translate if !source.needs_translating() => {
            bail!("`{}` is not UPC, so there is nothing to translate", source.path.display())
        }
        Stage::Translate => output::write(&destination(".trans.c"), &unit.translate(&unit.preprocess()?)?)?,
        Stage::Link if has_side_files => {
            // gcc's name for the object of `a.c` in the program `p` is `p-a.o`.
            let mut object = request.output.clone().unwrap_or("a".into()).into_os_string();
            object.extend(["-".as_ref(), source.derived_name(".o").as_os_str()]);
            unit.compile_to(object.as_ref())?;
            fs::copy(&object, &temporary).and_then(|_| fs::remove_file(&object))?;
        }
        Stage::CheckSyntax | Stage::Link => unit.compile_to(&temporary)?,
        Stage::Assembly if matches!(&source.language, Language::Other(name) if name.starts_with("assembler")) =>
        {
            bail!("`{}` is assembler already", source.path.display())
        }
        Stage::Assembly | Stage::Object => {
            let destination = destination(if request.stage == Stage::Object { ".o" } else { ".s" });
            if has_side_files {
                unit.compile_to(&destination)?;
            } else {
                unit.compile_to(&temporary)?;
                output::publish(&temporary, &destination)?;
            }
        }
    }
    dependencies::publish_rules(build, source, &unit.draft_rules())?;
    Ok(temporary)
}

impl Unit<'_> {
    fn draft_rules(&self) -> PathBuf {
        self.folder.join("rules")
    }

    /// The C compiler, set up to read the source and its headers.
    fn source_command(&self, language: &str) -> Result<Command> {
        let Build { request, backend, scratch } = self.build;
        let mut command = backend.command();
        if self.source.language == Language::Upc {
            command.args(self.predefined_macros().iter().map(|definition| format!("-D{definition}")));
            command.arg("-include").arg(scratch.include_dir().join("upcr.h"));
        }
        command.arg("-isystem").arg(scratch.include_dir());
        command.args(&request.common_flags).args(&request.preprocessor_flags);
        if request.conduit == Some(Conduit::Mpi) {
            command.args(embedded::mpi()?.include_flags);
        }
        dependencies::request_rules(&mut command, request, self.source, &self.draft_rules());
        command.args(["-x", language]).arg(&self.source.path);
        Ok(command)
    }

    fn predefined_macros(&self) -> Vec<String> {
        let request = &self.build.request;
        let conduit: &[&str] = match request.conduit.unwrap_or_default() {
            Conduit::Smp => &["__BERKELEY_UPC_SMP_CONDUIT__=1"],
            Conduit::Pthreads => &["__BERKELEY_UPC_SMP_CONDUIT__=1", "__BERKELEY_UPC_PTHREADS__=1"],
            Conduit::Mpi => &["__BERKELEY_UPC_MPI_CONDUIT__=1"],
        };
        let mut macros = request.translator_options().predefined_macros();
        macros.extend(FEATURE_MACROS.iter().chain(conduit).map(|&definition| definition.to_owned()));
        macros
    }

    fn preprocess(&self) -> Result<Vec<u8>> {
        let language = match &self.source.language {
            Language::Upc => "c",
            Language::Other(name) => name,
            Language::PreprocessedUpc | Language::Translated => {
                let path = if self.source.path == Path::new("-") {
                    Path::new("/dev/stdin")
                } else {
                    &self.source.path
                };
                return fs::read(path).with_context(|| format!("cannot read `{}`", path.display()));
            }
        };
        let mut command = self.source_command(language)?;
        command.arg("-E");
        if self.build.request.stage == Stage::Preprocess {
            command.args(&self.build.request.preprocessed_form);
        }
        let text = self.build.accept(self.build.capture(&mut command)?)?;
        Ok(self.build.scratch.alias_headers(&text))
    }

    fn translate(&self, preprocessed: &[u8]) -> Result<Vec<u8>> {
        let Build { request, scratch, .. } = self.build;
        let read = |path: &Path| scratch.read_source(path);
        let mut translation = upcc_translator::translate(preprocessed, &request.translator_options(), &read);
        if request.has_flag("-w") {
            translation
                .messages
                .retain(|message| matches!(message.severity, Severity::Error | Severity::Remark));
        }
        for message in &translation.messages {
            anstream::eprintln!("{}\n", message.text.trim_end());
        }
        let Some(mut c) = translation.c else { bail!(Reported) };
        let said = |severity| translation.messages.iter().any(|message| message.severity == severity);
        if said(Severity::Unportable) && request.has_flag("-pedantic-errors") {
            bail!("-pedantic-errors makes these warnings errors");
        }
        if said(Severity::Warning) && request.switched("-Werror", "-Wno-error") {
            bail!("-Werror makes these warnings errors");
        }
        c.extend(format!("\n__asm__({:?});\n", request.record().assembly()).bytes());
        Ok(c)
    }

    fn compile_to(&self, object: &Path) -> Result<()> {
        let outcome = match &self.source.language {
            Language::Other(name) => {
                self.build.capture(self.source_command(name)?.arg(self.stop_flag()).arg("-o").arg(object))?
            }
            // It has `#line` directives, which only the preprocessor reads. Its macros are expanded already.
            Language::Translated => self.compile_c(&self.source.path, object, &["-undef", "-x", "c"])?,
            Language::Upc | Language::PreprocessedUpc => self.compile_upc(object)?,
        };
        self.build.accept(outcome).map(drop)
    }

    fn stop_flag(&self) -> &'static str {
        if self.build.request.stage == Stage::Assembly { "-S" } else { "-c" }
    }

    /// Returns the run of the C compiler whose messages and status the user should get.
    ///
    /// What it says of generated C would hold generated names, and warnings that are not the user's
    /// doing. So if it says anything, it is asked again about the plain C view of the same source.
    fn compile_upc(&self, object: &Path) -> Result<Output> {
        let Build { request, scratch, .. } = self.build;
        let preprocessed = self.preprocess()?;
        self.save_if_asked(".i", &preprocessed)?;
        let c = self.translate(&preprocessed)?;
        self.save_if_asked(".trans.c", &c)?;
        let generated = self.folder.join(self.source.derived_name(".i"));
        fs::write(&generated, c)?;

        let mut outcome = self.compile_c(&generated, object, &[])?;
        let raw = request.raw_messages || REPORTS.iter().any(|flag| request.has_flag_starting(flag));
        if raw || outcome.stderr.is_empty() {
            return Ok(outcome);
        }

        let view = self.folder.join("view");
        let read = |path: &Path| scratch.read_source(path);
        fs::write(&view, upcc_translator::plain_c_view(&preprocessed, &request.translator_options(), &read))?;
        let of_view = self.compile_c(&view, &self.folder.join("view.out"), &[])?;
        match (outcome.status.success(), of_view.status.success()) {
            (_, true) => {}
            (false, false) => return Ok(of_view),
            // The view is only an approximation, and must not fail a program that compiles.
            (true, false) => return Ok(outcome),
        }
        if !outcome.status.success() {
            outcome = self.compile_c(&generated, object, &["-w"])?;
        }
        if !outcome.status.success() {
            self.build.show(&outcome.stderr);
            bail!(
                "internal error: the C compiler refused the C generated for `{}`; please report it",
                self.source.path.display()
            );
        }
        Ok(of_view)
    }

    /// Compiles preprocessed C.
    fn compile_c(&self, c: &Path, object: &Path, last_flags: &[&str]) -> Result<Output> {
        let Build { request, backend, .. } = self.build;
        let mut command = backend.command();
        // Tentative definitions may repeat across files, as they could in every earlier UPC compiler.
        command.arg("-fcommon");
        if !request.switched("-Werror", "-Wno-error") {
            command.args(OLD_C);
        }
        if !backend.is_clang {
            command.args(tuning::gcc_flags(request, c)?);
        }
        command.args(&request.common_flags).args(if backend.is_clang {
            WOKEN_IN_CLANG
        } else {
            WOKEN_IN_GCC
        });
        command.args([self.stop_flag(), "-x", "cpp-output"]).args(last_flags).arg(c).arg("-o").arg(object);
        self.build.capture(&mut command)
    }

    fn save_if_asked(&self, suffix: &str, text: &[u8]) -> Result<()> {
        let name = self.source.derived_name(suffix);
        if self.build.request.save_temps && Some(name.as_os_str()) != self.source.path.file_name() {
            output::write(&name, text)?;
        }
        Ok(())
    }
}
