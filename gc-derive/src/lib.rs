//! `#[derive(Trace)]` for `unknot-gc`. Use it through that crate, as `gc::Trace`.

mod bounds;
mod expand;
mod parse;
mod validate;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// Implements `Trace` for a struct or an enum, by tracing each of its fields.
#[proc_macro_derive(Trace, attributes(trace))]
pub fn derive_trace(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let mut errors = Vec::new();
    let item = parse::item(&input, &mut errors);
    if errors.is_empty() {
        errors.extend(validate::item(&item).err());
    }
    if errors.is_empty() {
        return expand::implementation(&item).into();
    }
    // With an impl in place, the mistake is not reported again at each use of the type.
    let mut output = expand::stub(&item);
    output.extend(errors.into_iter().map(syn::Error::into_compile_error));
    output.into()
}
