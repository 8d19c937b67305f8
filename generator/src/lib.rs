//! Random UPC programs, for testing the compiler and above all its loop optimiser.
//!
//! A program is a row of independent cases, each made from a seed and each printing one digest.
//! The same case can be written as serial C, the model, which prints the digest to expect.
//!
//! Cases are built to be race-free and within bounds, but only roughly: proving it would rule out
//! the loops most worth testing, such as one that overwrites its own bound. Instead the model checks
//! every access, and a case that it does not accept is dropped.

mod access;
mod atomic;
mod counter;
mod data;
mod expression;
mod invariant;
mod loops;
mod scope;
mod statement;
mod step;
mod text;

use scope::Generator;
pub use text::Dialect;

/// Cases are sized for thread counts up to this.
pub const MAX_THREADS: u32 = 8;

/// The length of `scratch`, the private array that every case may use.
const SCRATCH_LENGTH: i64 = 300;

/// What the C compiler needs for the model, after the name of its source.
pub const MODEL_FLAGS: [&str; 5] = [
    "-w",
    "-ffp-contract=off",
    "-fsanitize=signed-integer-overflow,float-cast-overflow,integer-divide-by-zero,shift",
    "-fsanitize-undefined-trap-on-error",
    "-lm",
];

#[derive(Clone, Debug)]
pub struct Case {
    pub seed: u64,
    text: String,
}

impl Case {
    pub fn new(seed: u64) -> Self {
        Self { seed, text: Generator::new(seed, None).case() }
    }

    /// The same case without one of its barriers or locks. The model says `race` if that one was needed.
    pub fn missing_synchronisation(seed: u64) -> Self {
        let mut whole = Generator::new(seed, None);
        whole.case();
        let omitted = whole.rng.u32(..whole.synchronisations);
        Self { seed, text: Generator::new(seed, Some(omitted)).case() }
    }
}

/// A whole program that prints `seed digest` for each case. The model takes the thread count as its
/// argument, and prints `race` or `invalid: reason` in place of a digest where there is none.
pub fn program(cases: &[Case], dialect: Dialect) -> String {
    let frame = match dialect {
        Dialect::Upc => include_str!("../c/program.upc"),
        Dialect::Model => include_str!("../c/model.c"),
    };
    let mut middle = include_str!("../c/common.c").to_owned();
    middle.extend(cases.iter().map(|case| text::render(&case.text, dialect)));
    middle += "\nstatic const struct { void (*body)(void); unsigned long seed; } cases[] = {\n";
    middle.extend(cases.iter().map(|Case { seed, .. }| format!("  {{case_{seed}, {seed}ul}},\n")));
    middle += "};";
    format!("#define MAX_THREADS {MAX_THREADS}\n#define SCRATCH_LENGTH {SCRATCH_LENGTH}\n")
        + &frame.replace("\n/* CASES */", &middle)
}

/// What a program printed about one case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Digest(String),
    Race,
    Invalid(String),
}

/// The verdicts in a program's output, in the order of its cases.
pub fn verdicts(output: &str) -> Vec<Verdict> {
    let verdict = |line: &str| match line.split_once(' ').map_or(line, |(_seed, rest)| rest) {
        "race" => Verdict::Race,
        text => match text.strip_prefix("invalid: ") {
            Some(reason) => Verdict::Invalid(reason.to_owned()),
            None => Verdict::Digest(text.to_owned()),
        },
    };
    output.lines().map(verdict).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_always_gives_the_same_case() {
        assert_eq!(Case::new(7).text, Case::new(7).text);
        assert_ne!(Case::new(7).text.replace("_7", "_8"), Case::new(8).text);
    }

    #[test]
    fn removing_synchronisation_changes_nothing_else() {
        for seed in 0..200 {
            let [whole, broken] = [Case::new(seed), Case::missing_synchronisation(seed)]
                .map(|case| text::render(&case.text, Dialect::Upc));
            let synchronises =
                |line: &&str| ["barrier", "notify", "lock("].iter().any(|word| line.contains(word));
            let others = |text: &str| text.lines().filter(|line| !synchronises(line)).collect::<String>();
            assert_eq!(others(&whole), others(&broken));
            assert!(broken.lines().count() < whole.lines().count(), "seed {seed}");
        }
    }
}
