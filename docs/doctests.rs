//! Runs the Rust blocks of the manual as doctests. Each page takes one line.

#![cfg(doctest)]

macro_rules! pages {
    ($($(#[$only:meta])* $name:ident: $path:literal,)+) => {$(
        $(#[$only])*
        #[doc = include_str!($path)]
        mod $name {}
    )+};
}

pages! {
    readme: "../README.md",
    contract: "contract.md",
    derive: "derive.md",
    guide: "guide.md",
    isolate: "isolate.md",
    lifecycle: "lifecycle.md",
    migration: "migration.md",
    testing: "testing.md",
    tuning: "tuning.md",
    #[cfg(feature = "serde")]
    serde: "serde.md",
    #[cfg(feature = "heapsnapshot")]
    inspect: "inspect.md",
}
