use gc::Gc;

fn main() {
    let local = 1;
    Gc::new(&local);
}
