//! Puts the analyses of one loop together into a plan for lowering it in runs.

use rustc_hash::FxHashMap;
use upcc_syntax::{AnnotationKind, ExprId, Loop, LoopKind, Node, Span, SpecifierKind, StmtId};

use super::Analysis;
use super::accesses::Body;
use super::blocks::Cuts;
use super::choice::Choice;
use super::conditions::{Condition, Relation, Side, Test};
use super::copies::Copy;
use super::counters::{Counter, Piece, Place};
use super::effects::{Effects, clauses};
use super::interleaving::Interleaving;
use super::lanes::Lanes;
use super::ownership::{FAR, Owner, Ownership};
use super::polynomial::gcd;
use super::ranges::Range;
use super::streams::{Obstacle, Reach, Stream, Streamer, is_long};
use super::values::{Ranges, Values};
use crate::program::{Program, SymbolId, SymbolKind};

/// So many iterations hide the cost of setting up their streams.
const LONG_LOOP: i128 = 64;
/// And so many hide that of a call for each run.
const LONG_RUN: i64 = 256;
/// So many hide that of starting a walk.
const LONG_WALK: i128 = 4096;
/// Times THREADS, this still cannot overflow.
const LONGEST_PERIOD: i64 = 1 << 24;

pub struct Plan {
    pub counters: Vec<Counter>,
    pub condition: Condition,
    /// Where the test and the affinity stop being linear.
    pub pieces: Vec<Piece>,
    pub ownership: Option<Ownership>,
    pub shape: Shape,
    pub streams: Vec<Stream>,
    pub copies: Vec<Copy>,
    pub lanes: Option<Lanes>,
    pub obstacles: Vec<(ExprId, Obstacle)>,
    /// Variables whose uses may all be gone from the body, with the statements that set them.
    pub definitions: Vec<(StmtId, SymbolId)>,
    /// A `break` or a guard may end the loop in the middle of a run.
    pub may_break: bool,
    pub has_inner_loop: bool,
    /// It may have so few iterations that setting up its streams matters.
    pub may_be_short: bool,
    /// The runtime finds its runs. That takes longer than inline code, but compiles in a fraction of the time.
    pub is_walked: bool,
    /// Nothing cuts its iterations short, so that one walk takes them all.
    pub is_one_walk: bool,
    /// It surely does so much that a few more instructions before it do not matter.
    pub is_long: bool,
    /// Its walk may have room for a period's runs.
    pub remembers_runs: bool,
}

impl Plan {
    pub fn changes_anything(&self) -> bool {
        self.ownership.is_some()
            || !self.streams.is_empty()
            || !self.copies.is_empty()
            || self.lanes.is_some()
    }

    pub fn is_cyclic(&self) -> bool {
        self.shape == Shape::Straight && self.ownership.as_ref().is_some_and(|of| of.cyclic_step().is_some())
    }

    pub fn interleaving(&self) -> Option<&Interleaving> {
        if let Shape::Interleaved(interleaving) = &self.shape { Some(interleaving) } else { None }
    }

    /// Whether the iterations that follow each other in a run are a stride apart.
    pub fn is_strided(&self) -> bool {
        self.is_cyclic() || self.interleaving().is_some()
    }

    pub fn spans_blocks(&self) -> bool {
        matches!(self.shape, Shape::AllBlocks { .. } | Shape::Tiles { .. })
    }

    /// After so many times THREADS iterations every access and the affinity are on the same thread again, at
    /// the same phase.
    pub fn period(&self) -> Option<i64> {
        let affinity = self.ownership.as_ref().map(|of| (of.block.constant(), &of.slope));
        let streams = self.streams.iter().filter(|stream| !matches!(stream.reach, Reach::Unlimited(_)));
        streams.map(|stream| (Some(stream.block), &stream.slope)).chain(affinity).try_fold(
            1,
            |all, (block, slope)| {
                let own = block.filter(|&block| block > 0)? / gcd(block?, slope.constant().unwrap_or(1));
                own.checked_mul(all / gcd(all, own)).filter(|&period| period <= LONGEST_PERIOD)
            },
        )
    }

    pub fn steps_in_condition(&self) -> bool {
        self.counters.iter().any(|counter| counter.place == Place::Condition)
    }

    /// Whether it is a sweep that may turn out too short to repay a call to the runtime.
    pub fn has_short_form(&self) -> bool {
        self.is_walked && self.may_be_short && self.ownership.is_none() && !self.has_inner_loop
    }

    /// Whether other threads' iterations are passed before any stream is looked at.
    pub fn skips_first(&self) -> bool {
        self.ownership.is_some() && (!self.is_walked || self.streams.iter().any(|stream| stream.may_fault))
    }

    /// Whether the number of iterations can be worked out exactly before the first.
    fn has_exact_trips(&self, of: &Loop) -> bool {
        let ([test], []) = (&self.condition.tests[..], &self.condition.guards[..]) else { return false };
        // Past `<=` or `!=`, or in longer steps, a counter can wrap round and go on.
        let stops_at_bound = test.relation == Relation::Below && test.closing.constant() == Some(1);
        let stays_linear = |counter: &Counter| counter.wraps.is_none() || stops_at_bound;
        self.pieces.is_empty()
            && test.closing.constant().is_some()
            && self.counters.iter().all(stays_linear)
            && of.head.kind != LoopKind::Do
            && !self.steps_in_condition()
    }

    fn needs_only_one_run(&self, program: &Program, of: &Loop) -> bool {
        let is_pointer =
            |counter: &Counter| program.types.is_shared_pointer(program.symbols[counter.symbol].ty);
        self.ownership.is_none()
            && self.lanes.is_none()
            && self.shape == Shape::Straight
            && self.has_exact_trips(of)
            && self.streams.iter().all(Stream::never_ends)
            && !self.counters.iter().any(is_pointer)
            && !program.options.remote_memory
    }

    fn needs_only_one_walk(&self, values: &Values, of: &Loop) -> bool {
        // `!=` is passed by a counter that steps over its bound, and no run is longer than `FAR`.
        let ends_soon = |test: &Test| match (&test.low, &test.high) {
            _ if test.relation == Relation::Differs => false,
            (Side::Integer(low), Side::Integer(high)) => {
                let (low, high) = (values.interval(low), values.interval(high));
                high.1 - low.0 < FAR.into() && (!test.is_unsigned || high.0 >= 0 && low.0 >= 0)
            }
            _ => true,
        };
        self.is_walked
            && !self.skips_first()
            && self.has_exact_trips(of)
            && self.condition.tests.iter().all(ends_soon)
            && self.streams.iter().all(|stream| stream.pieces.is_empty())
    }
}

#[derive(Clone, PartialEq)]
pub enum Shape {
    /// The body may change what the clauses read, so they are read again after each iteration.
    OneAtATime,
    /// Nothing can end a run early, so the loop keeps its own clauses.
    OneRun,
    /// A run is consecutive iterations, or every so many under a cyclic affinity.
    Straight,
    /// A thread's blocks are contiguous in its memory. If all streams change block when the affinity
    /// does and nothing else needs the counters, one run covers them all.
    AllBlocks { per_block: i64 },
    /// Small blocks: a run is many whole ones, each unrolled. They are the affinity's, or else the first
    /// stream's. Each stream has its cuts.
    Tiles { per_block: i64, cuts: Vec<Cuts> },
    /// A run is made in passes, each of which stays on one thread of the cyclic arrays.
    Interleaved(Interleaving),
}

/// What the code around a loop means for it.
pub struct Surroundings<'a> {
    pub in_forall: bool,
    pub may_copy: bool,
    /// It is the inner loop that several lanes share, and each sets up its streams inline.
    pub has_lanes: bool,
    /// Its function may call itself, so a walk should take little of the stack.
    pub may_recurse: bool,
    pub ranges: &'a Ranges,
    /// Whether an outer loop's stream already serves an lvalue.
    pub is_streamed: &'a dyn Fn(ExprId) -> bool,
}

/// Why a loop is lowered as it is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Refusal {
    Pragma,
    Irregular,
    NotCounted,
    ClausesHaveEffects,
    AffinityNotAffine,
}

struct Header<'a> {
    values: Values<'a>,
    counters: Vec<Counter>,
    condition: Condition,
    pieces: Vec<Piece>,
    ownership: Option<Ownership>,
}

impl<'a> Analysis<'a> {
    pub fn plan(&'a self, stmt: StmtId, of: &Loop, around: &Surroundings) -> Result<Plan, Refusal> {
        let tree = self.program.tree;
        let is_bound = tree.annotations.at(tree[stmt].span.start).iter().any(|one| match one.kind {
            AnnotationKind::OpenMp(_) => tree.dialect.openmp,
            AnnotationKind::OtherPragma => pragma_words(tree.text(one.span)).next() == Some("acc"),
            _ => false,
        });
        if is_bound {
            return Err(Refusal::Pragma);
        }
        let effects = self.loop_effects(stmt, of);
        let owner = Owner::of(self.program, of)
            .filter(|_| of.head.kind != LoopKind::Do && !(around.in_forall && of.head.affinity.is_some()));
        let is_forall = matches!(owner, Some(Owner::Affinity(_)));
        let range = self.range(stmt, of, around.ranges);
        let header = |effects, owner| self.header(of, effects, owner, around.ranges, range.as_ref());
        let whole = match effects.is_irregular || self.confuses_names(stmt, &effects) {
            true => Err(Refusal::Irregular),
            false => header(&effects, owner)
                .or_else(|refusal| if is_forall { Err(refusal) } else { header(&effects, None) }),
        };
        match whole {
            Ok(header) => Ok(with_streams(header, of, range.as_ref(), around)),
            Err(refusal) if !is_forall => Err(refusal),
            // Other threads' iterations can still be skipped, since no body runs in between.
            Err(_) => {
                let of_clauses = self.effects_of(clauses(of));
                let Header { counters, condition, pieces, ownership, .. } =
                    self.header(of, &of_clauses, owner, around.ranges, None)?;
                let (streams, copies, obstacles, definitions) = Default::default();
                Ok(Plan {
                    counters,
                    condition,
                    pieces,
                    ownership,
                    shape: Shape::OneAtATime,
                    lanes: None,
                    streams,
                    copies,
                    obstacles,
                    definitions,
                    may_break: effects.breaks,
                    has_inner_loop: effects.has_loop,
                    may_be_short: true,
                    is_walked: false,
                    is_one_walk: false,
                    is_long: false,
                    remembers_runs: false,
                })
            }
        }
    }

    /// The pragmas before a loop that are only advice, but that the C compiler accepts only before a loop.
    pub fn hints(&self, stmt: StmtId) -> impl Iterator<Item = Span> {
        let tree = self.program.tree;
        let is_hint = |text| {
            let mut words = pragma_words(text);
            match (words.next(), words.next()) {
                (Some("GCC"), Some("ivdep" | "unroll" | "novector")) | (Some("clang"), Some("loop")) => true,
                (Some("omp"), _) => !tree.dialect.openmp,
                (first, _) => first.is_some_and(|word| word.contains("unroll")),
            }
        };
        let pragmas = tree.annotations.at(tree[stmt].span.start).iter();
        let pragmas =
            pragmas.filter(|one| matches!(one.kind, AnnotationKind::OtherPragma | AnnotationKind::OpenMp(_)));
        pragmas.map(|one| one.span).filter(move |&span| is_hint(tree.text(span)))
    }

    /// The range of the loop's counter, in terms of what does not change in the statement.
    pub(super) fn range(&'a self, stmt: StmtId, of: &Loop, outer: &Ranges) -> Option<Range> {
        let effects = self.effects_of([Node::Stmt(stmt)]);
        Values::new(self, &effects, outer.clone()).range(stmt, of)
    }

    fn header<'b>(
        &'b self,
        of: &Loop,
        effects: &'b Effects,
        owner: Option<Owner>,
        outer: &Ranges,
        range: Option<&Range>,
    ) -> Result<Header<'b>, Refusal> {
        let mut values = Values::new(self, effects, outer.clone());
        let counters = values.counters(of, owner.is_none());
        values.begin_iteration(&counters);
        let mut pieces = Vec::new();
        let condition = values.condition(of, &counters, &mut pieces).ok_or(Refusal::NotCounted)?;
        pieces.extend(counters.iter().filter_map(|counter| values.wrap_piece(counter, &condition.tests)));
        if !pieces
            .iter()
            .all(|piece| is_long(piece) || piece.period.constant().is_some_and(|period| period >= 256))
        {
            return Err(Refusal::NotCounted);
        }
        // The test is also made once the counter has left its range. All else is evaluated inside it.
        range.into_iter().for_each(|range| values.enter_range(range));
        let ownership = match owner {
            Some(_) if !condition.guards.is_empty() => return Err(Refusal::NotCounted),
            Some(_) if !values.clauses_only_count(of, &counters) => return Err(Refusal::ClausesHaveEffects),
            Some(owner) => {
                Some(values.ownership(owner, &counters, &mut pieces).ok_or(Refusal::AffinityNotAffine)?)
            }
            None => None,
        };
        Ok(Header { values, counters, condition, pieces, ownership })
    }

    /// Whether text moved between the loop's head and its body could mean something else there.
    fn confuses_names(&self, stmt: StmtId, effects: &Effects) -> bool {
        let (program, tree) = (self.program, self.program.tree);
        let mut declared = FxHashMap::<_, Vec<SymbolId>>::default();
        effects
            .declared
            .iter()
            .for_each(|&symbol| declared.entry(program.symbols[symbol].name).or_default().push(symbol));
        let is_hidden_here = |symbol: SymbolId| {
            let of = &program.symbols[symbol];
            of.hidden && declared.get(&of.name).is_some_and(|same| same.iter().any(|&other| other != symbol))
        };
        let defines_type = |kind: &SpecifierKind| match kind {
            SpecifierKind::Record(record) => record.members.is_some(),
            SpecifierKind::Enum(of) => of.enumerators.is_some(),
            _ => false,
        };
        effects.declared.iter().any(|&symbol| program.symbols[symbol].kind == SymbolKind::Typedef)
            || tree.any(Node::Stmt(stmt), &mut |node| match node {
                Node::Expr(expr) => program.typed[expr].symbol.is_some_and(is_hidden_here),
                _ => tree.specifiers_of(node).iter().any(|specifier| defines_type(&specifier.kind)),
            })
    }
}

/// The words after `#pragma`.
fn pragma_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
        .skip(1)
}

fn with_streams(header: Header, of: &Loop, range: Option<&Range>, around: &Surroundings) -> Plan {
    let Header { values, counters, condition, pieces, ownership } = header;
    let (program, effects) = (values.program, values.effects);
    let is_remote = program.options.remote_memory;
    let settled = ownership
        .as_ref()
        .and_then(|of| if let Owner::Test { condition, .. } = of.owner { Some(condition) } else { None });
    let body = Body::walk(values, of, &counters, &condition.guards, settled);
    let streamer = Streamer {
        body: &body,
        counters: &counters,
        ownership: ownership.as_ref(),
        range,
        may_copy: around.may_copy,
        period: None,
        tile: None,
        may_map: false,
    };
    let copies = streamer.copies(around.is_streamed);
    let is_copied = |lvalue| {
        copies.iter().flat_map(|copy| &copy.uses).any(|one| body.accesses[one.access].lvalue == lvalue)
    };
    let taken = &|lvalue| is_copied(lvalue) || (around.is_streamed)(lvalue);
    let Choice { shape, mut streams, obstacles } =
        if around.has_lanes { streamer.following_affinity(of, taken) } else { streamer.choose(of, taken) };
    let lanes =
        (effects.has_loop && !around.may_recurse).then(|| streamer.lanes(of, &streams, taken)).flatten();
    for index in (0..streams.len()).filter(|_| is_remote) {
        streams[index].transfer = streamer.transfer(&streams[index], &streams, taken);
    }
    let extent = range.and_then(|range| range.greatest.minus(&range.least));
    let least_extent = extent.map_or(0, |extent| body.values.interval(&extent).0);
    let has_long_runs = effects.has_loop
        || least_extent >= LONG_WALK && streams.iter().all(|stream| !stream.has_runs_under(LONG_RUN));
    let is_walked = match shape {
        _ if around.has_lanes => false,
        _ if lanes.is_some() => true,
        Shape::Straight => {
            ownership.is_some()
                || has_long_runs && !streams.is_empty() && !around.may_recurse
                || streams.iter().any(Stream::is_mapped)
        }
        _ => !matches!(shape, Shape::Interleaved(_)),
    };
    let definitions = if streams.is_empty() && copies.is_empty() { Vec::new() } else { body.definitions };
    let mut plan = Plan {
        lanes,
        counters,
        condition,
        pieces,
        ownership,
        shape,
        streams,
        copies,
        obstacles,
        definitions,
        may_break: body.may_break,
        has_inner_loop: effects.has_loop,
        may_be_short: least_extent < LONG_LOOP,
        is_walked,
        is_one_walk: false,
        remembers_runs: !around.may_recurse,
        is_long: effects.has_loop || least_extent >= LONG_WALK,
    };
    if plan.needs_only_one_run(program, of) {
        (plan.shape, plan.is_walked) = (Shape::OneRun, false);
    }
    plan.is_one_walk = plan.needs_only_one_walk(&body.values, of);
    plan
}
