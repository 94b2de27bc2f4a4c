use gc::Gc;

fn main() {
    let (object, owner) = (Gc::new(1), Gc::new(2));
    Gc::set_finalizer(&object, move |_| drop(owner));
}
