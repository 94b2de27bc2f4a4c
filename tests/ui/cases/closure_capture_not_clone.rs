use gc::closure;

fn main() {
    let lock = std::sync::Mutex::new(1);
    let _ = closure!([lock] || lock.is_poisoned());
}
