//! Writes a `.heapsnapshot` of a small graph. `check.js` has the same graph, and compares the two.

#![forbid(unsafe_code)]

use gc::{ExternalBytes, Gc, Root, Trace, WeakMap};
use std::cell::RefCell;
use std::fs::File;

/// `N` gives each object a type name of its own.
#[derive(Trace)]
struct Part<const N: char> {
    left: Link,
    right: Link,
    weight: ExternalBytes,
}

type Link = RefCell<Option<Gc<dyn Trace>>>;

/// An object whose own and owned bytes add up to `bytes`.
fn part<const N: char>(bytes: usize) -> Gc<Part<N>> {
    const HEADER: usize = 16;
    Gc::new(Part {
        left: Link::default(),
        right: Link::default(),
        weight: ExternalBytes::new(bytes - HEADER - size_of::<Part<N>>()),
    })
}

fn link<T: Trace + 'static>(from: &Link, to: &Gc<T>) {
    from.replace(Some(gc::unsize!(to.clone() => dyn Trace)));
}

/// The sizes are 1,000 times distinct powers of two, so that a sum says which objects are in it.
fn build() -> impl Sized {
    // A diamond, whose bottom leads back to its top.
    let (a, b) = (part::<'a'>(1_000), part::<'b'>(2_000));
    let (c, d) = (part::<'c'>(4_000), part::<'d'>(8_000));
    link(&a.left, &b);
    link(&a.right, &c);
    link(&b.left, &d);
    link(&c.left, &d);
    link(&d.left, &a);

    // Both roots reach `e`, so neither retains it.
    let e = part::<'e'>(16_000);
    link(&c.right, &e);

    // Only `b` retains this, though garbage points at it too.
    let quote = part::<'"'>(32_000);
    link(&b.right, &quote);
    let (x, y) = (part::<'x'>(64_000), part::<'y'>(128_000));
    link(&x.left, &y);
    link(&y.left, &x);
    link(&y.right, &quote);

    // The entry needs both its key, `e`, and its map.
    let map = WeakMap::new();
    map.insert(&e, part::<'v'>(256_000));

    (
        Root::named(a, "say \"hi\" \\n\n<b>é</b>"),
        Gc::new([e]),
        map,
    )
}

fn main() -> std::io::Result<()> {
    let path = std::env::args_os().nth(1).expect("usage: known_heap FILE");
    let _keep_the_garbage = gc::suspend();
    let _roots = build();
    gc::inspect::snapshot().write_heapsnapshot(File::create(path)?)
}
