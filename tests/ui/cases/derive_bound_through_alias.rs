use gc::{Gc, Trace};

type Ptr<T> = Gc<T>;

#[derive(Trace)]
struct Edge<T: 'static, W>(Option<Ptr<T>>, W);

struct Foreign;

fn main() {
    Gc::new(Edge::<Foreign, u8>(None, 0));
}
