//! What a piece of code may do, and so what it leaves unchanged.

use rustc_hash::{FxHashMap, FxHashSet};
use upcc_syntax::{
    AnnotationKind, BinaryOp, Call, ExprId, ExprKind, Label, Loop, Node, StmtId, StmtKind, UnaryOp,
};

use super::Post;
use crate::program::{Program, Symbol, SymbolId, SymbolKind};
use crate::types::{Kind, TypeId, Types};

/// A function that writes more variables or types than this counts as writing anything.
const MAX_SUMMARY: usize = 64;

/// Functions from these headers write only through their arguments, and call back only through them.
const STANDARD_HEADERS: [&str; 9] = [
    "stdio.h",
    "stdlib.h",
    "string.h",
    "math.h",
    "mathcalls.h",
    "cmathcalls.h",
    "ctype.h",
    "time.h",
    "assert.h",
];

/// A builtin that takes no pointer only computes a value, unless its name has one of these in it.
const ACTING_BUILTINS: [&str; 8] = ["va_", "ia32", "alloc", "putchar", "cycle", "trap", "abort", "exit"];
const LEAVING_BUILTINS: [&str; 5] = ["trap", "unreachable", "abort", "exit", "longjmp"];

#[derive(Clone, Default)]
pub struct Effects {
    /// How often each variable is assigned by name. A declaration counts if it has an initialiser.
    pub assigned: FxHashMap<SymbolId, u32>,
    pub declared: FxHashSet<SymbolId>,
    /// The types written through pointers.
    stores: FxHashSet<TypeId>,
    /// It may write any memory, or synchronise with other threads so that their writes show.
    pub writes_anything: bool,
    pub reads_shared: bool,
    pub writes_shared: bool,
    /// It reads more than its own automatic variables and constants.
    reads_memory: bool,
    /// It calls something that does more than compute a value.
    pub acts_in_calls: bool,
    /// Shared data may be accessed where this code's own text does not show it.
    pub shares_in_calls: bool,
    has_forall: bool,
    pub calls_forall: bool,
    pub has_loop: bool,
    /// `break` and `continue` that belong to no statement inside.
    pub breaks: bool,
    pub continues: bool,
    /// `return`, `goto`, or a call that may not come back.
    pub leaves: bool,
    /// A label, a static or `extern` declaration, a nested function or an OpenMP construct: text that
    /// cannot be repeated, or whose flow and names are not what they seem.
    pub is_irregular: bool,
}

/// The effects of the functions that this file defines.
pub type Summaries = FxHashMap<SymbolId, Effects>;

/// A function defined later is unknown to the first sweep and known to the second.
pub fn summarise(program: &Program) -> Summaries {
    let mut bodies: Vec<(SymbolId, StmtId)> =
        program.function_bodies.iter().map(|(&function, &body)| (function, body)).collect();
    // The linker may replace a weak function, and a nested one reaches its parent's variables.
    bodies.retain(|&(function, _)| {
        program.symbols[function].function_depth == 0 && !program.symbols[function].weak
    });
    bodies.sort();
    let mut summaries = Summaries::default();
    for &(function, body) in bodies.iter().chain(&bodies) {
        let mut effects = Effects::of(program, &summaries, [Node::Stmt(body)]);
        effects.assigned.retain(|&variable, _| program.symbols[variable].kind == SymbolKind::Static);
        effects.declared.clear();
        if effects.assigned.len() + effects.stores.len() > MAX_SUMMARY {
            (effects.assigned, effects.stores, effects.writes_anything) =
                (FxHashMap::default(), FxHashSet::default(), true);
        }
        summaries.insert(function, effects);
    }
    summaries
}

/// The clauses that a loop evaluates on each iteration, without its body.
pub fn clauses(of: &Loop) -> impl Iterator<Item = Node> {
    [of.head.condition, of.head.step, of.head.affinity].into_iter().flatten().map(Node::Expr)
}

/// The variables and functions that some code names.
pub fn names(program: &Program, nodes: impl IntoIterator<Item = Node>) -> FxHashSet<SymbolId> {
    let mut names = FxHashSet::default();
    for node in nodes {
        program.tree.each(node, &mut |part| {
            names.extend(if let Node::Expr(expr) = part { program.typed[expr].symbol } else { None })
        });
    }
    names
}

/// Visits an expression's children, and in place of any arithmetic among them its operands. A long sum costs no stack.
pub fn each_operand(program: &Program, expr: ExprId, visit: &mut dyn FnMut(Node)) {
    program.tree.walk(Node::Expr(expr), &mut |node| {
        let is_opened = match node {
            Node::Expr(part) if let ExprKind::Binary(op, ..) = program.tree[part].kind => {
                part == expr || !matches!(op, BinaryOp::And | BinaryOp::Or)
            }
            _ => node == Node::Expr(expr),
        };
        if !is_opened {
            visit(node);
        }
        is_opened
    });
}

/// False for the `do ... while (0)` that macros are wrapped in.
pub fn repeats(program: &Program, of: &Loop) -> bool {
    of.head.condition.is_none_or(|condition| program.constant(condition) != Some(0))
}

impl Effects {
    pub fn of(program: &Program, summaries: &Summaries, nodes: impl IntoIterator<Item = Node>) -> Effects {
        let mut scan = Scan::new(program, summaries);
        nodes.into_iter().for_each(|node| scan.node(node));
        scan.effects
    }

    /// For a caller that takes each [`Post`] as an update of its target. To any other it is an unknown call.
    pub fn with_posts_as_updates(program: &Program, summaries: &Summaries, stmt: StmtId) -> Effects {
        let mut scan = Scan { posts_are_updates: true, ..Scan::new(program, summaries) };
        scan.stmt(stmt);
        scan.effects
    }

    /// Of a call itself, without its arguments.
    pub fn of_call(program: &Program, summaries: &Summaries, call: &Call) -> Effects {
        let mut scan = Scan::new(program, summaries);
        scan.call(call);
        scan.effects
    }

    pub fn writes_through_pointers(&self) -> bool {
        !self.stores.is_empty()
    }

    /// Whether it only computes a value.
    pub fn is_pure(&self) -> bool {
        self.assigned.is_empty() && self.stores.is_empty() && !self.writes_anything && !self.acts_in_calls
    }

    /// Whether its value follows from its arguments alone. A `upc_forall` also depends on those around it.
    pub fn is_function_of_arguments(&self) -> bool {
        self.is_pure() && !self.reads_memory && !self.calls_forall
    }

    /// Whether an lvalue at a fixed address may change.
    pub fn may_change(&self, program: &Program, lvalue: ExprId) -> bool {
        let variable = program.root_variable(lvalue);
        variable.is_some_and(|variable| {
            self.assigned.contains_key(&variable) || self.declared.contains(&variable)
        }) || self.may_change_unnamed(program, lvalue)
    }

    /// Whether it may change other than by an assignment to its variable's name.
    pub fn may_change_unnamed(&self, program: &Program, lvalue: ExprId) -> bool {
        let (types, ty) = (&program.types, accessed_type(program, lvalue));
        let qualifiers = types.qualifiers(program.ty(lvalue));
        if qualifiers.volatile || qualifiers.atomic || program.is_shared(lvalue) && program.is_strict(lvalue)
        {
            return true;
        }
        // Shared data can be written through a pointer-to-local, but not the other way round.
        let is_stored_to = |may_be_shared: bool| {
            self.stores
                .iter()
                .any(|&store| (may_be_shared || !types.is_shared(store)) && may_alias(program, store, ty))
        };
        let Some(variable) = program.root_variable(lvalue) else {
            let is_target = |&other: &SymbolId| {
                let of = program.symbols[other].ty;
                can_be_pointed_to(program, other)
                    && (types.is_shared(of) || !program.is_shared(lvalue))
                    && may_alias(program, types.element(of), ty)
            };
            return self.writes_anything || is_stored_to(true) || self.assigned.keys().any(is_target);
        };
        let (of, is_reachable) = (&program.symbols[variable], can_be_pointed_to(program, variable));
        match () {
            _ if types.qualifiers(of.ty).constant => false,
            _ if self.writes_anything => is_reachable || of.kind == SymbolKind::Static,
            _ => {
                is_reachable && is_stored_to(types.is_shared(of.ty))
                    || of.in_system_header && self.acts_in_calls
            }
        }
    }

    /// Whether control may pass out of it other than at its end.
    pub fn jumps(&self) -> bool {
        self.breaks || self.continues || self.leaves
    }

    fn add_unknown_call(&mut self) {
        (self.writes_anything, self.acts_in_calls, self.shares_in_calls, self.leaves) =
            (true, true, true, true);
    }

    fn add_call(&mut self, callee: &Effects) {
        // Counted twice, since a call is never the one plain assignment that makes a counter.
        callee.assigned.keys().for_each(|&variable| *self.assigned.entry(variable).or_default() += 2);
        self.stores.extend(&callee.stores);
        self.writes_anything |= callee.writes_anything;
        self.reads_shared |= callee.reads_shared;
        self.writes_shared |= callee.writes_shared;
        self.reads_memory |= callee.reads_memory;
        self.acts_in_calls |= !callee.is_pure();
        self.shares_in_calls |= callee.reads_shared || callee.writes_shared || callee.shares_in_calls;
        self.calls_forall |= callee.has_forall || callee.calls_forall;
        self.leaves |= callee.writes_anything || callee.acts_in_calls;
    }
}

/// An array, in a structure too, gives its address away without `&`.
pub fn can_be_pointed_to(program: &Program, variable: SymbolId) -> bool {
    let of = &program.symbols[variable];
    of.escapes || of.external || program.types.is_array(of.ty) || program.types.record(of.ty).is_some()
}

/// The type under which an lvalue's bytes are accessed. Through a union that may be any.
pub fn accessed_type(program: &Program, lvalue: ExprId) -> TypeId {
    let mut part = lvalue;
    loop {
        part = match (program.kind(part), program.member(part)) {
            (_, Some((record, _)))
                if program
                    .types
                    .record(record)
                    .is_some_and(|record| program.types.records[record].is_union) =>
            {
                return record;
            }
            (&ExprKind::Member { base, arrow: false, .. }, _) => base,
            (&ExprKind::Index(base, _), _) if program.types.is_array(program.ty(base)) => base,
            _ => return program.ty(lvalue),
        };
    }
}

/// C17 §6.5p7, erring towards yes.
pub fn may_alias(program: &Program, one: TypeId, other: TypeId) -> bool {
    let types = &program.types;
    let class = |ty: TypeId| match types[ty].kind {
        _ if types[ty].qualifiers.may_alias || program.options.any_type_may_alias => None,
        Kind::Integer(integer) if integer.bits() > 8 => Some(('i', integer.bits())),
        Kind::Float { bytes, .. } => Some(('f', bytes.into())),
        Kind::Pointer(_) => Some(('p', 0)),
        _ => None,
    };
    class(one).zip(class(other)).is_none_or(|(one, other)| one == other)
}

struct Scan<'a> {
    program: &'a Program<'a>,
    summaries: &'a Summaries,
    effects: Effects,
    loops: u32,
    switches: u32,
    /// How many blocks and `if` statements lie between here and the nearest `switch`.
    below_switch: u32,
    posts_are_updates: bool,
}

impl<'a> Scan<'a> {
    fn new(program: &'a Program<'a>, summaries: &'a Summaries) -> Self {
        let effects = Effects::default();
        Scan { program, summaries, effects, loops: 0, switches: 0, below_switch: 0, posts_are_updates: false }
    }

    fn children(&mut self, node: Node) {
        self.program.tree.children(node, &mut |child| self.node(child));
    }

    fn node(&mut self, node: Node) {
        match node {
            Node::Expr(expr) => self.expr(expr),
            Node::Stmt(stmt) => self.stmt(stmt),
            _ => self.children(node),
        }
    }

    fn stmt(&mut self, stmt: StmtId) {
        let (program, effects) = (self.program, &mut self.effects);
        let (outer, tree) = ((self.loops, self.switches, self.below_switch), program.tree);
        effects.is_irregular |= tree.dialect.openmp
            && tree
                .annotations
                .at(tree[stmt].span.start)
                .iter()
                .any(|one| matches!(one.kind, AnnotationKind::OpenMp(_)));
        match &tree[stmt].kind {
            StmtKind::Declaration(declaration) => {
                for (item, symbol) in declaration
                    .declarators
                    .iter()
                    .filter_map(|item| Some((item, program.declared[item.declarator]?)))
                {
                    let of = &program.symbols[symbol];
                    effects.is_irregular |= matches!(of.kind, SymbolKind::Static | SymbolKind::Function);
                    if of.has_cleanup {
                        effects.add_unknown_call();
                        effects.calls_forall = true;
                    }
                    if of.kind != SymbolKind::Static {
                        effects.declared.insert(symbol);
                        *effects.assigned.entry(symbol).or_default() += u32::from(item.initializer.is_some());
                    }
                }
            }
            StmtKind::Function(_) | StmtKind::Label(Label::Named, _) => effects.is_irregular = true,
            StmtKind::Label(..) => effects.is_irregular |= self.switches == 0 || self.below_switch > 1,
            StmtKind::Switch(..) => (self.switches, self.below_switch) = (self.switches + 1, 0),
            StmtKind::Block(_) | StmtKind::If(..) => self.below_switch += 1,
            StmtKind::Loop(of) => {
                effects.has_loop |= repeats(program, of);
                effects.has_forall |= of.head.affinity.is_some();
                (self.loops, self.switches) = (self.loops + 1, 0);
            }
            StmtKind::Break => effects.breaks |= self.loops == 0 && self.switches == 0,
            StmtKind::Continue => effects.continues |= self.loops == 0,
            StmtKind::Goto(_) | StmtKind::Return(_) => effects.leaves = true,
            StmtKind::Sync(..) => (effects.writes_anything, effects.shares_in_calls) = (true, true),
            StmtKind::Asm(asm) => {
                (effects.writes_anything, effects.leaves) = (true, true);
                asm.outputs.iter().for_each(|&output| self.write(output));
            }
            _ => {}
        }
        self.children(Node::Stmt(stmt));
        (self.loops, self.switches, self.below_switch) = outer;
    }

    fn expr(&mut self, expr: ExprId) {
        let program = self.program;
        match program.tree[expr].kind {
            ExprKind::Measure(_, operand)
                if program.types.size(program.operand_type(operand)).is_some()
                    || program.types.is_shared(program.operand_type(operand)) => {}
            ExprKind::Unary(UnaryOp::AddressOf, lvalue) => self.address(lvalue),
            ExprKind::Assign(op, lvalue, value) => {
                if op.is_some() {
                    self.expr(lvalue)
                } else {
                    self.address(lvalue)
                }
                self.write(lvalue);
                self.expr(value);
            }
            ExprKind::Step { operand, .. } => {
                self.expr(operand);
                self.write(operand);
            }
            ExprKind::Name(_)
            | ExprKind::Index(..)
            | ExprKind::Member { .. }
            | ExprKind::Unary(UnaryOp::Deref, _) => {
                self.read(expr);
                self.address(expr);
            }
            ExprKind::Call(ref call) if !program.chosen.contains_key(&expr) => {
                self.call(call);
                self.children(Node::Expr(expr));
            }
            _ => each_operand(program, expr, &mut |operand| self.node(operand)),
        }
    }

    /// Evaluates an lvalue without accessing it.
    fn address(&mut self, lvalue: ExprId) {
        match *self.program.kind(lvalue) {
            ExprKind::Member { base, arrow: false, .. } => self.address(base),
            ExprKind::Name(_)
            | ExprKind::Index(..)
            | ExprKind::Member { .. }
            | ExprKind::Unary(UnaryOp::Deref, _) => self.children(Node::Expr(self.program.bare(lvalue))),
            _ => self.expr(lvalue),
        }
    }

    fn read(&mut self, lvalue: ExprId) {
        let (program, ty) = (self.program, self.program.ty(lvalue));
        if program.types.is_array(ty) || program.types.is_function(ty) {
            return;
        }
        let variable = program.root_variable(lvalue).map(|variable| &program.symbols[variable]);
        self.effects.reads_memory |= variable
            .is_none_or(|of| of.kind == SymbolKind::Static && !program.types.qualifiers(of.ty).constant);
        self.effects.reads_shared |= program.is_shared(lvalue);
        self.order(lvalue);
    }

    fn write(&mut self, lvalue: ExprId) {
        match self.program.root_variable(lvalue) {
            Some(variable) => *self.effects.assigned.entry(variable).or_default() += 1,
            None => _ = self.effects.stores.insert(accessed_type(self.program, lvalue)),
        }
        self.effects.writes_shared |= self.program.is_shared(lvalue);
        self.order(lvalue);
    }

    /// A strict or atomic access synchronises, and so in effect does a volatile shared one.
    fn order(&mut self, lvalue: ExprId) {
        let qualifiers = self.program.types.qualifiers(self.program.ty(lvalue));
        if qualifiers.atomic
            || self.program.is_shared(lvalue) && (qualifiers.volatile || self.program.is_strict(lvalue))
        {
            (self.effects.writes_anything, self.effects.shares_in_calls) = (true, true);
        }
    }

    fn call(&mut self, call: &Call) {
        if let Some(Post { target, operand }) = Post::of(self.program, call) {
            self.effects.writes_shared = true;
            if self.posts_are_updates {
                self.effects.acts_in_calls = true;
                operand.into_iter().for_each(|operand| self.read(operand));
                return self.write(target);
            }
        }
        let (program, effects) = (self.program, &mut self.effects);
        let name = program.callee_name(call.callee).unwrap_or_default();
        let symbol = program
            .symbol(call.callee)
            .filter(|&symbol| program.symbols[symbol].kind == SymbolKind::Function);
        let function = symbol.map(|symbol| &program.symbols[symbol]);
        let header = function.and_then(|of| standard_header(program, of));
        let targets: Vec<TypeId> =
            call.arguments.iter().filter_map(|&one| program.types.target(program.ty(one))).collect();
        let is_builtin = program.symbol(call.callee).is_none() && name.starts_with("__builtin_");
        if function.is_some_and(|of| of.noreturn) {
            // What it writes cannot matter to later iterations, but `exit` publishes this thread's writes.
            (effects.leaves, effects.acts_in_calls) = (true, true);
            effects.shares_in_calls |= !matches!(name, "abort" | "__assert_fail");
        } else if let Some(summary) = symbol.and_then(|symbol| self.summaries.get(&symbol)) {
            effects.add_call(summary);
        } else if let Some(reads_memory) = function.and_then(|of| of.pure) {
            effects.reads_memory |= reads_memory;
            effects.calls_forall |= header.is_none() && !name.starts_with("upc");
            effects.shares_in_calls |= reads_memory && header.is_none();
        } else if (is_builtin || header.is_some())
            && !targets.iter().any(|&target| program.types.is_function(target))
        {
            let has_effect = ACTING_BUILTINS.iter().any(|word| name.contains(word));
            let only_computes = targets.is_empty()
                && (header.is_some_and(|header| header.contains("math")) || is_builtin && !has_effect);
            let is_writable = |&argument: &ExprId| {
                let target = program.types.target(program.ty(argument));
                !matches!(program.kind(argument), ExprKind::String)
                    && target.is_some_and(|target| !program.types.qualifiers(target).constant)
            };
            effects.acts_in_calls |= !only_computes;
            effects.leaves |= is_builtin && LEAVING_BUILTINS.iter().any(|word| name.ends_with(word));
            effects.stores.extend(call.arguments.iter().any(is_writable).then_some(Types::UNKNOWN));
        } else {
            effects.add_unknown_call();
            // The C compiler can see into a function of this file, and could move a read in it out of a wait.
            effects.reads_shared |=
                symbol.is_some_and(|symbol| program.function_bodies.contains_key(&symbol));
            let is_runtimes = function.is_some_and(|of| of.in_system_header) && name.starts_with("upcr_")
                || name.starts_with("__atomic_")
                || name.starts_with("__sync_");
            effects.calls_forall |= !is_runtimes;
        }
    }
}

/// Which of the `STANDARD_HEADERS` declares a function.
fn standard_header<'a>(program: &'a Program, function: &Symbol) -> Option<&'a str> {
    let lines = &program.tree.lines;
    let path =
        function.in_system_header.then(|| lines.quoted_name(lines.position(function.span.start).file))?;
    path.trim_matches('"').rsplit('/').next().filter(|header| STANDARD_HEADERS.contains(header))
}
