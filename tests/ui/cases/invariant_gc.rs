use gc::Gc;

fn shorten<'a>(long: Gc<&'static str>) -> Gc<&'a str> {
    long
}

fn main() {}
