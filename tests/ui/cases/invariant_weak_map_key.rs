use gc::WeakMap;

fn shorten<'a>(long: WeakMap<&'static str, u8>) -> WeakMap<&'a str, u8> {
    long
}

fn main() {}
