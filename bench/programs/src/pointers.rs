//! The same names for `Gc` and for `Rc`, so that each program is written once.

pub mod with_gc {
    pub use gc::{Gc as Ptr, Trace, Weak, WeakMap, closure as callback, suspend};

    pub const COLLECTS: bool = true;

    pub type Callback = gc::Closure<dyn Fn(usize) -> usize>;
}

pub mod with_rc {
    pub use no_trace::Trace;
    use std::cell::RefCell;
    use std::collections::HashMap;
    pub use std::rc::{Rc as Ptr, Weak};

    pub const COLLECTS: bool = false;

    pub trait Trace {}

    impl<T: ?Sized> Trace for T {}

    pub type Callback = Ptr<Function>;

    pub struct Function<F: ?Sized = dyn Fn(usize) -> usize>(pub F);

    impl std::ops::Deref for Function {
        type Target = dyn Fn(usize) -> usize;

        fn deref(&self) -> &Self::Target {
            &self.0
        }
    }

    macro_rules! callback {
        ([$($name:ident),*] $function:expr) => {{
            $(let $name = $name.clone();)*
            std::rc::Rc::new(crate::pointers::with_rc::Function($function)) as Callback
        }};
    }
    pub(crate) use callback;

    pub struct NothingToSuspend;

    pub fn suspend() -> NothingToSuspend {
        NothingToSuspend
    }

    /// A table by address, which drops the entries of dead keys whenever it is full.
    pub struct WeakMap<K, V>(RefCell<Entries<K, V>>);

    /// The `Weak` keeps its address from being used again.
    type Entries<K, V> = HashMap<*const K, (Weak<K>, V)>;

    impl<K, V: Clone> WeakMap<K, V> {
        pub fn new() -> Self {
            Self(RefCell::default())
        }

        pub fn insert(&self, key: &Ptr<K>, value: V) {
            let mut entries = self.0.borrow_mut();
            if entries.len() == entries.capacity() {
                entries.retain(|_, (key, _)| key.strong_count() > 0);
                let live = entries.len();
                entries.reserve(live / 2);
            }
            entries.insert(Ptr::as_ptr(key), (Ptr::downgrade(key), value));
        }

        pub fn get(&self, key: &Ptr<K>) -> Option<V> {
            Some(self.0.borrow().get(&Ptr::as_ptr(key))?.1.clone())
        }
    }
}
