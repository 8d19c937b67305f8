//! The lines that have the runtime find a loop's runs (`upcr/walk.h`).

use super::affinity::Affinity;
use super::{Route, Runs};
use crate::lower::Lowerer;
use crate::opt::{Base, Cuts, Ownership, Reach, Shape, Stream};

/// How many runs of one period the runtime can keep.
const REMEMBERED_RUNS: usize = 24;

/// A pointer that the runtime works out for each run.
pub struct Track<'p> {
    /// The stream's number in the plan.
    number: usize,
    stream: &'p Stream,
    /// For a tile with two parts, which one.
    part: i64,
    cuts: Option<Cuts>,
}

impl<'p> Runs<'p> {
    fn tracks(&self) -> Vec<Track<'p>> {
        let streams = self.plan.streams.iter().filter(|_| self.is_tracked());
        let tracks = streams.enumerate().flat_map(|(number, stream)| {
            let cuts =
                if let Shape::Tiles { cuts, .. } = &self.plan.shape { Some(cuts[number]) } else { None };
            let parts = cuts.filter(|cuts| cuts.has_fixed_pointers()).map_or(1, |cuts| cuts.parts);
            (0..parts).map(move |part| Track { number, stream, part, cuts })
        });
        tracks.collect()
    }

    /// Whether the runtime works out the streams' pointers. For a short loop of one run, inline code is quicker.
    pub(super) fn is_tracked(&self) -> bool {
        let plan = self.plan;
        let is_one_run = plan.is_cyclic() && !self.is_remote && plan.streams.iter().all(Stream::never_ends);
        plan.is_walked && (plan.is_long || !is_one_run)
    }

    /// Whether a mapped stream's two entries go from one iteration to the next in variables. The C compiler then
    /// sees that an iteration reads what the last one wrote, and keeps that in a register.
    fn carries_places(&self, stream: &Stream) -> bool {
        stream.is_mapped() && stream.is_recurrence && self.plan.shape == Shape::Straight
    }

    /// The steps that hand them on, each with its comma.
    pub(super) fn carry_places(&self, routes: &[Route]) -> String {
        let carried = routes.iter().filter(|route| self.carries_places(route.0));
        let step = |(stream, name, _): &Route| match (stream.slope.constant(), self.name("k")) {
            (Some(1), k) => format!("{name}_map[0] = {name}_map[1], {name}_map[1] = {name}_table[{k} + 2], "),
            (_, k) => format!("{name}_map[1] = {name}_map[0], {name}_map[0] = {name}_table[-{k} - 1], "),
        };
        carried.map(step).collect()
    }

    /// What the runtime has found for one part of a stream.
    pub(super) fn track(&self, number: usize, part: usize) -> String {
        let first = self.tracks().iter().take_while(|track| track.number < number).count();
        format!("{}->streams[{}]", self.name("found"), first + part)
    }
}

/// The initialiser of an `upcr_divisor_t`.
fn divisor(value: i64) -> String {
    if value == 0 { "{0, 0}".to_owned() } else { format!("{{{value}, ~0UL / {value}}}") }
}

impl Lowerer<'_> {
    /// The loop over the runs that the runtime finds. Only `trips` iterations surely pass the test.
    pub(super) fn walk(&mut self, runs: &mut Runs, trips: &str, affinity: Option<Affinity>) {
        let [run, walk, found, k] = ["run", "walk", "found", "k"].map(|purpose| runs.name(purpose));
        let plan = runs.plan;
        let has_variable_affinity = self.describe(runs);
        self.follow_streams(runs);
        let (mut position, mut thread) = ("0".to_owned(), "-1".to_owned());
        if let Some(Affinity { position: at, slope, block, takes_all }) = affinity {
            runs.lines.extend(
                has_variable_affinity
                    .then(|| format!("{walk}.head.block = {block}, {walk}.head.slope = {slope};")),
            );
            (position, thread) = (at, format!("upcr_mythread() | -{takes_all}"));
        }
        plan.counters.iter().for_each(|counter| self.keep_first(runs, counter));
        runs.lines.extend([
            format!(
                "const upcr_found_t *{found} = upcr_first_run(&{walk}, &{}, {run}.count, {trips}, {position}, {thread});",
                runs.name("loop")
            ),
            format!("for (; upcr_is_found({found}); {found} = upcr_next_run(&{walk})) {{"),
            format!("long {k} = 0;"),
            format!("{run} = {found}->run;"),
        ]);
        plan.counters
            .iter()
            .for_each(|counter| self.set_from_first(runs, counter, &format!("{found}->first")));
        if plan.is_cyclic() {
            self.loops.own_stride = runs.name("stride");
            runs.line(format!("const long {} = {found}->stride;", self.loops.own_stride));
        }
        let routes = self.stream_pointers(runs);
        self.iterations(runs, routes);
        runs.lines.extend(runs.break_if_left());
        runs.line("}".to_owned());
        runs.lines.extend(plan.may_break.then(|| format!("if ({found}) break;")));
        plan.counters
            .iter()
            .for_each(|counter| self.set_from_first(runs, counter, &format!("{walk}.head.done")));
    }

    /// Declares the tables and the walk. Returns whether the affinity is left out of them, not being constant.
    fn describe(&mut self, runs: &mut Runs) -> bool {
        let (plan, tracks) = (runs.plan, runs.tracks());
        let [name, walk, mut layouts] = ["loop", "walk", "layouts"].map(|purpose| runs.name(purpose));
        let cyclic_step = plan.ownership.as_ref().and_then(Ownership::cyclic_step);
        let (shape, measure) = match plan.shape {
            Shape::AllBlocks { per_block } => ("all_blocks", per_block),
            Shape::Tiles { per_block, .. } if plan.ownership.is_some() => ("tiles", per_block),
            Shape::Tiles { per_block, .. } => ("every_tile", per_block),
            _ => cyclic_step.map_or(("straight", 0), |step| ("cyclic", step)),
        };
        let pace = plan.ownership.as_ref().map_or(Some((0, 0)), |of| {
            of.block.constant().filter(|&block| block > 0).zip(of.slope.constant())
        });
        let period = plan.period().filter(|_| runs.is_tracked()).unwrap_or(0);
        let (memory, count) =
            (if period > 0 && plan.remembers_runs { REMEMBERED_RUNS } else { 1 }, tracks.len());
        let mut members =
            format!("long memory[{memory} * (upcr_words_a_run + upcr_words_a_stream * {count})];");
        if count > 0 {
            runs.line(format!("static const upcr_layout_t {layouts}[] = {{"));
            runs.lines.extend(tracks.iter().map(|track| self.layout(track)));
            runs.line("};".to_owned());
            members = format!("upcr_track_t tracks[{count}]; {members}");
        } else {
            layouts = "0".to_owned();
        }
        let ((block, slope), is_variable) = (pace.unwrap_or_default(), u8::from(pace.is_none()));
        runs.lines.extend([
            format!(
                "static const upcr_loop_t {name} = {{{}, {slope}, {is_variable}, upcr_shape_{shape}, {measure}, \
                 {period}, {memory}, {count}, {layouts}}};",
                divisor(block)
            ),
            format!("struct {{ upcr_walk_t head; {members} }} {walk};"),
        ]);
        pace.is_none()
    }

    fn layout(&mut self, &Track { stream, part, cuts, .. }: &Track) -> String {
        let (slope, size) = (stream.slope.constant(), self.element_size(stream.ty));
        let cuts = cuts.filter(|cuts| cuts.span > 0);
        let reach = match stream.reach {
            _ if cuts.is_some_and(|cuts| cuts.is_mapped) => "mapped",
            _ if cuts.is_some() => "tile",
            Reach::Unlimited(_) => "unlimited",
            Reach::WholeRounds(_) => "rounds",
            Reach::Block(_) => "block",
            Reach::Undecided(_) => "undecided",
            Reach::Mapped(_) => "mapped",
        };
        let window = self.window_mode(stream, cuts.is_none_or(|cuts| cuts.parts == 1));
        let (span, first, lead) = match cuts {
            Some(cuts) if part == 0 => (cuts.span, cuts.first, 0),
            Some(cuts) => (0, 0, cuts.lead(stream)),
            None => (0, 0, 0),
        };
        format!(
            "{{{}, {}, {}, upcr_reach_{reach}, {size}, {}, {}, {span}, {first}, {lead}}},",
            divisor(stream.block),
            slope.unwrap_or(0),
            u8::from(slope.is_none()),
            stream.width,
            window.as_deref().unwrap_or("0")
        )
    }

    /// Says where each stream is.
    fn follow_streams(&mut self, runs: &mut Runs) {
        for (at, Track { stream, .. }) in runs.tracks().into_iter().enumerate() {
            let track = format!("{}.tracks[{at}]", runs.name("walk"));
            let (base, index) = (self.base(stream.first.base), self.polynomial(&stream.first.index));
            runs.line(match stream.block > 1 && !matches!(stream.first.base, Base::Object(_)) {
                true => format!("upcr_follow(&{track}, {base}, {index}, {});", self.element_size(stream.ty)),
                false => {
                    format!("{track}.block_start = (unsigned long)({base}), {track}.position = {index};")
                }
            });
            if stream.slope.constant().is_none() {
                runs.line(format!("{track}.slope = {};", self.polynomial(&stream.slope)));
            }
        }
    }

    /// Declares the pointer that the runtime has found. Returns the stride to use.
    pub(super) fn declare_tracked(
        &mut self,
        runs: &mut Runs,
        stream: &Stream,
        track: &str,
        name: &str,
        mut stride: String,
    ) -> String {
        if matches!(stream.reach, Reach::Undecided(_)) || self.may_be_packed(stream, &stride) {
            stride = format!("{name}_stride");
            runs.line(format!("const long {stride} = {track}.stride;"));
        }
        if runs.carries_places(stream) {
            runs.line(format!("const long *{name}_table = {track}.map;"));
            runs.line(format!("long {name}_map[2];"));
            runs.line(format!("{name}_map[0] = {name}_table[0], {name}_map[1] = {name}_table[1];"));
            stride = "0".to_owned();
        } else if stream.is_mapped() {
            runs.line(format!("const long *{name}_map = {track}.map;"));
        }
        let declaration = self.stream_declaration(stream, name, format!("{track}.at"));
        runs.line(declaration);
        stride
    }
}
