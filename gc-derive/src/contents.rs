//! Writes the methods that say what a type may hold.

use crate::parse::{Item, Treatment};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{GenericArgument, PathArguments, Type};

pub fn methods(item: &Item) -> TokenStream {
    let library = &item.library;
    let tracer = quote!(<#library::Tracer>);
    let sought = format_ident!("__gc_sought", span = Span::mixed_site());
    let acyclic = item.acyclic;

    let answer = if item.skip {
        quote!(#tracer::__untraced_may_hold::<Self>(#sought))
    } else {
        let fields = item.fields().map(|field| {
            let ty = field.ty;
            match field.treatment {
                Treatment::Traced => {}
                Treatment::With(_) => return quote!(true),
                _ => return quote!(#tracer::__untraced_may_hold::<#ty>(#sought)),
            }
            let peels = (0..layers(ty)).map(|_| quote!(.__peel()));
            quote! {
                #tracer::__field_may_hold::<Self, __GC_FUEL, _>(
                    || #tracer::__layers::<#ty>() #(#peels)* .__core(),
                    #sought,
                )
            }
        });
        quote! {
            #tracer::__enters::<Self, __GcParent>(#sought)
                && (#tracer::__own_drop_is_sought(
                    || #tracer::__probe::<Self>().__implements_drop(),
                    #sought,
                ) #(|| #fields)*)
        }
    };

    quote! {
        #[inline]
        fn __may_hold<__GcParent: ?::core::marker::Sized, const __GC_FUEL: ::core::primitive::u8>(
            #sought: ::core::primitive::u8,
        ) -> ::core::primitive::bool {
            #answer
        }

        #[inline]
        fn __value_may_hold(&self, #sought: ::core::primitive::u8) -> ::core::primitive::bool {
            #tracer::__self_may_hold(|| #tracer::__layers::<Self>().__core(), #acyclic, #sought)
        }
    }
}

/// How many wrappers the type seems to have around its core. A wrong guess costs only precision.
fn layers(ty: &Type) -> usize {
    let inner = match ty {
        Type::Group(group) => return layers(&group.elem),
        Type::Paren(paren) => return layers(&paren.elem),
        Type::Array(array) => Some(&*array.elem),
        Type::Slice(slice) => Some(&*slice.elem),
        Type::Path(path) => (path.path.segments.last()).and_then(|last| match &last.arguments {
            PathArguments::AngleBracketed(arguments) => match arguments.args.first()? {
                GenericArgument::Type(inner) => Some(inner),
                _ => None,
            },
            _ => None,
        }),
        _ => None,
    };
    inner.map_or(0, |inner| 1 + layers(inner))
}
