//! Runs of many small blocks: a loop over the tiles around one of constant length.
//!
//! Each tile gets its own pointers. gcc vectorises the unrolled body only if its indexes are constants.

use super::{Route, Runs};
use crate::lower::Lowerer;
use crate::lower::spelling::PHASELESS;
use crate::lower::streams::{product, sum};
use crate::opt::{Base, Cuts, Stream};

/// One stream of a tiled loop.
struct Tiled<'p> {
    number: usize,
    stream: &'p Stream,
    cuts: Cuts,
    name: String,
    stride: String,
}

impl Lowerer<'_> {
    /// Declares a pointer for each part of a tile. Returns the pointer and the stride for an iteration.
    pub(super) fn tile_pointers(
        &mut self,
        runs: &mut Runs,
        number: usize,
        cuts: Cuts,
        name: String,
        stride: String,
    ) -> (String, String) {
        let (stream, j) = (&runs.plan.streams[number], runs.name("j"));
        if stream.is_mapped() {
            return (name.clone(), self.declare_tracked(runs, stream, &runs.track(number, 0), &name, stride));
        }
        if cuts.is_mapped {
            self.declare_tracked(
                runs,
                stream,
                &runs.track(number, 0),
                &format!("{name}_round"),
                stride.clone(),
            );
            runs.line(format!("const long *{name}_map = {}.map;", runs.track(number, 0)));
        }
        let tiled = Tiled { number, stream, cuts, name, stride };
        let (name, next) = (tiled.name.clone(), format!("{}_next", tiled.name));
        match cuts.parts {
            1 => (name.clone(), self.declare_part(runs, &tiled, &name, 0)),
            2 => {
                let strides =
                    [self.declare_part(runs, &tiled, &name, 0), self.declare_part(runs, &tiled, &next, 1)];
                let chosen = |before, after| format!("({j} < {} ? {before} : {after})", cuts.first);
                let is_alike = strides[0] == strides[1];
                (chosen(&name, &next), if is_alike { tiled.stride } else { chosen(&strides[0], &strides[1]) })
            }
            _ => (self.declare_parts(runs, &tiled), tiled.stride),
        }
    }

    /// One of a tile's one or two pointers. Returns its stride.
    fn declare_part(&mut self, runs: &mut Runs, tiled: &Tiled, name: &str, part: usize) -> String {
        let Tiled { number, stream, cuts, .. } = *tiled;
        let (mut stride, lead) = (tiled.stride.clone(), (cuts.lead(stream) * part as i64).to_string());
        let declaration = if cuts.has_fixed_pointers() {
            let first = format!("{name}_first");
            stride = self.declare_tracked(runs, stream, &runs.track(number, part), &first, stride);
            format!(
                "{} = {};",
                self.declare_pointer(stream.ty, name),
                self.at_tile(runs, stream, &first, &stride)
            )
        } else if cuts.is_mapped {
            self.part_pointer(runs, tiled, name, &lead)
        } else {
            self.part_by_cursor(runs, stream, name, &lead)
        };
        runs.tile_lines.push(declaration);
        stride
    }

    /// An array of a tile's pointers. Returns the one for an iteration.
    fn declare_parts(&mut self, runs: &mut Runs, tiled: &Tiled) -> String {
        let Tiled { stream, cuts, ref name, ref stride, .. } = *tiled;
        let (part, pointer) = (format!("{name}_part"), format!("{name}_pointer"));
        let lines = [
            self.declare_pointer(stream.ty, &format!("{name}[{}]", cuts.parts)) + ";",
            format!("long {part} = 0;"),
            format!("for (; {part} < {}; {part}++) {{", cuts.parts),
            self.part_pointer(runs, tiled, &pointer, &product(&part, &cuts.lead(stream).to_string())),
            format!("{name}[{part}] = {pointer};"),
            "}".to_owned(),
        ];
        let chosen =
            format!("{name}[({} + {}) / {}]", runs.name("j"), cuts.spacing - cuts.first, cuts.spacing);
        if cuts.needs_new_pointers {
            runs.tile_lines.extend(lines);
            return chosen;
        }
        runs.lines.extend(lines);
        format!("(({}){})", self.declare_pointer(stream.ty, ""), self.at_tile(runs, stream, &chosen, stride))
    }

    /// A pointer for the run's first tile, moved on to the current one.
    fn at_tile(&mut self, runs: &Runs, stream: &Stream, first: &str, stride: &str) -> String {
        let elements = product(&runs.name("k"), stride);
        format!("upcr_stream(upcr_bytes_on({first}, {elements} * (long){}))", self.element_size(stream.ty))
    }

    /// The declaration of a pointer for the part that lies `lead` elements on from the current iteration.
    fn part_pointer(&mut self, runs: &Runs, tiled: &Tiled, name: &str, lead: &str) -> String {
        let Tiled { stream, name: ref whole, ref stride, .. } = *tiled;
        if !tiled.cuts.is_mapped {
            let place = self.stream_place(stream, lead);
            return self.stream_declaration(stream, name, format!("upcr_at({place})"));
        }
        let mut bytes = format!("{whole}_map[{}]", sum(&product(&runs.name("k"), stride), lead));
        if lead != "0" {
            bytes += &format!(" - ({lead}) * (long){}", self.element_size(stream.ty));
        }
        format!(
            "{} = upcr_stream(upcr_bytes_on({whole}_round, {bytes}));",
            self.declare_pointer(stream.ty, name)
        )
    }

    /// The same for a stream whose blocks hold several tiles. It divides only when it enters another.
    fn part_by_cursor(&mut self, runs: &mut Runs, stream: &Stream, name: &str, lead: &str) -> String {
        let (position, place) = (self.stream_position(stream), self.stream_place(stream, lead));
        let (block, size) = (stream.block, self.element_size(stream.ty));
        // A stepped pointer's position counts from its own block.
        if matches!(stream.first.base, Base::Counter(_)) {
            return self.stream_declaration(stream, name, format!("upcr_at({place})"));
        }
        runs.lines.extend([
            format!("long {name}_block = upcr_no_block();"),
            format!("{PHASELESS} {name}_origin = 0;"),
        ]);
        runs.tile_lines.push(format!(
            "if (upcr_enters_block(&{name}_block, {}, {block})) {name}_origin = upcr_add_indefinite({place}, -({position}), {size});",
            sum(&position, lead)
        ));
        self.stream_declaration(
            stream,
            name,
            format!("upcr_at(upcr_add_indefinite({name}_origin, {position}, {size}))"),
        )
    }

    pub(super) fn tile_loop(&mut self, runs: &mut Runs, routes: &[Route], per_block: i64, cuts: &[Cuts]) {
        let [run, k, j] = ["run", "k", "j"].map(|purpose| runs.name(purpose));
        let iteration = |stream: &Stream| if stream.is_mapped() { format!("({k} + {j})") } else { j.clone() };
        let (step, body) = self
            .with_routes(runs, routes, iteration, |this, runs| (this.advance(runs, "1"), this.body(runs)));
        let jump = match runs.plan.ownership {
            Some(_) => format!(", {}", self.advance(runs, &format!("{per_block} * (upcr_threads() - 1L)"))),
            None => String::new(),
        };
        runs.line(format!("for (; {k} < {run}.count; {k} += {per_block}{jump}) {{"));
        runs.line(format!("long {j} = 0;"));
        runs.lines.append(&mut runs.tile_lines);
        // Unrolled, each iteration knows its pointer. With only one, a loop is the surer way to vectors.
        let is_cut = cuts.iter().any(|cuts| cuts.parts > 1);
        runs.line(format!("#pragma GCC unroll {}", if is_cut { per_block } else { per_block.min(8) }));
        runs.lines.extend([format!("for (; {j} < {per_block}; {j}++, {step}){body}"), "}".to_owned()]);
    }
}
