use gc::{Gc, once};

fn main() {
    let (listed, forgotten) = (Gc::new(1), Gc::new(2));
    let _ = once!([listed] || *listed + *forgotten);
}
