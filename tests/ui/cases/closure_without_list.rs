use gc::closure;

fn main() {
    let _ = closure!(|n: u8| n);
}
