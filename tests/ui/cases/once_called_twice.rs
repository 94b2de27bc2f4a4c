use gc::once;

fn main() {
    let once = once!([] || 1);
    once.call(());
    once.call(());
}
