//! Writes the impl.
//!
//! No user item may get code into these methods. So they call only the trait that they implement, and
//! inherent functions of the types that its signatures force to be the real ones. They bind fields with
//! `ref`, which cannot be read as a constant and involves no `Deref`.
//!
//! The compiler's time goes with the number of tokens here, and of the generic functions that they call.

use crate::bounds::{self, Bounds};
use crate::parse::{Field, Item, Treatment, Variant, With};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::collections::HashSet;
use syn::ext::IdentExt;
use syn::{Generics, Ident, Member};

/// The walk of a type with up to this many fields is inlined, so that tracing pays nothing for the other
/// kinds of walk. A larger one would be copied, with all that it calls, into many codegen units.
const MOST_FIELDS_INLINED: usize = 16;

pub fn implementation(item: &Item) -> TokenStream {
    let Bounds { generics, traits } = bounds::infer(item);
    let block = impl_block(item, &generics, item.skip);
    if traits.is_empty() {
        return block;
    }
    quote!(const _: () = { #traits #block };)
}

/// The impl that goes with an error.
pub fn stub(item: &Item) -> TokenStream {
    impl_block(item, &item.input.generics, true)
}

fn impl_block(item: &Item, generics: &Generics, is_skipped: bool) -> TokenStream {
    let (library, name) = (&item.library, &item.input.ident);
    let (parameters, arguments, where_clause) = generics.split_for_impl();
    let writer = Writer {
        item,
        tracer: quote!(#library::Tracer),
        walk: local("__gc_walk"),
        owner: local("__gc_owner"),
        facts: local("__gc_facts"),
    };
    let (walk_body, facts_body) = match is_skipped {
        true => writer.skipping_bodies(),
        false => (writer.walk_body(), writer.facts_body()),
    };
    let Writer {
        tracer,
        walk,
        facts,
        ..
    } = &writer;
    let inline = (item.fields().count() <= MOST_FIELDS_INLINED)
        .then(|| quote!(#[cfg_attr(not(debug_assertions), inline(always))]));
    let allowance = mentions_deprecation(item).then(|| quote!(#[allow(deprecated)]));
    let marker = item.skip.then(
        || quote!(#library::Tracer!(#allowance impl [#parameters] #name #arguments #where_clause);),
    );
    quote! {
        #[automatically_derived]
        #allowance
        unsafe impl #parameters #library::Trace for #name #arguments #where_clause {
            #[inline]
            fn trace(&self, #walk: &mut #library::Tracer) {
                #tracer::__trace(#walk, self)
            }

            #inline
            fn __walk(&self, mut #walk: #library::Tracer!(Walk<'_>)) {
                // With this receiver, the inherent methods come before any of a user's trait.
                let #walk = &mut #walk;
                #walk_body
            }

            #[inline]
            fn __facts<const __GC_DEPTH: ::core::primitive::u8>(
                #facts: #library::Tracer!(Facts),
                _: [::core::marker::PhantomData<Self>; 0],
            ) -> #library::Tracer!(Facts) {
                #facts_body
            }
        }
        #marker
    }
}

/// Whether the type has `deprecated` in an attribute. Only then is the lint allowed in the impl, since
/// `forbid(deprecated)` would refuse that.
fn mentions_deprecation(item: &Item) -> bool {
    let is_the_word = |token| matches!(token, TokenTree::Ident(word) if word == "deprecated");
    item.attributes().any(|attribute| {
        let list = attribute.meta.require_list();
        attribute.path().is_ident("deprecated")
            || list.is_ok_and(|list| list.tokens.clone().into_iter().any(is_the_word))
    })
}

/// Writes the bodies of the methods, with the names that they share.
struct Writer<'a> {
    item: &'a Item<'a>,
    tracer: TokenStream,
    walk: Ident,
    owner: Ident,
    facts: Ident,
}

impl Writer<'_> {
    fn ask_about_drop(&self) -> TokenStream {
        let tracer = &self.tracer;
        ask(quote!(#tracer::__drop_probe::<Self>().__drop()))
    }

    fn skipping_bodies(&self) -> (TokenStream, TokenStream) {
        let Writer { walk, facts, .. } = self;
        (
            quote!(#walk.__skipped_type::<Self>()),
            quote!(#facts.__or_skipped::<Self>()),
        )
    }

    fn facts_body(&self) -> TokenStream {
        let Writer {
            item,
            tracer,
            facts,
            ..
        } = self;
        let library = &item.library;
        let function = quote!(#library::Trace::__facts::<__GC_DEPTH>);
        let add = |answer: TokenStream| quote!(#facts = #function(#facts, #answer););
        let mut steps = add(self.ask_about_drop());
        let mut asked = HashSet::new();
        for Field { ty, treatment, .. } in item.fields() {
            let ty = ty.to_token_stream();
            steps.extend(match treatment {
                Treatment::With(_) => return quote!(#tracer::__ANY_FACTS),
                Treatment::Skipped => quote!(#facts = #facts.__or_skipped::<#ty>();),
                Treatment::Traced => {
                    // Two types that are written alike are the same, unless they come from `$crate`.
                    let text = ty.to_string();
                    if !text.contains('$') && !asked.insert(text) {
                        continue;
                    }
                    add(ask(quote!(#tracer::__probe::<#ty>().__sized_view())))
                }
                Treatment::Packed | Treatment::Function => continue,
            });
        }
        // The fields start from nothing, so that the optimiser finds their sum to be a constant.
        quote! {
            match __GC_DEPTH {
                #tracer::__DEEPEST => #facts.__or_unknown::<Self>(),
                _ if #facts.__is_any() => #facts,
                _ => #facts | { let mut #facts = #tracer::__NO_FACTS; #steps #facts },
            }
        }
    }

    fn walk_body(&self) -> TokenStream {
        let Writer {
            item, walk, owner, ..
        } = self;
        let (library, own_drop) = (&item.library, self.ask_about_drop());
        let enter = quote! {
        let #owner = <#library::Tracer!(Named<Self>)>::OWNER;
        #walk.__enter(#owner, #own_drop);
        };
        let variants = (item.variants.len() > 1).then(|| quote!(#walk.__variants::<Self>();));
        let arms = item.variants.iter().map(|variant| self.arm(variant));
        let fields = quote!(match *self { #(#arms)* });
        match item.acyclic {
            true => quote!(#enter #variants #walk.__acyclic(#owner, |#walk| #fields)),
            false => quote!(#enter #variants #fields),
        }
    }

    /// A match arm that describes each field of `variant`.
    fn arm(&self, variant: &Variant) -> TokenStream {
        let Writer { walk, owner, .. } = self;
        let (mut patterns, mut calls) = (TokenStream::new(), TokenStream::new());
        for (index, field) in variant.fields.iter().enumerate() {
            let (ty, label) = (field.ty, label(variant, field));
            // The last argument covers the field's type, so that an error underlines it.
            let (start, end) = ends(ty);
            let binding = format_ident!("__gc_field_{index}", span = end);
            if field.is_traced() {
                let member = &field.member;
                patterns.extend(quote!(#member: ref #binding,));
            }
            calls.extend(match &field.treatment {
                Treatment::Traced => {
                    let probe = quote_spanned!(start=> if false { #owner.__probe(#binding).__view() });
                    quote_spanned!(end=> #walk.__field(#owner, #label, #binding, #probe else { [] });)
                }
                // The block has the user's own span, so that `forbid(unsafe_code)` refuses it.
                Treatment::With(With { keyword, function }) => {
                    let call = quote!(#walk.__field_with(#owner, #label, #binding, #function));
                    let block = quote_spanned!(*keyword=> unsafe { #call });
                    quote!(#[allow(clippy::undocumented_unsafe_blocks)] #block;)
                }
                Treatment::Skipped => {
                    quote!(#walk.__skipped_field::<#ty>(#owner, #label);)
                }
                Treatment::Packed => quote!(#walk.__packed_field::<#ty>();),
                Treatment::Function => continue,
            });
        }
        let name = variant.name.into_iter();
        quote!(Self #(::#name)* { #patterns .. } => { #calls })
    }
}

/// An empty array whose type is the answer of `probe`, which never runs.
fn ask(probe: TokenStream) -> TokenStream {
    quote!(if false { #probe } else { [] })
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

/// A variable that the user's tokens cannot name.
fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// The places of the first and last token, marked as generated so that lints pass over them.
fn ends(tokens: &impl ToTokens) -> (Span, Span) {
    let mut spans = (tokens.to_token_stream().into_iter())
        .map(|token| Span::mixed_site().located_at(token.span()));
    let start = spans.next().unwrap_or_else(Span::mixed_site);
    (start, spans.last().unwrap_or(start))
}
