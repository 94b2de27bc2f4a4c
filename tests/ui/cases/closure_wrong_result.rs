use gc::{Closure, closure};

fn main() {
    let _: Closure<dyn Fn(u8) -> u8> = closure!([] |_| "text");
}
