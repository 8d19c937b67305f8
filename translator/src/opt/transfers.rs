//! Decides whether a stream's run may work on a private copy when its data is on another node.

use upcc_syntax::ExprId;

use super::accesses::{Access, Anchor, Use};
use super::effects::{accessed_type, may_alias};
use super::streams::{Stream, StreamUse, Streamer};
use super::values::Base;

#[derive(Clone, Copy, PartialEq)]
pub enum Transfer {
    /// It cannot be copied, so such a run goes element by element.
    None,
    Copy(Use),
}

impl Streamer<'_, '_> {
    /// A run on another node can work on a copy if nothing else in the loop can tell. Streams that
    /// overlap each other are caught when they are opened.
    pub fn transfer(&self, stream: &Stream, all: &[Stream], taken: &dyn Fn(ExprId) -> bool) -> Transfer {
        let (program, effects) = (self.body.values.program, self.body.values.effects);
        let accesses = || stream.uses.iter().map(|one| &self.body.accesses[one.access]);
        let writes = accesses().any(|access| access.usage != Use::Read);
        let conflicts = |(index, other): (usize, &Access)| {
            let is_streamed = taken(other.lvalue) || all.iter().any(|stream| stream.serves(index));
            let is_elsewhere = match (stream.first.base, program.root_variable(other.lvalue)) {
                (Base::Object(own), Some(others)) => own != others,
                _ => false,
            };
            !is_streamed
                && !is_elsewhere
                && (writes || other.usage != Use::Read)
                && may_alias(program, stream.ty, accessed_type(program, other.lvalue))
        };
        let is_whole = |one: &StreamUse| one.anchor == Anchor::Lvalue(self.body.accesses[one.access].lvalue);
        // An index into a member may run past the end of the record.
        let is_inside = |one: &StreamUse| {
            Anchor::around(program, self.body.accesses[one.access].lvalue).first() == Some(&one.anchor)
        };
        let is_hidden = effects.shares_in_calls
            || effects.writes_anything
            || effects.has_loop
            || effects.leaves
            || self.body.accesses.iter().enumerate().any(conflicts);
        match () {
            _ if is_hidden || !stream.uses.iter().all(is_inside) => Transfer::None,
            _ if !writes => Transfer::Copy(Use::Read),
            _ if stream.width > 1 || !stream.uses.iter().all(is_whole) => Transfer::None,
            _ if !self.body.may_break
                && accesses().all(|access| access.usage == Use::Overwrite && access.is_certain) =>
            {
                Transfer::Copy(Use::Overwrite)
            }
            _ => Transfer::Copy(Use::Update),
        }
    }
}
