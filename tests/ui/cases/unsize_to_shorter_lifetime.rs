use gc::{Gc, unsize};

fn shorten<'a>(handle: Gc<&'static str>) -> Gc<&'a str> {
    unsize!(handle => &'a str)
}

fn main() {}
