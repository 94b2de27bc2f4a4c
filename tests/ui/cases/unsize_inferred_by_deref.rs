use gc::{Gc, unsize};

fn main() {
    let text = Gc::new(String::new());
    let _: Gc<str> = unsize!(text);
}
