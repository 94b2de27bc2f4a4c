use gc::future;

fn main() {
    let _ = future!([n = 0_u8] async { n });
}
