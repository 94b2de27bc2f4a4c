use gc::Weak;

fn shorten<'a>(long: Weak<&'static str>) -> Weak<&'a str> {
    long
}

fn main() {}
