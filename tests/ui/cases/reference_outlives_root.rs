use gc::{Gc, Root};

fn main() {
    let root = Root::new(Gc::new(1));
    let reference = &*root;
    drop(root);
    println!("{reference}");
}
