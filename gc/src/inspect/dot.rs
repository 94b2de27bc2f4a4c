//! Drawing a snapshot with Graphviz.

use super::names::{TypeNames, WordMap};
use super::snapshot::{Link, NodeIndex};
use super::{ObjectInfo, Snapshot};
use std::fmt::{self, Write as _};
use std::io::{self, BufWriter, Write};

const DEFAULT_MAX_OBJECTS: usize = 500;
/// Graphviz refuses a quoted string past 16 KiB, so a long one is written as a sum of pieces.
const PIECE: usize = 1024;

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
        let kept_for_garbage = (self.nodes.len() - self.reached.len()).min(max_objects / 4);
        let reachable = self
            .reached
            .iter()
            .copied()
            .take(max_objects - kept_for_garbage);
        let drawn: Vec<_> = reachable.chain(self.garbage()).take(max_objects).collect();
        let numbers: WordMap<NodeIndex, usize> = drawn.iter().copied().zip(0..).collect();

        let mut out = BufWriter::new(out);
        let caption = format!(
            "{} of {} objects (at most {max_objects} are drawn). Blue: roots. Dashed: uncollected garbage.",
            drawn.len(),
            self.nodes.len()
        );
        let caption = Quoted(&caption);
        writeln!(
            out,
            "digraph heap {{
  graph [rankdir=LR, fontname=sans, fontsize=10, label={caption}];
  node [shape=box, style=rounded, fontname=sans, fontsize=11];
  edge [fontname=sans, fontsize=10];"
        )?;
        let names = self.type_names();
        for (number, &index) in drawn.iter().enumerate() {
            write_object(&mut out, self.info(index), number, &names)?;
            self.write_edges(&mut out, self.info(index), &numbers)?;
        }
        writeln!(out, "}}")?;
        out.flush()
    }

    /// Equal edges are drawn as one, with their number.
    fn write_edges(
        &self,
        out: &mut impl Write,
        object: ObjectInfo<'_>,
        numbers: &WordMap<NodeIndex, usize>,
    ) -> io::Result<()> {
        let links = object
            .links()
            .iter()
            .filter(|link| numbers.contains_key(&link.target));
        let mut repeats = WordMap::<Link, usize>::default();
        links
            .clone()
            .for_each(|&link| *repeats.entry(link).or_default() += 1);
        let style = if object.is_reachable() {
            ""
        } else {
            ", style=dashed, color=gray45"
        };
        for link in links {
            let name = self.labels.name(link.label).unwrap_or_default();
            let label = match repeats.remove(link) {
                None => continue,
                Some(1) => name.into(),
                Some(times) => format!("{name} ×{times}"),
            };
            let (from, to) = (numbers[&object.index], numbers[&link.target]);
            writeln!(out, "  n{from} -> n{to} [label={}{style}];", Quoted(&label))?;
        }
        Ok(())
    }
}

fn write_object(
    out: &mut impl Write,
    object: ObjectInfo<'_>,
    number: usize,
    names: &TypeNames,
) -> io::Result<()> {
    let mut lines = object.holder_titles();
    lines.push(names.of(object.type_name()).into());
    lines.push(format!("{} B", object.bytes()));
    let style = match (object.is_root(), object.is_reachable()) {
        (true, _) => r#", style="rounded,filled,bold", fillcolor=lightblue"#,
        (false, true) => "",
        (false, false) => r#", style="rounded,dashed", color=gray45, fontcolor=gray45"#,
    };
    writeln!(
        out,
        "  n{number} [label={}{style}];",
        Quoted(&lines.join("\n"))
    )
}

/// Controls and Unicode's noncharacters are not. They include all that XML, and so SVG, forbids.
fn is_text(character: char) -> bool {
    let ends_a_plane = u32::from(character) & 0xfffe == 0xfffe;
    !(character.is_control() || ends_a_plane || matches!(character, '\u{fdd0}'..='\u{fdef}'))
}

/// A DOT string that Graphviz shows as the text that it is.
struct Quoted<'a>(&'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for (index, character) in self.0.chars().enumerate() {
            if index % PIECE == PIECE - 1 {
                f.write_str("\" + \"")?;
            }
            match character {
                '"' | '\\' => write!(f, "\\{character}")?,
                '\n' => f.write_str("\\n")?,
                '&' => f.write_str("&amp;")?,
                other if !is_text(other) => write!(f, "\\{}", other.escape_unicode())?,
                other => f.write_char(other)?,
            }
        }
        f.write_char('"')
    }
}
