//! The loop over one run's iterations, with the user's body in it.

use std::rc::Rc;

use upcc_syntax::{LoopKind, Node, StmtId};

use super::{Route, Runs};
use crate::lower::Lowerer;
use crate::lower::loops::before_waiting_trip;
use crate::lower::streams::{Served, product};
use crate::opt::{Owner, Reach, Shape, Stream};

impl Lowerer<'_> {
    /// The loop over one run, and the second copy of it for when a stream could not be had.
    pub(super) fn iterations(&mut self, runs: &mut Runs, routes: Vec<Route>) {
        let (plan, is_remote) = (runs.plan, runs.is_remote);
        let [run, k] = ["run", "k"].map(|purpose| runs.name(purpose));
        let has_windows = is_remote && !routes.is_empty();
        let is_tiled = matches!(plan.shape, Shape::Tiles { .. });
        let is_interleaved = plan.interleaving().is_some();
        let may_fail = has_windows || is_tiled || is_interleaved || plan.streams.iter().any(Stream::may_fail);
        runs.lines.extend(may_fail.then(|| format!("if (__builtin_expect({run}.direct, 1)) {{")));
        plan.lanes.iter().for_each(|lanes| self.in_lanes(runs, &routes, lanes));
        match &plan.shape {
            Shape::Tiles { per_block, cuts } => self.tile_loop(runs, &routes, *per_block, cuts),
            _ => self.run_loop(runs, &routes, !runs.plan.spans_blocks()),
        }
        runs.lines
            .extend(has_windows.then(|| format!("upcr_close(&{run}, upcr_least({k} + 1, {run}.count));")));
        if may_fail {
            runs.line("} else {".to_owned());
            runs.lines.extend((has_windows && !plan.is_walked).then(|| format!("upcr_close(&{run}, 0);")));
            let needs_passes =
                |stream: &Stream| is_interleaved && matches!(stream.reach, Reach::WholeRounds(_));
            let is_certain =
                |stream: &Stream| !(has_windows || is_tiled || stream.may_fail() || needs_passes(stream));
            let certain: Vec<Route> = routes.into_iter().filter(|route| is_certain(route.0)).collect();
            self.fallback_loop(runs, &certain);
            runs.line("}".to_owned());
        }
    }

    /// A further copy of the body, for when speed matters less or cannot be had.
    pub(super) fn fallback_loop(&mut self, runs: &mut Runs, routes: &[Route]) {
        let outer = std::mem::replace(&mut self.loops.in_fallback, true);
        // gcc warns that it ignores the pragma if the test has an `&&`.
        let has_plain_test = runs.plan.condition.guards.is_empty() && !runs.plan.steps_in_condition();
        runs.lines
            .extend((has_plain_test && !runs.plan.has_inner_loop).then(|| "#pragma GCC unroll 1".to_owned()));
        self.run_loop(runs, routes, true);
        self.loops.in_fallback = outer;
    }

    fn run_loop(&mut self, runs: &mut Runs, routes: &[Route], steps_counters: bool) {
        let (k, head) = (runs.name("k"), &runs.of.head);
        let text = self.with_routes(
            runs,
            routes,
            |_| k.clone(),
            |this, runs| {
                let condition = head
                    .condition
                    .filter(|_| runs.plan.steps_in_condition() || head.kind == LoopKind::Do)
                    .map(|condition| this.operand(condition));
                let (test, step) = match condition {
                    Some(condition) if head.kind == LoopKind::Do => {
                        (String::new(), format!("{} = !!{condition}, ", runs.name("more")))
                    }
                    _ if runs.plan.is_strided() => {
                        (String::new(), this.advance(runs, &runs.name("stride")) + ", ")
                    }
                    _ if !steps_counters => Default::default(),
                    _ => (
                        condition.map(|condition| format!(" && ((void){condition}, 1)")).unwrap_or_default(),
                        this.own_step(runs),
                    ),
                };
                let guards: String = runs
                    .plan
                    .condition
                    .guards
                    .iter()
                    .map(|&guard| format!(" && {}", this.operand(guard)))
                    .collect();
                let (run, carry) = (runs.name("run"), runs.carry_places(routes));
                format!("for (; {k} < {run}.count{test}{guards}; {step}{carry}{k}++){}", this.body(runs))
            },
        );
        runs.line(text);
    }

    pub(super) fn own_step(&mut self, runs: &Runs) -> String {
        runs.of.head.step.map(|step| self.render(Node::Expr(step)) + ", ").unwrap_or_default()
    }

    /// Runs `render` with the streams' accesses going through `routes`, each at its own `iteration`.
    pub(super) fn with_routes<T>(
        &mut self,
        runs: &Runs,
        routes: &[Route],
        iteration: impl Fn(&Stream) -> String,
        render: impl FnOnce(&mut Self, &Runs) -> T,
    ) -> T {
        let outer = self.loops.clone();
        for (stream, pointer, stride) in routes {
            let served = |offset| {
                Rc::new(Served {
                    pointer: pointer.clone(),
                    index: product(&iteration(stream), stride),
                    offset,
                    map: stream.is_mapped().then(|| format!("{pointer}_map")),
                })
            };
            self.loops.served.extend(stream.uses.iter().map(|one| (one.anchor, served(one.offset.clone()))));
        }
        self.loops.idle.extend(&runs.plan.definitions);
        self.loops.wrapping_sums.extend(runs.plan.interleaving().iter().flat_map(|of| &of.sums));
        if let Some(Owner::Test { condition, when_own, .. }) = runs.plan.ownership.as_ref().map(|of| of.owner)
        {
            self.loops.settled.push((condition, when_own));
        }
        let result = render(self, runs);
        self.loops = outer;
        result
    }

    /// The user's body, on its own line again.
    pub(super) fn body(&mut self, runs: &Runs) -> String {
        let mut first = before_waiting_trip(runs.waiting).to_owned();
        match runs.of.head.affinity {
            Some(_) if runs.plan.ownership.is_some() => first += &self.enter_forall(runs.stmt, runs.of),
            Some(affinity) => first += &format!(" (void){};", self.operand(affinity)),
            None => {}
        }
        let lane = self.loops.lane.take();
        let text = self.on_its_line(runs.of.body);
        format!(" {{{first}{} }}", lane.map(|lane| lane.around(&text)).unwrap_or(text))
    }

    /// A statement of the user's, at its own line and column.
    pub(in crate::lower) fn on_its_line(&mut self, stmt: StmtId) -> String {
        let span = self.tree.annotations.with_leading(self.tree[stmt].span);
        let before =
            self.tree.text(upcc_syntax::Span::new(self.tree.lines.line_start(span.start), span.start));
        let text = self.edited(span, |this, output| this.stmt(stmt, output));
        let indent = before.bytes().take(80).take_while(|&letter| letter == b' ').count();
        self.tree.lines.marker(span.start)
            + &" ".repeat(if text.starts_with('#') { 0 } else { indent })
            + &text
    }

    /// Keeps the C compiler from calling a variable unused that only served to make addresses.
    pub(in crate::lower) fn mark_idle(&self, stmt: StmtId) -> String {
        let idle = self.loops.idle.iter().filter(|idle| idle.0 == stmt);
        idle.map(|idle| format!(" (void){};", self.program.name_of(idle.1))).collect()
    }
}
