//! Writes the impl.
//!
//! No user item may get code into these methods. So they call only inherent functions of `Tracer`,
//! which the signature of `trace` forces to be the real one, and they bind fields with `ref`, which
//! cannot be read as a constant and involves no `Deref`.

use crate::bounds::{self, Bounds};
use crate::contents;
use crate::parse::{Field, Item, Treatment, Variant, With};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Generics, Ident, Member};

pub fn implementation(item: &Item) -> TokenStream {
    let methods = if item.skip {
        skipping_methods(item)
    } else {
        tracing_methods(item)
    };
    let contents = contents::methods(item);
    let Bounds { generics, traits } = bounds::infer(item);
    let block = impl_block(item, &generics, &quote!(#methods #contents));
    if traits.is_empty() {
        return block;
    }
    quote!(const _: () = { #traits #block };)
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
    let pass = pass();
    quote! {
        #[inline]
        fn trace(&self, _: &mut #library::Tracer) {}

        #[inline]
        fn __trace_named(&self, #pass: &mut #library::Tracer) {
            <#library::Tracer>::__skipped_type::<Self>(#pass);
        }

        #[inline]
        fn __has_user_drop(&self) -> ::core::primitive::bool {
            <#library::Tracer>::__needs_drop::<Self>()
        }
    }
}

fn tracing_methods(item: &Item) -> TokenStream {
    let library = &item.library;
    let tracer = quote!(<#library::Tracer>);
    let pass = pass();
    let acyclic = item.acyclic;
    let skipped_places = item.variants.iter().map(|each| skipped_places(item, each));
    let arms = item.variants.iter().map(|each| arm(item, each, &pass));
    let each_field = quote!(match *self { #(#arms)* });
    let unseen_drops = item.fields().filter_map(|field| match field.treatment {
        Treatment::Skipped => {
            let ty = field.ty;
            Some(quote!(#tracer::__needs_drop::<#ty>()))
        }
        // As with an impl by hand, the type is then never plain data.
        Treatment::With(_) => Some(quote!(true)),
        _ => None,
    });
    let packed_checks = (item.fields())
        .filter(|field| matches!(field.treatment, Treatment::Packed))
        .map(|Field { ty, .. }| quote!(#tracer::__packed_field::<#ty>();));
    // A `match` on an empty enum never returns.
    let owned_bytes = if item.fields().any(Field::is_traced) {
        quote! {
            let #pass: &mut ::core::primitive::usize = &mut 0;
            #each_field
            *#pass
        }
    } else {
        quote!(0)
    };

    quote! {
        #[inline]
        fn trace(&self, #pass: &mut #library::Tracer) {
            #(#packed_checks)*
            if !#tracer::__is_plain_data(self) {
                #each_field
            }
        }

        #[inline]
        fn __trace_named(&self, #pass: &mut #library::Tracer) {
            let #pass = &mut #tracer::__naming(#pass, self, #acyclic);
            #(#skipped_places)*
            #each_field
        }

        #[inline]
        fn __owned_bytes(&self) -> ::core::primitive::usize {
            #owned_bytes
        }

        #[inline]
        fn __has_user_drop(&self) -> ::core::primitive::bool {
            #tracer::__answer(|| #tracer::__probe::<Self>().__implements_drop())
                #(|| #unseen_drops)*
        }
    }
}

/// A match arm that gives each traced field of `variant` to `pass`.
fn arm(item: &Item, variant: &Variant, pass: &Ident) -> TokenStream {
    let mut patterns = Vec::new();
    let mut calls = Vec::new();
    for (index, field) in variant.fields.iter().enumerate() {
        if !field.is_traced() {
            continue;
        }
        let member = match &field.member {
            Member::Named(name) => generated(name).to_token_stream(),
            position => position.to_token_stream(),
        };
        let label = label(variant, field);
        // The call and its last arguments cover the field's type, so that an error underlines it.
        let (start, end) = ends(field.ty);
        let binding = format_ident!("__gc_field_{index}", span = end);
        let library = &item.library;
        let value = quote_spanned!(start=> &*#binding);
        patterns.push(quote!(#member: ref #binding));
        calls.push(match &field.treatment {
            // The block has the user's own span, so that `forbid(unsafe_code)` refuses it.
            Treatment::With(With { keyword, function }) => {
                let call =
                    quote!(<#library::Tracer>::__field_with(#pass, #label, #value, #function));
                let block = quote_spanned!(*keyword=> unsafe { #call });
                quote!(#[allow(clippy::undocumented_unsafe_blocks)] #block;)
            }
            _ => {
                let function = quote_spanned!(start=> <#library::Tracer>::__field);
                let probe = format_ident!("__gc_probe", span = start);
                let receiver = quote_spanned!(start=> |#probe| #probe);
                quote_spanned!(end=> #function(#pass, #label, #value, #receiver.__route());)
            }
        });
    }
    let name = variant.name.map(generated).into_iter();
    quote!(Self #(::#name)* { #(#patterns,)* .. } => { #(#calls)* })
}

/// A statement that names the skipped fields of `variant`, if `self` is one.
fn skipped_places(item: &Item, variant: &Variant) -> Option<TokenStream> {
    let (library, pass) = (&item.library, pass());
    let calls: Vec<_> = (variant.fields.iter().filter(|field| field.is_skipped()))
        .map(|field| {
            let (ty, label) = (field.ty, label(variant, field));
            quote!(<#library::Tracer>::__skipped_field::<#ty>(#pass, #label);)
        })
        .collect();
    let name = variant.name.map(generated).into_iter();
    (!calls.is_empty()).then(|| {
        quote!(match *self {
            Self #(::#name)* { .. } => { #(#calls)* }
            _ => {}
        })
    })
}

/// What snapshots call a field.
fn label(variant: &Variant, field: &Field) -> String {
    let name = match &field.member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(position) => position.index.to_string(),
    };
    match variant.name {
        Some(variant) => format!("{}.{name}", variant.unraw()),
        None => name,
    }
}

/// The argument that each method gives its fields to.
fn pass() -> Ident {
    format_ident!("__gc_pass", span = Span::mixed_site())
}

/// The places of the first and last token, marked as generated so that lints pass over them.
fn ends(tokens: &impl ToTokens) -> (Span, Span) {
    let mut spans = (tokens.to_token_stream().into_iter())
        .map(|token| Span::mixed_site().located_at(token.span()));
    let start = spans.next().unwrap_or_else(Span::mixed_site);
    (start, spans.last().unwrap_or(start))
}

/// `name`, marked as generated, so that naming a deprecated field or variant gives no warning.
fn generated(name: &Ident) -> Ident {
    let mut name = name.clone();
    name.set_span(Span::call_site().located_at(name.span()));
    name
}
