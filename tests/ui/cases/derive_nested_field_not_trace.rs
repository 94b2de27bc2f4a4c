use gc::Trace;

struct Socket;

#[derive(Trace)]
enum Server {
    Listening(u16, Vec<Option<Socket>>),
}

fn main() {}
