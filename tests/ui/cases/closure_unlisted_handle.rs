use gc::{Gc, closure};

fn main() {
    let (listed, forgotten) = (Gc::new(1), Gc::new(2));
    let _ = closure!([listed] || **listed + *forgotten);
}
