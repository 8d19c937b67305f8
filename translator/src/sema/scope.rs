//! What each name and tag means at the current point.

use rustc_hash::FxHashMap;
use upcc_syntax::{Name, Span};

use super::Checker;
use crate::program::{Symbol, SymbolId, SymbolKind};
use crate::types::{RecordId, TypeId};

/// One of C's name spaces. Each binding records the depth of the scope that made it.
pub struct NameSpace<T> {
    bindings: Vec<Option<(T, u32)>>,
    undo: Vec<(Name, Option<(T, u32)>)>,
    /// The length of `undo` as each open scope began.
    marks: Vec<usize>,
}

impl<T: Copy> NameSpace<T> {
    fn new(names: usize) -> Self {
        NameSpace { bindings: vec![None; names], undo: Vec::new(), marks: Vec::new() }
    }

    pub fn get(&self, name: Name) -> Option<T> {
        self.bindings[name.index()].map(|binding| binding.0)
    }

    pub fn get_in_this_scope(&self, name: Name) -> Option<T> {
        self.bindings[name.index()]
            .filter(|binding| binding.1 as usize == self.marks.len())
            .map(|binding| binding.0)
    }

    pub fn bind(&mut self, name: Name, meaning: T) {
        let before = self.bindings[name.index()].replace((meaning, self.marks.len() as u32));
        if !self.marks.is_empty() {
            self.undo.push((name, before));
        }
    }

    fn innermost(&self) -> Vec<(Name, T)> {
        let bound = &self.undo[self.marks.last().copied().unwrap_or_default()..];
        bound.iter().filter_map(|&(name, _)| Some((name, self.get(name)?))).collect()
    }

    fn close(&mut self) {
        let mark = self.marks.pop().unwrap_or_default();
        for (name, before) in self.undo.drain(mark..).rev() {
            self.bindings[name.index()] = before;
        }
    }
}

/// What a tag means.
#[derive(Clone, Copy)]
pub struct Tagged {
    pub ty: TypeId,
    /// The innermost record with this tag: the type itself, or one that an enumeration hides.
    pub record: Option<RecordId>,
}

/// What a list of parameters declares.
#[derive(Default)]
pub struct Prototype {
    names: Vec<(Name, SymbolId)>,
    tags: Vec<(Name, Tagged)>,
}

pub struct Scopes {
    pub names: NameSpace<SymbolId>,
    pub tags: NameSpace<Tagged>,
    /// Objects and functions with linkage, in scope or not.
    pub linked: FxHashMap<Name, SymbolId>,
    /// After a function's declarator, its own parameters: theirs is the last list to be finished.
    pub last_prototype: Prototype,
}

impl Scopes {
    pub fn new(names: usize) -> Self {
        Scopes {
            names: NameSpace::new(names),
            tags: NameSpace::new(names),
            linked: FxHashMap::default(),
            last_prototype: Prototype::default(),
        }
    }

    pub fn at_file_scope(&self) -> bool {
        self.names.marks.is_empty()
    }
}

impl Checker<'_> {
    pub(super) fn in_scope<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.names.marks.push(self.scopes.names.undo.len());
        self.scopes.tags.marks.push(self.scopes.tags.undo.len());
        let result = body(self);
        self.scopes.names.close();
        self.scopes.tags.close();
        result
    }

    pub(super) fn in_prototype<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        self.in_scope(|this| {
            let result = body(this);
            let (names, tags) = (this.scopes.names.innermost(), this.scopes.tags.innermost());
            this.scopes.last_prototype = Prototype { names, tags };
            result
        })
    }

    /// Brings a function's parameters back into scope for its body.
    pub(super) fn reopen(&mut self, prototype: Prototype) {
        for (name, symbol) in prototype.names {
            self.program.symbols[symbol].function_depth = self.returns.len() as u32;
            self.bind(name, symbol);
        }
        prototype.tags.into_iter().for_each(|(tag, tagged)| self.scopes.tags.bind(tag, tagged));
    }

    pub(super) fn bind(&mut self, name: Name, symbol: SymbolId) {
        if let Some(outer) =
            self.scopes.names.get(name).filter(|&outer| outer != symbol && !self.scopes.at_file_scope())
        {
            self.program.symbols[outer].hidden = true;
        }
        self.scopes.names.bind(name, symbol);
    }

    pub(super) fn new_symbol(
        &mut self,
        (name, span): (Name, Span),
        kind: SymbolKind,
        ty: TypeId,
    ) -> SymbolId {
        let symbol = self.program.symbols.add(Symbol {
            name,
            span,
            ty,
            kind,
            function_depth: self.returns.len() as u32,
            external: false,
            definition: None,
            initialised: false,
            escapes: false,
            hidden: false,
            in_system_header: false,
            thread_local: false,
            pure: None,
            noreturn: false,
            only_inline: false,
            uses_as_value: 0,
            weak: false,
            has_cleanup: false,
            alignment: 0,
            value: None,
        });
        self.bind(name, symbol);
        symbol
    }
}
