fn main() {
    let isolate = gc::Isolate::spawn(|| gc::Gc::new(5));
    isolate.call(|five| five.clone());
}
