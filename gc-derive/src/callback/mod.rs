//! `closure!`, `once!` and `future!`.

mod expand;
mod parse;

use proc_macro2::TokenStream;

pub fn expand(input: TokenStream) -> TokenStream {
    syn::parse2(input).map_or_else(syn::Error::into_compile_error, |callback| {
        expand::callback(&callback)
    })
}
