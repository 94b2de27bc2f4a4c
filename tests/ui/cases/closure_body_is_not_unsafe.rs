use gc::closure;

fn main() {
    let _ = closure!([n = 0_u8] || std::ptr::read(n));
}
