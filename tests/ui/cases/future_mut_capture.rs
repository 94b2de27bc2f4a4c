use gc::future;

fn main() {
    let _ = future!([mut n = 0] async { *n += 1 });
}
