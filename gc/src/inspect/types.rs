//! Totals by type, and the difference between two snapshots.

use super::Snapshot;
use super::names::TypeNames;
use super::snapshot::Node;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

/// The objects of one type in a [`Snapshot`].
///
/// # Examples
///
/// ```
/// use gc::{Gc, inspect};
///
/// let number = Gc::new(1_u8);
/// let totals = inspect::snapshot().types();
/// assert_eq!((totals[0].type_name, totals[0].objects), ("u8", 1));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TypeTotal {
    /// The type, as [`std::any::type_name`] gives it.
    pub type_name: &'static str,
    /// How many there are.
    pub objects: usize,
    /// The size of their headers and values.
    pub own_bytes: usize,
    /// The size of the buffers that they own.
    pub owned_bytes: usize,
}

impl TypeTotal {
    fn bytes(&self) -> usize {
        self.own_bytes.saturating_add(self.owned_bytes)
    }

    fn add(&mut self, node: &Node) {
        self.type_name = node.type_name;
        self.objects += 1;
        self.own_bytes += node.own_bytes;
        self.owned_bytes = self.owned_bytes.saturating_add(node.owned_bytes);
    }
}

/// How one type differs between two snapshots.
///
/// # Examples
///
/// ```
/// use gc::{Gc, inspect};
///
/// let number = Gc::new(1_u8);
/// let before = inspect::snapshot();
/// drop(number);
/// let changes = inspect::snapshot().since(&before).types;
/// assert_eq!((changes[0].type_name, changes[0].objects), ("u8", -1));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TypeChange {
    /// The type, as [`std::any::type_name`] gives it.
    pub type_name: &'static str,
    /// The rise in the number of objects.
    pub objects: isize,
    /// The rise in their size, with the buffers that they own.
    pub bytes: isize,
}

/// What changed between two snapshots. Made by [`Snapshot::since`]. `Display` gives a table.
///
/// # Examples
///
/// ```
/// use gc::{Gc, inspect};
///
/// let before = inspect::snapshot();
/// let number = Gc::new(1_u8);
/// let diff = inspect::snapshot().since(&before);
/// assert!(diff.to_string().contains("u8"));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Diff {
    /// Each type that changed, the one that grew most first.
    pub types: Vec<TypeChange>,
}

impl Snapshot {
    /// The totals for each type, the largest first.
    ///
    /// # Examples
    ///
    /// ```
    /// let numbers = [gc::Gc::new(1_u8), gc::Gc::new(2)];
    /// let types = gc::inspect::snapshot().types();
    /// assert_eq!((types[0].type_name, types[0].objects), ("u8", 2));
    /// ```
    #[must_use]
    pub fn types(&self) -> Vec<TypeTotal> {
        let mut by_name = BTreeMap::<_, TypeTotal>::new();
        for node in &self.nodes {
            by_name.entry(node.type_name).or_default().add(node);
        }
        let mut types: Vec<_> = by_name.into_values().collect();
        types.sort_by_key(|total| Reverse(total.bytes()));
        types
    }

    /// What grew and shrank between `earlier` and this snapshot, by type.
    ///
    /// # Examples
    ///
    /// ```
    /// let before = gc::inspect::snapshot();
    /// let five = gc::Gc::new(5_u8);
    /// let diff = gc::inspect::snapshot().since(&before);
    /// assert_eq!((diff.types[0].type_name, diff.types[0].objects), ("u8", 1));
    /// ```
    #[must_use]
    pub fn since(&self, earlier: &Snapshot) -> Diff {
        let mut by_name = BTreeMap::<_, TypeChange>::new();
        for (snapshot, sign) in [(self, 1), (earlier, -1)] {
            for total in snapshot.types() {
                let change = by_name.entry(total.type_name).or_default();
                change.type_name = total.type_name;
                change.objects += sign * total.objects as isize;
                change.bytes += sign * isize::try_from(total.bytes()).unwrap_or(isize::MAX);
            }
        }
        let changed = |change: &TypeChange| (change.objects, change.bytes) != (0, 0);
        let mut types: Vec<_> = by_name.into_values().filter(changed).collect();
        types.sort_by_key(|change| Reverse(change.bytes));
        Diff { types }
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (names, mut all) = (self.type_names(), TypeTotal::default());
        self.nodes.iter().for_each(|node| all.add(node));
        all.type_name = "(total)";
        f.write_str("   objects    own bytes  owned bytes  type")?;
        self.types().iter().chain([&all]).try_for_each(|row| {
            let (objects, own, owned) = (row.objects, row.own_bytes, row.owned_bytes);
            let name = names.of(row.type_name);
            write!(f, "\n{objects:>10} {own:>12} {owned:>12}  {name}")
        })
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = TypeNames::new(self.types.iter().map(|change| change.type_name));
        f.write_str("   objects        bytes  type")?;
        self.types.iter().try_for_each(|row| {
            let name = names.of(row.type_name);
            write!(f, "\n{:>+10} {:>+12}  {name}", row.objects, row.bytes)
        })
    }
}
