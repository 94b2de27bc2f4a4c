use gc::closure;

fn main() {
    let pair = (1, 2);
    let _ = closure!([pair.0] || 1);
}
