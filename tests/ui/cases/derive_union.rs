use gc::{Gc, Trace};

#[derive(Trace)]
union Bits {
    integer: u32,
    float: f32,
}

fn main() {
    Gc::new(Bits { integer: 1 });
}
