use gc::{Gc, Trace};

struct Socket(*const u8);

#[derive(Trace)]
struct Server {
    name: String,
    socket: Socket,
}

fn main() {
    Gc::new(Server { name: String::new(), socket: Socket(&0) });
}
