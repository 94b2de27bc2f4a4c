use gc::{Gc, Trace};
use std::collections::HashMap;

struct Salted(Gc<Table>);

#[derive(Trace)]
struct Table {
    rows: HashMap<u8, u8, Salted>,
}

fn main() {}
