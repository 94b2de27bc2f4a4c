use gc::closure;

fn main() {
    let _ = closure!([n = 0] || *n += 1);
}
