use gc::{Gc, unsize};
use std::fmt::Debug;

fn shorten<'a>(handle: Gc<u8>) -> Gc<dyn Debug + 'a> {
    unsize!(handle)
}

fn main() {}
