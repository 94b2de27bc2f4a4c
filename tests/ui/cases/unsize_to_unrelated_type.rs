use gc::{Gc, unsize};

fn main() {
    let number = Gc::new(1_u8);
    let _: Gc<u64> = unsize!(number => u64);
}
