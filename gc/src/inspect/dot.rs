//! Drawing a snapshot with Graphviz.

use super::Snapshot;
use super::names::WordMap;
use super::snapshot::{Link, NodeIndex};
use std::io::{self, BufWriter, Write};

const DEFAULT_MAX_OBJECTS: usize = 500;
/// Graphviz refuses a quoted string past 16 KiB, so a long one is written as a sum of pieces.
const PIECE: usize = 1024;
const ROOT_STYLE: &str = r#", style="rounded,filled,bold", fillcolor=lightblue"#;
const GARBAGE_STYLE: &str = r#", style="rounded,dashed", color=gray45, fontcolor=gray45"#;

impl Snapshot {
    /// Writes up to 500 objects as a Graphviz graph. See [`Snapshot::write_dot_up_to`].
    ///
    /// # Errors
    ///
    /// If `out` does.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut dot = Vec::new();
    /// gc::inspect::snapshot().write_dot(&mut dot)?;
    /// assert!(dot.starts_with(b"digraph"));
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn write_dot(&self, out: impl Write) -> io::Result<()> {
        self.write_dot_up_to(out, DEFAULT_MAX_OBJECTS)
    }

    /// Writes up to `max_objects` objects as a Graphviz graph, whose caption says how many it has.
    ///
    /// Roots are blue, and uncollected garbage is grey and dashed. If not all fit, it draws those
    /// nearest to the roots, and keeps up to a quarter of the room for garbage.
    ///
    /// # Errors
    ///
    /// If `out` does.
    ///
    /// # Examples
    ///
    /// ```
    /// let numbers: Vec<_> = (0..10).map(gc::Gc::new).collect();
    /// let mut dot = Vec::new();
    /// gc::inspect::snapshot().write_dot_up_to(&mut dot, 3)?;
    /// assert!(String::from_utf8_lossy(&dot).contains("3 of 10 objects"));
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn write_dot_up_to(&self, out: impl Write, max_objects: usize) -> io::Result<()> {
        let all = self.nodes.len();
        let for_reachable = max_objects - (all - self.reached.len()).min(max_objects / 4);
        let reachable = self.reached.iter().copied().take(for_reachable);
        let drawn: Vec<_> = reachable.chain(self.garbage()).take(max_objects).collect();
        let numbers: WordMap<NodeIndex, usize> = drawn.iter().copied().zip(0..).collect();

        let mut out = BufWriter::new(out);
        let caption = quoted(&format!(
            "{} of {all} objects (at most {max_objects} are drawn). Blue: roots. Dashed: uncollected garbage.",
            drawn.len(),
        ));
        writeln!(
            out,
            "digraph heap {{
  graph [rankdir=LR, fontname=sans, fontsize=10, label={caption}];
  node [shape=box, style=rounded, fontname=sans, fontsize=11];
  edge [fontname=sans, fontsize=10];"
        )?;
        let names = self.type_names();
        for (from, &index) in drawn.iter().enumerate() {
            let object = self.info(index);
            let (style, edge_style) = match (object.is_root(), object.is_reachable()) {
                (true, _) => (ROOT_STYLE, ""),
                (false, true) => ("", ""),
                (false, false) => (GARBAGE_STYLE, ", style=dashed, color=gray45"),
            };
            let mut lines = object.holder_titles();
            lines.push(names.of(object.type_name()));
            lines.push(format!("{} B", object.bytes()));
            let label = quoted(&lines.join("\n"));
            writeln!(out, "  n{from} [label={label}{style}];")?;
            for (to, label) in self.arrows(object.links(), &numbers) {
                writeln!(out, "  n{from} -> n{to} [label={label}{edge_style}];")?;
            }
        }
        writeln!(out, "}}")?;
        out.flush()
    }

    /// The target and label of each edge to a drawn object. Equal ones are drawn as one, with their number.
    fn arrows(&self, links: &[Link], numbers: &WordMap<NodeIndex, usize>) -> Vec<(usize, String)> {
        let mut repeats = WordMap::<Link, usize>::default();
        for &link in links.iter().filter(|it| numbers.contains_key(&it.target)) {
            *repeats.entry(link).or_default() += 1;
        }
        let arrow = |link: &Link| {
            let name = self.labels.name(link.label).unwrap_or_default();
            let label = match repeats.remove(link)? {
                1 => quoted(name),
                times => quoted(&format!("{name} ×{times}")),
            };
            Some((numbers[&link.target], label))
        };
        links.iter().filter_map(arrow).collect()
    }
}

/// Controls and Unicode's noncharacters are not. They include all that XML, and so SVG, forbids.
fn is_text(character: char) -> bool {
    let ends_a_plane = u32::from(character) & 0xfffe == 0xfffe;
    !(character.is_control() || ends_a_plane || matches!(character, '\u{fdd0}'..='\u{fdef}'))
}

/// A DOT string that Graphviz shows as the text that it is.
fn quoted(text: &str) -> String {
    let mut escaped = String::new();
    for (index, character) in text.chars().enumerate() {
        if index % PIECE == PIECE - 1 {
            escaped += "\" + \"";
        }
        match character {
            '"' | '\\' | '\n' => escaped.extend(character.escape_default()),
            '&' => escaped += "&amp;",
            other if !is_text(other) => escaped += &format!("\\{}", other.escape_unicode()),
            other => escaped.push(other),
        }
    }
    format!("\"{escaped}\"")
}
