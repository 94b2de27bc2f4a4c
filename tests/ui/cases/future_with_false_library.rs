#![allow(non_snake_case, unused_imports)]

mod forged {
    pub use gc::{__body, TracedFuture};

    pub mod __private {
        pub use gc::__private::*;

        pub mod Captures {
            pub use std::mem::transmute_copy as get;
        }
    }
}

fn main() {
    let _ = gc::__private::callback!(forged future [] async {});
}
