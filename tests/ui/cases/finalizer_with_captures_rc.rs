use gc::Gc;

fn main() {
    let shared = std::rc::Rc::new(2);
    Gc::set_finalizer_with(&Gc::new(1), (), move |_, ()| drop(shared));
}
