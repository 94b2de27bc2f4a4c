use gc::{Closure, closure};

fn main() {
    let _: Closure<dyn Fn() -> &'static u8> = closure!([n = 0_u8] || n);
}
