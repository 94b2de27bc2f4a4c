use gc::WeakMap;

fn shorten<'a>(long: WeakMap<u8, &'static str>) -> WeakMap<u8, &'a str> {
    long
}

fn main() {}
