use gc::Gc;

fn main() {
    let handle = Gc::new(1);
    let reference = &*handle;
    drop(handle);
    println!("{reference}");
}
