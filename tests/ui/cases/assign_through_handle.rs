use gc::Gc;

fn main() {
    let number = Gc::new(1);
    *number = 2;
}
