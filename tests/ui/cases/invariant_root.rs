use gc::Root;

fn shorten<'a>(long: Root<&'static str>) -> Root<&'a str> {
    long
}

fn main() {}
