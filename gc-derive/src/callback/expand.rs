//! Writes the expression that makes a callback.
//!
//! None of the user's tokens go inside an `unsafe` block, and hygiene keeps the variables here out of
//! their reach. Each bound is asked for in one place, so that a mistake gets one error.
//!
//! Anyone can call this macro, with a module of their own as the library. So an `unsafe` block holds
//! no path, only a method whose name nothing else has. What it returns goes to inherent methods alone.

use super::parse::{Callback, Capture, Kind, Parameter};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Ident;

pub fn callback(callback: &Callback) -> TokenStream {
    match callback.kind {
        Kind::Closure => closure(callback),
        Kind::Once => once(callback),
        Kind::Future => future(callback),
    }
}

fn closure(callback: &Callback) -> TokenStream {
    let library = &callback.library;
    let site = site(callback);
    let list = pairs(callback.captures.iter().map(|capture| {
        let value = value(callback, capture);
        match capture.mutable {
            Some(_) => quote_spanned!(at(capture.name.span())=> ::core::cell::RefCell::new(#value)),
            None => value,
        }
    }));
    let names = pairs(callback.captures.iter().map(|capture| &capture.name));
    let mutable = callback.captures.iter().filter(|c| c.mutable.is_some());
    let borrows = mutable.map(|Capture { name, .. }| {
        let text = name.to_string();
        quote_spanned! {Span::mixed_site()=>
            let #name = &mut *#library::__private::borrow_mutably(#name, #text);
        }
    });
    let (function_type, inference, parameters) = function_type(callback);
    let function = function(
        callback,
        &quote!(|#(#parameters),*|),
        &quote_spanned! {Span::mixed_site()=>
            let #names = #library::__private::Captures::get(&__gc_captures);
            // A capture may be listed only to keep it alive.
            let _ = #names;
            #(#borrows)*
        },
    );
    quote_spanned! {Span::mixed_site()=> {
        let __gc_object = <#library::__private::Unfinished<_, _>>::new(#site, #list);
        let (__gc_finisher, __gc_place, __gc_captures) = unsafe { __gc_object.__gc_split() };
        let __gc_type = ::core::marker::PhantomData;
        __gc_finisher.into_closure::<#function_type>(__gc_type, {
            #inference
            __gc_place.write(#function)
        })
    }}
}

/// The `F` of a `Closure<F>`, a statement that infers it if it is left open, and the parameters of the
/// closure that becomes one.
fn function_type(callback: &Callback) -> (TokenStream, TokenStream, Vec<TokenStream>) {
    let parameters = callback.parameters.iter();
    let types = parameters.clone().map(|each| or_inferred(each.ty.as_ref()));
    let result = or_inferred(callback.result.as_ref());
    let written = quote!(dyn ::core::ops::Fn(#(#types),*) -> #result);
    if parameters.clone().all(|each| each.ty.is_some()) {
        let patterns = parameters.map(|each| each.pattern.clone()).collect();
        return (written, TokenStream::new(), patterns);
    }
    let library = &callback.library;
    let span = Span::mixed_site();
    let stand_in = |ty: &Option<syn::Type>| match ty {
        Some(_) => quote_spanned!(span=> __gc_signature.typed()),
        None => quote_spanned!(span=> __gc_signature.__gc_hole()),
    };
    let arguments = parameters.clone().map(|each| stand_in(&each.ty));
    let outcome = stand_in(&callback.result);
    let inference = quote_spanned! {span=>
        if false {
            let __gc_signature =
                #library::__private::Signature(__gc_type, ::core::marker::PhantomData::<#written>);
            let _ = [__gc_signature.written()(#(#arguments),*), #outcome];
        }
    };
    let annotated = parameters.map(|Parameter { pattern, ty }| {
        let ty = ty.iter();
        quote!(#pattern #(: #ty)*)
    });
    (quote!(_), inference, annotated.collect())
}

fn once(callback: &Callback) -> TokenStream {
    let names = pairs(callback.captures.iter().map(|capture| {
        let Capture { mutable, name, .. } = capture;
        quote!(#mutable #name)
    }));
    let parameters = callback.parameters.iter();
    let patterns = parameters.clone().map(|each| &each.pattern);
    let types = parameters.map(|each| or_inferred(each.ty.as_ref()));
    let result = or_inferred(callback.result.as_ref());
    let function = function(
        callback,
        &quote!(|#names, (#(#patterns,)*)|),
        &TokenStream::new(),
    );
    let library = &callback.library;
    let new = quote_spanned! {Span::mixed_site()=>
        <#library::OnceClosure<(#(#types,)*), #result>>::__new
    };
    construct(callback, &new, None, &function)
}

fn future(callback: &Callback) -> TokenStream {
    let library = &callback.library;
    let names = pairs(callback.captures.iter().map(|capture| &capture.name));
    let function = function(
        callback,
        &quote_spanned!(at(callback.start)=> |__gc_captures| async move),
        &quote_spanned! {Span::mixed_site()=>
            let #names = #library::__private::Captures::get(&__gc_captures);
        },
    );
    let new = quote_spanned!(Span::mixed_site()=> __gc_lender.into_future);
    let future = construct(callback, &new, Some(site(callback)), &function);
    quote_spanned! {Span::mixed_site()=> {
        let __gc_borrower = #library::__private::Borrower;
        let __gc_lender = unsafe { __gc_borrower.__gc_promise() };
        #future
    }}
}

fn construct(
    callback: &Callback,
    new: &TokenStream,
    site: Option<TokenStream>,
    function: &TokenStream,
) -> TokenStream {
    let site = site.into_iter();
    let list = pairs(
        callback
            .captures
            .iter()
            .map(|capture| value(callback, capture)),
    );
    quote_spanned! {Span::mixed_site()=>
        #new(#(#site,)* ::core::marker::PhantomData, #list, #function)
    }
}

/// A `move` closure that covers the user's tokens, so that an error about it underlines them.
fn function(callback: &Callback, head: &TokenStream, prologue: &TokenStream) -> TokenStream {
    let Callback { library, body, .. } = callback;
    let last = body.clone().into_iter().last();
    let end = at(last.map_or(callback.start, |token| token.span()));
    let block = quote_spanned!(end=> { #prologue #library::__body!(#body) });
    quote_spanned!(at(callback.start)=> move #head #block)
}

/// A value of a type that stands for this use of the macro.
fn site(callback: &Callback) -> TokenStream {
    let library = &callback.library;
    let name = match callback.kind {
        Kind::Future => "future! at ",
        Kind::Closure | Kind::Once => "closure! at ",
    };
    quote!({
        struct Site;
        impl #library::__private::Site for Site {
            const NAME: &'static ::core::primitive::str =
                ::core::concat!(#name, ::core::file!(), ":", ::core::line!(), ":", ::core::column!());
        }
        Site
    })
}

/// What a capture starts as. The block ends its temporaries before the collector can run.
fn value(callback: &Callback, Capture { name, value, .. }: &Capture) -> TokenStream {
    let (library, span) = (&callback.library, at(name.span()));
    let variable = Ident::new("__gc_value", span);
    let value = value.clone().unwrap_or_else(|| {
        quote_spanned! {span=>
            #library::__private::Variable(#library::__private::AnyVariable(&#name)).__gc_capture()
        }
    });
    quote_spanned!(span=> { let #variable = #value; #variable })
}

/// `(a, (b, ()))`, which has no limit on its length, as a flat tuple's `Trace` does.
fn pairs(items: impl DoubleEndedIterator<Item = impl ToTokens>) -> TokenStream {
    let span = Span::mixed_site();
    items.rfold(
        quote!(()),
        |rest, item| quote_spanned!(span=> (#item, #rest)),
    )
}

fn or_inferred(ty: Option<&syn::Type>) -> TokenStream {
    ty.map_or_else(|| quote!(_), ToTokens::to_token_stream)
}

/// The place of a user's token, marked as generated so that lints pass over it.
fn at(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}
