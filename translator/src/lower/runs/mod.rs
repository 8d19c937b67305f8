//! Writes a loop as a sequence of runs, from the optimiser's plan.
//!
//! ```text
//! for (;;) {
//!     run = the iterations that surely pass the test;  if there are none, break
//!     step the counters past other threads' iterations
//!     shorten the run to where this thread's block or any stream's ends
//!     work out each stream's pointer
//!     for each iteration of the run: the body, with its accesses through those pointers
//! }
//! ```
//!
//! The three steps in the middle are one call to the runtime ([`walk`]), except in plain loops that may be short.

mod affinity;
mod body;
mod counters;
mod cursors;
mod lanes;
mod length;
mod tiles;
mod walk;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use upcc_syntax::{Loop, LoopKind, Node, StmtId};

pub use cursors::Cursors;
pub use lanes::Lane;

use affinity::Affinity;

use super::Lowerer;
use super::streams::Served;
use crate::opt::{
    Base, Counter, Interleaving, Piece, Plan, Reach, SHORTEST_USEFUL_RUN, Shape, Stream, Waiting,
};

/// Fewer iterations than this are made sooner one access at a time.
const SHORTEST_WALK: i64 = 40;

/// One loop's plan, and the lines and names made for it so far.
struct Runs<'p> {
    stmt: StmtId,
    of: &'p Loop,
    plan: &'p Plan,
    waiting: Waiting,
    is_remote: bool,
    /// Ends each generated name, to keep it apart from those of the loops around.
    suffix: String,
    lines: Vec<String>,
    /// The cursors that serve streams, by the streams' numbers: their places without any division.
    places: FxHashMap<usize, String>,
    /// The lines that begin each tile.
    tile_lines: Vec<String>,
}

/// How the body reaches a stream: its pointer and its stride.
type Route<'p> = (&'p Stream, String, String);

impl Runs<'_> {
    fn name(&self, purpose: &str) -> String {
        format!("__{purpose}{}", self.suffix)
    }

    fn line(&mut self, line: String) {
        self.lines.push(line);
    }

    /// For a line that only shortens the run, which several streams may do alike.
    fn line_once(&mut self, line: String) {
        if !self.lines.contains(&line) {
            self.lines.push(line);
        }
    }

    /// The line that leaves a loop over runs, if the body has left the loop over one.
    fn break_if_left(&self) -> Option<String> {
        self.plan.may_break.then(|| format!("if ({} < {}.count) break;", self.name("k"), self.name("run")))
    }

    /// A test that the loop is a `upc_forall` inside another, and so runs every iteration.
    fn nested(&self) -> String {
        if self.of.head.affinity.is_some() { self.name("nested") } else { "0".to_owned() }
    }
}

impl Lowerer<'_> {
    pub(super) fn runs(&mut self, stmt: StmtId, of: &Loop, plan: &Plan, waiting: Waiting) -> String {
        let suffix = self.temporary("").replacen("__", "", 1);
        let mut runs = Runs {
            stmt,
            of,
            plan,
            waiting,
            is_remote: self.program.options.remote_memory,
            suffix,
            lines: Vec::new(),
            places: FxHashMap::default(),
            tile_lines: Vec::new(),
        };
        of.head.step.into_iter().for_each(|step| self.discard(step));
        let init = of.head.init.map(|init| self.render(Node::Stmt(init))).filter(|init| init != ";");
        runs.line(format!("{{ {}", init.unwrap_or_default()).trim_end().to_owned());
        // gcc takes a negative index into an anchored array for a huge one.
        let descends = plan.streams.iter().any(|stream| {
            matches!(stream.first.base, Base::Object(_))
                && stream.slope.constant().is_some_and(i64::is_negative)
        });
        if descends {
            runs.line("#pragma GCC diagnostic push".to_owned());
            runs.line("#pragma GCC diagnostic ignored \"-Warray-bounds\"".to_owned());
        }
        self.make_copies(&mut runs);
        if plan.shape == Shape::OneRun {
            self.one_run(&mut runs)
        } else {
            self.many_runs(&mut runs)
        }
        runs.lines.extend(descends.then(|| "#pragma GCC diagnostic pop".to_owned()));
        runs.line("}".to_owned());
        let start = self.tree[stmt].span.start;
        let line = &self.tree.source[self.tree.lines.line_start(start) as usize..];
        indented(&runs.lines, line.bytes().take(80).take_while(|&letter| letter == b' ').count())
    }

    /// Private copies of the windows that every iteration reads, which then serve those reads.
    fn make_copies(&mut self, runs: &mut Runs) {
        for copy in &runs.plan.copies {
            let (name, array) = (
                self.temporary(&format!("{}_copy", self.program.name_of(copy.array))),
                self.program.symbols[copy.array].ty,
            );
            let length = self.polynomial(&copy.length);
            // Its length is variable so that it takes up the stack only here, not in every call of the function.
            runs.line(format!(
                "__extension__ {};",
                self.declare_value(
                    self.program.types.element(array),
                    &format!("{name}[upcr_variable_length({})]", copy.width)
                )
            ));
            runs.line(format!(
                "upcr_copy_out({name}, {}, {}, {}, {length}, {}, {});",
                self.proxy(copy.array),
                self.polynomial(&copy.first),
                copy.width,
                self.program.types.block_size(array),
                self.element_size(array)
            ));
            let served =
                |offset| Rc::new(Served { pointer: name.clone(), index: "0".to_owned(), offset, map: None });
            self.loops.served.extend(copy.uses.iter().map(|one| (one.anchor, served(one.offset.clone()))));
        }
    }

    fn one_run(&mut self, runs: &mut Runs) {
        let (k, head) = (runs.name("k"), &runs.of.head);
        let condition = head.condition.map(|condition| self.value(condition)).unwrap_or_default();
        runs.line(format!("if ({condition}) {{ /* one run */"));
        let set_up = runs.lines.len();
        let routes = self.stream_pointers(runs);
        self.set_up_each_lane(runs, set_up, &routes);
        let (step, body) = self.with_routes(
            runs,
            &routes,
            |_| k.clone(),
            |this, runs| (this.own_step(runs), this.body(runs)),
        );
        let mut steps = step.trim_end_matches(", ").to_owned();
        // With only copies to read from, nothing needs the iteration's number.
        if !routes.is_empty() {
            runs.line(format!("long {k} = 0;"));
            steps = format!("{step}{k}++");
        }
        runs.lines.extend([format!("for (; {condition}; {steps}){body}"), "}".to_owned()]);
    }

    fn many_runs(&mut self, runs: &mut Runs) {
        let (plan, head, run) = (runs.plan, &runs.of.head, runs.name("run"));
        if plan.ownership.is_some() && head.affinity.is_some() {
            runs.line(format!("const int {} = upcr_in_forall();", runs.nested()));
        }
        self.count_trips(runs);
        let set_up = runs.lines.len();
        self.stay_in_pieces(runs, &plan.pieces);
        if plan.has_short_form() {
            runs.lines.extend([
                format!("if ({run}.count < {SHORTEST_WALK}) {{"),
                format!("long {} = 0;", runs.name("k")),
            ]);
            self.fallback_loop(runs, &[]);
            runs.lines
                .extend(runs.break_if_left().into_iter().chain(["continue;".to_owned(), "}".to_owned()]));
        }
        let affinity = plan.ownership.as_ref().map(|ownership| self.affinity(runs, ownership));
        let mut pieces: Vec<Piece> = Vec::new();
        for piece in plan.streams.iter().flat_map(|stream| &stream.pieces) {
            pieces.extend((!pieces.contains(piece) && !plan.pieces.contains(piece)).then(|| piece.clone()));
        }
        let mut trips = format!("{run}.count");
        if plan.is_walked && !pieces.is_empty() {
            runs.line(format!("const long {} = {trips};", runs.name("trips")));
            trips = runs.name("trips");
        }
        self.stay_in_pieces(runs, &pieces);
        if plan.is_walked {
            self.walk(runs, &trips, affinity);
        } else {
            match affinity {
                _ if plan.shape == Shape::OneAtATime => runs.line(format!("{run}.count = 1;")),
                Some(Affinity { position, slope, block, takes_all }) => runs.line(format!(
                    "if (!{takes_all}) upcr_stay_in_block(&{run}, {position}, {slope}, 1, {block});"
                )),
                None => {}
            }
            self.stay_in_blocks(runs);
            self.one_of_many_runs(runs, set_up);
        }
        runs.line(if plan.is_one_walk { "} while (0);" } else { "}" }.to_owned());
    }

    /// Opens the loop over the runs, and starts each as the iterations that surely pass the test.
    fn count_trips(&mut self, runs: &mut Runs) {
        let (plan, head, run) = (runs.plan, &runs.of.head, runs.name("run"));
        let trips = plan.condition.tests.iter().map(|test| self.trips(test));
        let trips = trips.reduce(|one, other| format!("upcr_fewer({one}, {other})")).unwrap_or_default();
        if head.kind == LoopKind::Do {
            let more = runs.name("more");
            runs.lines.extend([format!("int {more} = 1;"), format!("while ({more}) {{")]);
            return runs.line(format!("upcr_run_t {run} = upcr_run_of(1 + {trips});"));
        }
        let last_test =
            head.condition.filter(|_| plan.steps_in_condition()).map(|condition| self.operand(condition));
        let leave = last_test.map_or("break;".to_owned(), |test| format!("{{ (void){test}; break; }}"));
        let (opening, is_over) = match plan.is_one_walk {
            true => ("do {", format!("{run}.count == 0")),
            false => ("for (;;) {", format!("upcr_is_over(&{run})")),
        };
        runs.lines.extend([
            opening.to_owned(),
            format!("upcr_run_t {run} = upcr_run_of({trips});"),
            format!("if ({is_over}) {leave}"),
        ]);
    }

    /// The iterations of a run whose length the lines from `set_up` on have settled.
    fn one_of_many_runs(&mut self, runs: &mut Runs, set_up: usize) {
        let (plan, count) = (runs.plan, format!("{}.count", runs.name("run")));
        // Set from their first values, the counters need not be kept up inside a run that does not read them.
        let is_restored = |counter: &&Counter| {
            plan.shape != Shape::OneAtATime && (plan.is_strided() || self.is_pointer(counter))
        };
        let restored: Vec<&Counter> = plan.counters.iter().filter(is_restored).collect();
        restored.iter().for_each(|counter| self.keep_first(runs, counter));
        plan.interleaving().into_iter().for_each(|interleaving| self.begin_passes(runs, interleaving));
        let routes = self.stream_pointers(runs);
        self.set_up_each_lane(runs, set_up, &routes);
        runs.line(format!("long {} = 0;", runs.name("k")));
        self.iterations(runs, routes);
        runs.lines.extend(runs.break_if_left());
        runs.lines.extend(plan.interleaving().map(|_| "}".to_owned()));
        let passed = if plan.interleaving().is_some() { runs.name("left") } else { count };
        restored.iter().for_each(|counter| self.set_from_first(runs, counter, &passed));
    }

    /// Opens the loop over a run's passes. If the run cannot be reordered it has just one.
    fn begin_passes(&mut self, runs: &mut Runs, interleaving: &Interleaving) {
        let [run, left, stride, pass] = ["run", "left", "stride", "pass"].map(|purpose| runs.name(purpose));
        let (period, are_apart) = (interleaving.period, self.and_apart(&interleaving.doubts));
        self.loops.own_stride = stride.clone();
        runs.lines.extend([
            format!("{run}.direct = upcr_repays_passes(&{run}, {period}, {SHORTEST_USEFUL_RUN}){are_apart};"),
            format!("const long {stride} = upcr_passes(&{run}, {period}), {left} = {run}.count;"),
            format!("long {pass} = 0;"),
            format!("for (; {pass} < {stride}; {pass}++) {{"),
            format!("{run}.count = ({left} - {pass} - 1) / {stride} + 1;"),
        ]);
        runs.plan.counters.iter().for_each(|counter| self.set_from_first(runs, counter, &pass));
    }

    fn stream_pointers<'p>(&mut self, runs: &mut Runs<'p>) -> Vec<Route<'p>> {
        let (run, mut routes) = (runs.name("run"), Vec::new());
        let streams = runs.plan.streams.iter().map(|stream| {
            let (name, mut stride) = (self.stream_name(stream), self.polynomial(stream.stride()));
            if matches!(stream.reach, Reach::Undecided(_)) && !runs.plan.is_walked {
                runs.lines.push(format!(
                    "const long {name}_stride = upcr_decide(&{run}, {}, {stride}, {}, {});",
                    self.stream_position(stream),
                    stream.width,
                    stream.block
                ));
                stride = format!("{name}_stride");
            }
            (stream, name, stride)
        });
        // Every length is settled before the first copy is fetched.
        for (at, (stream, name, stride)) in streams.collect::<Vec<_>>().into_iter().enumerate() {
            let (pointer, stride) = match &runs.plan.shape {
                Shape::Tiles { cuts, .. } => self.tile_pointers(runs, at, cuts[at], name, stride),
                _ if runs.is_tracked() => {
                    let stride = self.declare_tracked(runs, stream, &runs.track(at, 0), &name, stride);
                    (name, stride)
                }
                _ => {
                    let place = runs.places.remove(&at).unwrap_or_else(|| self.stream_place(stream, "0"));
                    let stride = self.declare_stream(stream, &name, &stride, place, &run, &mut runs.lines);
                    (name, stride)
                }
            };
            routes.push((stream, pointer, stride));
        }
        routes
    }
}

/// Joins generated lines, indenting by their braces. The first continues the user's line.
fn indented(lines: &[String], margin: usize) -> String {
    let (mut text, mut depth) = (String::new(), 0_usize);
    for (at, line) in lines.iter().enumerate() {
        depth -= usize::from(line.starts_with('}'));
        if at > 0 {
            // In preprocessed text a directive must start its line.
            text += &format!("\n{}", " ".repeat(if line.starts_with('#') { 0 } else { margin + 2 * depth }));
        }
        text += line;
        depth += usize::from(at == 0 || line.ends_with('{') || line.ends_with("*/"));
    }
    text
}
