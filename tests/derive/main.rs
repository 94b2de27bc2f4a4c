//! `#[derive(Trace)]` on every shape of type. What it refuses is in `tests/ui`.

#![forbid(unsafe_code)]
#![warn(clippy::pedantic)]

mod attributes;
mod bounds;
mod cycle;
mod foreign;
mod hygiene;
mod law;
mod scale;
mod shapes;

/// Neither `Trace` nor `Send`.
struct Opaque {
    _local: std::marker::PhantomData<*const ()>,
}

#[allow(non_upper_case_globals, reason = "it stands for a unit struct")]
const Opaque: Opaque = Opaque {
    _local: std::marker::PhantomData,
};
