//! On a target whose emulated thread-locals the library does not expect, this must panic.

fn main() {
    drop(gc::Gc::new(0));
}
