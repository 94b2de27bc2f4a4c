use gc::{Gc, Trace};

struct Socket;

#[derive(Trace)]
struct Server {
    name: String,
    socket: Socket,
}

fn main() {
    Gc::new(Server { name: String::new(), socket: Socket });
}
