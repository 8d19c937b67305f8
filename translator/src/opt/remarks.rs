//! Words what the optimiser did with a loop, for `--remarks`.

use upcc_syntax::{ExprId, Loop};

use super::lanes::LANES;
use super::ownership::Owner;
use super::plan::{Plan, Refusal, Shape};
use super::streams::{Obstacle, Reach};
use super::transfers::Transfer;
use crate::diagnostic::{Diagnostic, Severity};
use crate::program::Program;

/// `outer` counts the accesses that an enclosing loop's runs already serve.
pub fn remark(program: &Program, of: &Loop, plan: &Result<Plan, Refusal>, outer: usize) -> Diagnostic {
    let at = |message: String| Diagnostic::new(Severity::Remark, of.head.span, message);
    let plan = match plan {
        Ok(plan) => plan,
        Err(refusal) => return at(format!("loop not optimised: {}", reason(*refusal))),
    };
    let streamed: usize = plan.streams.iter().map(|stream| stream.uses.len()).sum();
    let accesses =
        |count: usize| format!("{count} shared {}", if count == 1 { "access" } else { "accesses" });
    let mut done: Vec<String> = Vec::new();
    done.extend(plan.ownership.as_ref().map(|of| match of.owner {
        Owner::Affinity(_) => "each thread visits only its own iterations".to_owned(),
        Owner::Test { .. } => "each thread visits only the iterations that its test lets through".to_owned(),
    }));
    done.extend((streamed > 0).then(|| format!("{} through plain pointers", accesses(streamed))));
    done.extend(
        plan.copies
            .iter()
            .map(|copy| format!("part of `{}` is read from a private copy", program.name_of(copy.array))),
    );
    done.extend(plan.lanes.as_ref().map(|_| format!("{LANES} iterations make their sums side by side")));
    done.extend((outer > 0).then(|| format!("{} through an outer loop's plain pointers", accesses(outer))));
    let mut remark = at(match (done.is_empty(), plan.obstacles.is_empty()) {
        (false, _) => format!("loop optimised: {}", done.join("; ")),
        (true, false) => "loop not optimised: its accesses are made one at a time".to_owned(),
        (true, true) => {
            "loop needs no change: its accesses are at fixed addresses, in inner loops or in calls".to_owned()
        }
    });
    for &(lvalue, obstacle) in &plan.obstacles {
        let why = hindrance(program, lvalue, obstacle);
        remark = remark.also(program.tree[lvalue].span, format!("one at a time: {why}"));
    }
    for stream in &plan.streams {
        let is_innermost_between_nodes = program.options.remote_memory && !plan.has_inner_loop;
        let label = match (&stream.reach, stream.transfer) {
            (_, Transfer::None) if is_innermost_between_nodes => {
                "not moved in bulk between nodes: the loop may leave early, or touch the same data another way"
            }
            (Reach::Mapped(_), _) => "through a table of addresses: it changes thread every few iterations",
            (Reach::Undecided(_), _) => "a plain pointer only if its step is short or keeps it on one thread",
            _ => continue,
        };
        remark = remark.also(program.tree[stream.uses[0].anchor.expr()].span, label);
    }
    if plan.changes_anything() { remark.note(runs(plan)) } else { remark }
}

/// How the iterations are grouped.
fn runs(plan: &Plan) -> &'static str {
    let has_pieces = !plan.pieces.is_empty() || plan.streams.iter().any(|stream| !stream.pieces.is_empty());
    match plan.shape {
        Shape::OneAtATime => {
            "its accesses are made one at a time: the body has a label, a static or type declaration or a \
             name with two meanings, or may change what the clauses read"
        }
        Shape::OneRun => "the whole loop is one run",
        Shape::AllBlocks { .. } => "one run covers all of a thread's blocks",
        Shape::Tiles { .. } => "its blocks are small, so a run is many of them",
        Shape::Interleaved(_) => {
            "its iterations are independent, so it takes one thread's elements at a time"
        }
        Shape::Straight if plan.is_cyclic() => "a run strides over the other threads' iterations",
        Shape::Straight if has_pieces => "a run ends where a block does, or where a value wraps round",
        Shape::Straight => "a run ends where a block does",
    }
}

fn hindrance(program: &Program, lvalue: ExprId, obstacle: Obstacle) -> &'static str {
    let qualifiers = program.types.qualifiers(program.ty(lvalue));
    match obstacle {
        Obstacle::MayFault => "its address cannot safely be worked out before it is reached",
        Obstacle::ShortRuns => "it changes thread every few iterations",
        Obstacle::OutOfStep => "its blocks are not in step with the affinity's",
        Obstacle::TooMany => "the loop has too many others",
        _ if program.is_strict(lvalue) => "it is strict",
        _ if qualifiers.volatile || qualifiers.atomic => "it is volatile or atomic",
        _ => "its address does not move by a fixed step, or uses something that the loop may change",
    }
}

fn reason(refusal: Refusal) -> &'static str {
    match refusal {
        Refusal::Pragma => "an OpenMP or OpenACC pragma applies to it",
        Refusal::Irregular => {
            "its body has a label, an OpenMP construct, a static or type declaration, or a name with two meanings"
        }
        Refusal::NotCounted => {
            "its condition does not compare a counter with a bound that the loop leaves unchanged"
        }
        Refusal::ClausesHaveEffects => {
            "its clauses have side effects, so every thread must evaluate them all"
        }
        Refusal::AffinityNotAffine => "its affinity does not move by a fixed step",
    }
}
