#![deny(unused_must_use)]

use gc::{Gc, Root, closure};

fn main() {
    Root::new(Gc::new(1));
    Root::named(Gc::new(1), "one");
    Gc::try_new(1).unwrap_err().into_inner();
    closure!([] || 1);
}
