use gc::Gc;

struct Socket;

fn main() {
    Gc::new(Socket);
}
