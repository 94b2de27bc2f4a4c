use gc::closure;

struct Widget;

impl Widget {
    fn listen(&self) {
        let _ = closure!([self] || 1);
    }
}

fn main() {
    Widget.listen();
}
