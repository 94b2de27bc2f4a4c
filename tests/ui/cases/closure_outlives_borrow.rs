use gc::closure;

fn main() {
    let closure = {
        let text = String::new();
        let text = &text;
        closure!([] || text.len())
    };
    closure();
}
