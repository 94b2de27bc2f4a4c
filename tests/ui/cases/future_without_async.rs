use gc::future;

fn main() {
    let _ = future!([] || 1);
}
