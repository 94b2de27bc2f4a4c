use gc::Trace;

struct Socket(*const u8);

#[derive(Trace)]
enum Server {
    Listening(u16, Vec<Option<Socket>>),
}

fn main() {}
