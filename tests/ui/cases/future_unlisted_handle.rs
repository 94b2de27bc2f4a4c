use gc::{Gc, future};

fn main() {
    let (listed, forgotten) = (Gc::new(1), Gc::new(2));
    let _ = future!([listed] async { **listed + *forgotten });
}
