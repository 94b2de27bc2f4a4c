use gc::closure;

fn main() {
    let _ = closure!([n = 1] n + 1);
}
