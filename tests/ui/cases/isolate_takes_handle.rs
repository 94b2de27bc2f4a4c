fn main() {
    let (isolate, five) = (gc::Isolate::spawn(|| 0), gc::Gc::new(5));
    isolate.call(move |number| *number += *five);
}
