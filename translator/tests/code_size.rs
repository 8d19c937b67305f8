//! The C for a nest of loops grows with its depth by addition, not by multiplication.

use upcc_translator::{Options, translate};

const DEEPEST: usize = 10;

const DECLARATIONS: &str = "shared double cyclic[4096 * THREADS]; shared [64] double blocked[4096 * THREADS];
    shared [3] int small[4096 * THREADS]; shared [5] double *p;";

/// What opens each level, and the innermost statement. `#` is the level's number and `@` the sum of the counters.
const SHAPES: [(&str, &str, &str); 7] = [
    ("perfect", "for (int i# = 0; i# < n; i#++) {", "blocked[@] = cyclic[@] + p[@];"),
    ("imperfect", "for (int i# = 0; i# < n; i#++) { blocked[i#] += p[i#];", "p[@] = 0;"),
    ("small blocks", "for (int i# = 0; i# < n; i#++) { small[i#] += cyclic[i#];", "small[@]++;"),
    (
        "forall",
        "upc_forall (int i# = 0; i# < n; i#++; &blocked[i#]) { blocked[i#] = p[i#];",
        "cyclic[@] = 1;",
    ),
    ("irregular", "for (int i# = n; i# > 0; i#--) { sum += cyclic[small[i#]];", "sum += blocked[small[@]];"),
    ("pointers", "for (shared [5] double *q# = p; q# < p + n; q#++) { long i# = *q#;", "sum += p[@];"),
    (
        "siblings",
        "for (int i# = 0; i# < n; i#++) { for (int j = 0; j < 8; j++) blocked[8 * i# + j] += cyclic[j];",
        "blocked[@] = 0;",
    ),
];

/// The bytes of C for a nest, without white space.
fn size(level: &str, innermost: &str, depth: usize, remote_memory: bool) -> usize {
    let levels: String = (0..depth).map(|number| level.replace('#', &number.to_string()) + "\n").collect();
    let counters: Vec<_> = (0..depth).map(|number| format!("i{number}")).collect();
    let nest = levels + &innermost.replace('@', &counters.join(" + ")) + &"}".repeat(depth);
    let bytes = |body: &str| {
        let source = format!("{DECLARATIONS} double f(int n) {{ double sum = 0;\n{body} return sum; }}");
        let options = Options { optimise: true, remote_memory, ..Options::default() };
        let translation = translate(source.as_bytes(), &options, &|_| None);
        let c = translation.c.unwrap_or_else(|| panic!("{}", translation.messages[0].text));
        c.iter().filter(|byte| !byte.is_ascii_whitespace()).count()
    };
    bytes(&nest) - bytes("")
}

#[test]
fn size_does_not_multiply_with_depth() {
    for (name, level, innermost) in SHAPES {
        for remote_memory in [false, true] {
            let sizes: Vec<_> =
                (1..=DEEPEST).map(|depth| size(level, innermost, depth, remote_memory)).collect();
            println!("{name}, remote memory {remote_memory}: {sizes:?}");
            for (depth, &size) in (1..).zip(&sizes) {
                assert!(size <= 3 * depth * sizes[0], "{name}, remote memory {remote_memory}: {sizes:?}");
            }
        }
    }
}
