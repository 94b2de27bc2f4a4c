//! Makes the error about an inferred bound say which `bound` to write.
//!
//! A bound that may be the wrong one is not written as `Trace`, but as a trait of its own that means
//! the same, and carries the advice.

use crate::bounds::{Need, Reason};
use crate::parse::Item;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;

/// The name and the definition of the trait for `needs[index]`, unless it is plainly needed.
pub fn stand_in(item: &Item, needs: &[Need], index: usize) -> Option<(Ident, TokenStream)> {
    let (owner, library) = (&item.input.ident, &item.library);
    let ty = source(&needs[index].ty);
    let others = (needs.iter().enumerate())
        .filter(|&(each, _)| each != index)
        .map(|(_, need)| format!("{}: Trace", source(&need.ty)));
    let others = others.collect::<Vec<_>>().join(", ");

    let (name, advice) = match &needs[index].reason {
        Reason::Held => return None,
        Reason::Argument(user) => (
            format_ident!("__InferredTrace{index}"),
            format!(
                "if `{user}` does not need that, write `#[trace(bound = \"{others}\")]` on `{owner}`"
            ),
        ),
        // The error for an overflow cannot be worded, but it does show the trait's name.
        Reason::Associated => (
            format_ident!(
                "Trace_or_on_overflow_declare_that_in_the_trait_and_omit_it_from_bound_{index}"
            ),
            format!(
                "a generic type that holds `{owner}` needs `#[trace(bound = \"{ty}: Trace\")]`"
            ),
        ),
    };
    // Braces in the message would be read as placeholders.
    let rest = format!("which `{owner}` asks of `{ty}`: {advice}");
    let rest = rest.replace('{', "{{").replace('}', "}}");
    let message = format!("`{{Self}}` does not implement `Trace`, {rest}");
    let definition = quote! {
        #[doc(hidden)]
        #[diagnostic::on_unimplemented(message = #message)]
        pub trait #name: #library::Trace {}

        #[diagnostic::do_not_recommend]
        impl<__GcAny: #library::Trace + ?::core::marker::Sized> #name for __GcAny {}
    };
    Some((name, definition))
}

/// A type as a person would write it.
fn source(ty: &TokenStream) -> String {
    let spaced = ty.to_string();
    (spaced.replace(" ::", "::").replace(":: ", "::"))
        .replace("< ", "<")
        .replace(" >", ">")
}
