//! Writes the impl.
//!
//! No user item may get code into these methods. So they call only inherent functions of `Tracer`,
//! which the signature of `trace` forces to be the real one, and they bind fields with `ref`, which
//! cannot be read as a constant and involves no `Deref`.

use crate::bounds;
use crate::parse::{Field, Item, Variant};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Generics, Member};

pub fn implementation(item: &Item) -> TokenStream {
    let methods = if item.skip {
        skipping_methods(item)
    } else {
        tracing_methods(item)
    };
    impl_block(item, &bounds::generics(item), &methods)
}

/// The impl that goes with an error.
pub fn stub(item: &Item) -> TokenStream {
    impl_block(item, &item.input.generics, &skipping_methods(item))
}

fn impl_block(item: &Item, generics: &Generics, methods: &TokenStream) -> TokenStream {
    let library = &item.library;
    let name = &item.input.ident;
    let (parameters, arguments, where_clause) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        unsafe impl #parameters #library::Trace for #name #arguments #where_clause {
            #methods
        }
    }
}

fn skipping_methods(item: &Item) -> TokenStream {
    let library = &item.library;
    quote! {
        #[inline]
        fn trace(&self, _: &mut #library::Tracer) {}

        #[inline]
        fn __has_user_drop(&self) -> ::core::primitive::bool {
            <#library::Tracer>::__needs_drop::<Self>()
        }
    }
}

fn tracing_methods(item: &Item) -> TokenStream {
    let library = &item.library;
    let tracer_type = quote!(<#library::Tracer>);
    let tracer = format_ident!("__gc_tracer", span = Span::mixed_site());

    let trace = match_fields(item, |fields| {
        let values = fields.iter().map(|field| &field.value);
        quote!(#(#tracer_type::__part(#tracer, #values);)*)
    });
    let trace_named = match_fields(item, |fields| {
        let labels = fields.iter().map(|field| &field.label);
        let values = fields.iter().map(|field| &field.value);
        quote!(#(#tracer_type::__named_part(#tracer, #labels, #values);)*)
    });
    let owned_bytes = match_fields(item, |fields| {
        let values = fields.iter().map(|field| &field.value);
        quote!(0 #(+ #tracer_type::__bytes_of(#values))*)
    });
    let skipped = item.fields().filter(|field| field.skip).map(|f| f.ty);

    quote! {
        #[inline]
        fn trace(&self, #tracer: &mut #library::Tracer) {
            if !#tracer_type::__is_plain_data(self) {
                #trace
            }
        }

        #[inline]
        fn __trace_named(&self, #tracer: &mut #library::Tracer) {
            if !#tracer_type::__is_plain_data(self) {
                #trace_named
            }
        }

        #[inline]
        fn __owned_bytes(&self) -> ::core::primitive::usize {
            #owned_bytes
        }

        #[inline]
        fn __has_user_drop(&self) -> ::core::primitive::bool {
            #tracer_type::__answer(|| #tracer_type::__probe::<Self>().__implements_drop())
                #(|| #tracer_type::__needs_drop::<#skipped>())*
        }
    }
}

/// A traced field inside a match arm.
struct BoundField {
    /// What a snapshot calls it.
    label: String,
    /// Its part of the arm's pattern.
    pattern: TokenStream,
    /// An expression that borrows it as an `impl Trace`.
    value: TokenStream,
}

/// A `match` on `self`, with `body` of the traced fields in each arm.
fn match_fields(item: &Item, body: impl Fn(&[BoundField]) -> TokenStream) -> TokenStream {
    let arms = item.variants.iter().map(|variant| {
        let fields: Vec<_> = (variant.fields.iter().enumerate())
            .filter(|(_, field)| field.is_traced())
            .map(|(index, field)| bind(item, variant, field, index))
            .collect();
        let name = variant.name.map(generated).into_iter();
        let patterns = fields.iter().map(|field| &field.pattern);
        let body = body(&fields);
        quote!(Self #(::#name)* { #(#patterns,)* .. } => { #body })
    });
    quote!(match *self { #(#arms)* })
}

fn bind(item: &Item, variant: &Variant, field: &Field, index: usize) -> BoundField {
    let (member, name) = match &field.member {
        Member::Named(name) => (
            generated(name).into_token_stream(),
            name.unraw().to_string(),
        ),
        position => (position.to_token_stream(), index.to_string()),
    };
    let label = match variant.name {
        Some(variant) => format!("{}.{name}", variant.unraw()),
        None => name,
    };
    // The borrow starts and ends where the field's type does, so that an error underlines the type.
    let (start, end) = ends(field.ty);
    let binding = format_ident!("__gc_field_{index}", span = end);
    let borrow = quote_spanned!(start=> &*#binding);
    let library = &item.library;
    BoundField {
        label,
        pattern: quote!(#member: ref #binding),
        value: quote!(<#library::Tracer>::__field(#borrow)),
    }
}

/// The places of the first and last token, marked as generated so that lints pass over them.
fn ends(tokens: &impl ToTokens) -> (Span, Span) {
    let mut spans = (tokens.to_token_stream().into_iter())
        .map(|token| Span::mixed_site().located_at(token.span()));
    let start = spans.next().unwrap_or_else(Span::mixed_site);
    (start, spans.last().unwrap_or(start))
}

/// `name`, marked as generated, so that naming a deprecated field or variant gives no warning.
fn generated(name: &syn::Ident) -> syn::Ident {
    let mut name = name.clone();
    name.set_span(Span::call_site().located_at(name.span()));
    name
}
