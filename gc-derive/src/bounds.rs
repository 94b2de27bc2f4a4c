//! Infers the impl's where clause.
//!
//! Bounds go on parameters and their associated types, never on whole field types, which would
//! make the bounds of a recursive type endless. A wrong guess can only fail to compile, since the
//! compiler checks each traced field against `Trace`.

use crate::advice;
use crate::parse::{Item, Treatment};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Generics, Ident, Lifetime, PathArguments, Type, TypePath, WherePredicate, parse_quote};

/// Types that are `Trace` whatever their arguments are.
const ALWAYS_TRACE: [&str; 4] = ["PhantomData", "Gc", "Weak", "Untraced"];

/// Types that are `Trace` if their contents are `Send`, which is no endless question.
const OPAQUE: [&str; 6] = ["Rc", "Arc", "Sender", "SyncSender", "Receiver", "Peekable"];

/// Collections, each with the position of its hasher, which is not traced, and so must be `Send`.
const HASHED: [(&str, usize); 4] = [
    ("HashMap", 2),
    ("HashSet", 1),
    ("IndexMap", 2),
    ("IndexSet", 1),
];

/// std's types that are `Trace` only if their arguments are, besides those above.
const CONTAINERS: [&str; 15] = [
    "Box",
    "Option",
    "Result",
    "Cell",
    "RefCell",
    "OnceCell",
    "Mutex",
    "RwLock",
    "Vec",
    "VecDeque",
    "LinkedList",
    "BinaryHeap",
    "BTreeMap",
    "BTreeSet",
    "Pin",
];

pub struct Bounds {
    /// The type's own generics, with the bounds that tracing its fields needs.
    pub generics: Generics,
    /// The definitions of the traits that stand for guessed bounds.
    pub traits: TokenStream,
}

pub fn infer(item: &Item) -> Bounds {
    let mut inference = Inference {
        item,
        needs: Vec::new(),
        other: Vec::new(),
        inside: None,
    };
    if let Some(bound) = &item.bound {
        inference.other.extend(bound.iter().cloned());
    } else if !item.skip && !item.input.generics.params.is_empty() {
        for field in item.fields() {
            if field.is_traced() {
                inference.visit_type(field.ty);
            } else if matches!(field.treatment, Treatment::Packed) {
                inference.require_copy(field.ty);
            }
        }
    }
    let mut generics = item.input.generics.clone();
    let clause = generics.make_where_clause();
    let mut traits = TokenStream::new();
    for (index, need) in inference.needs.iter().enumerate() {
        let (ty, library) = (&need.ty, &item.library);
        clause
            .predicates
            .push(match advice::stand_in(item, &inference.needs, index) {
                Some((name, definition)) => {
                    traits.extend(definition);
                    parse_quote!(#ty: #name)
                }
                None => parse_quote!(#ty: #library::Trace),
            });
    }
    clause.predicates.extend(inference.other);
    Bounds { generics, traits }
}

/// A parameter or an associated type that must be `Trace`.
pub struct Need {
    pub ty: TokenStream,
    pub reason: Reason,
}

pub enum Reason {
    /// A field holds a value of this parameter.
    Held,
    /// A field holds a value of this associated type.
    Associated,
    /// It appears only in the arguments of this type, which may not trace it.
    Argument(Ident),
}

struct Inference<'a> {
    item: &'a Item<'a>,
    needs: Vec<Need>,
    other: Vec<WherePredicate>,
    /// The outermost unknown type whose arguments are being visited.
    inside: Option<Ident>,
}

impl Inference<'_> {
    fn require(&mut self, predicate: WherePredicate) {
        let same = |known: &WherePredicate| text(known) == text(&predicate);
        if !self.other.iter().any(same) {
            self.other.push(predicate);
        }
    }

    fn require_copy(&mut self, ty: &Type) {
        if !self.parameters_in(ty.to_token_stream()).is_empty() {
            self.require(parse_quote!(#ty: ::core::marker::Copy));
        }
    }

    fn require_trace(&mut self, ty: &impl ToTokens, if_held: Reason) {
        let reason = self.inside.clone().map_or(if_held, Reason::Argument);
        match self
            .needs
            .iter_mut()
            .find(|need| text(&need.ty) == text(ty))
        {
            Some(_) if matches!(reason, Reason::Argument(_)) => {}
            Some(known) => known.reason = reason,
            None => self.needs.push(Need {
                ty: ty.to_token_stream(),
                reason,
            }),
        }
    }

    fn is_parameter(&self, name: &Ident) -> bool {
        (self.item.input.generics.type_params()).any(|parameter| parameter.ident == *name)
    }

    fn parameters_in(&self, tokens: TokenStream) -> Vec<Ident> {
        (tokens.into_iter())
            .flat_map(|token| match token {
                TokenTree::Ident(name) if self.is_parameter(&name) => vec![name],
                TokenTree::Group(group) => self.parameters_in(group.stream()),
                _ => Vec::new(),
            })
            .collect()
    }

    /// Whether `ty` is the derived type with its own parameters, which needs no further bound.
    fn is_self(&self, ty: &TypePath) -> bool {
        let name = &self.item.input.ident;
        let (_, arguments, _) = self.item.input.generics.split_for_impl();
        text(ty) == text(&quote::quote!(#name #arguments))
    }
}

fn text(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string().replace(' ', "")
}

impl Visit<'_> for Inference<'_> {
    fn visit_type_path(&mut self, ty: &TypePath) {
        let segments = &ty.path.segments;
        let (Some(first), Some(last)) = (segments.first(), segments.last()) else {
            return;
        };
        if ty.qself.is_some() {
            if !self.parameters_in(ty.to_token_stream()).is_empty() {
                self.require_trace(ty, Reason::Associated);
            }
        } else if ty.path.leading_colon.is_none() && self.is_parameter(&first.ident) {
            let reason = match segments.len() {
                1 => Reason::Held,
                _ => Reason::Associated,
            };
            self.require_trace(ty, reason);
        } else if let PathArguments::AngleBracketed(arguments) = &last.arguments {
            if self.is_self(ty) || ALWAYS_TRACE.iter().any(|name| last.ident == name) {
                return;
            }
            if OPAQUE.iter().any(|name| last.ident == name) {
                if !self.parameters_in(ty.to_token_stream()).is_empty() {
                    let library = &self.item.library;
                    self.require(parse_quote!(#ty: #library::Trace));
                }
                return;
            }
            let hasher = HASHED.iter().find(|(name, _)| last.ident == name);
            let traced = hasher.map_or(arguments.args.len(), |&(_, position)| position);
            let outside = self.inside.clone();
            if hasher.is_none() && !CONTAINERS.iter().any(|name| last.ident == name) {
                self.inside.get_or_insert_with(|| last.ident.clone());
            }
            for argument in arguments.args.iter().take(traced) {
                visit::visit_generic_argument(self, argument);
            }
            self.inside = outside;
            for hasher in arguments.args.iter().skip(traced) {
                if !self.parameters_in(hasher.to_token_stream()).is_empty() {
                    self.require(parse_quote!(#hasher: ::core::marker::Send));
                }
            }
        }
    }

    /// Only a `'static` reference is `Trace`, and only `'static` data can go in a `Gc`.
    fn visit_lifetime(&mut self, lifetime: &Lifetime) {
        if (self.item.input.generics.lifetimes()).any(|own| own.lifetime == *lifetime) {
            self.require(parse_quote!(#lifetime: 'static));
        }
    }

    fn visit_type_reference(&mut self, reference: &syn::TypeReference) {
        if let Some(lifetime) = &reference.lifetime {
            self.visit_lifetime(lifetime);
        }
    }

    /// What a macro expands to is unknown, so each parameter that it is given counts.
    fn visit_type_macro(&mut self, ty: &syn::TypeMacro) {
        for parameter in self.parameters_in(ty.mac.tokens.clone()) {
            self.require_trace(&parameter, Reason::Held);
        }
    }

    // None of these holds a value of a type that it mentions.
    fn visit_type_fn_ptr(&mut self, _: &syn::TypeFnPtr) {}
    fn visit_type_ptr(&mut self, _: &syn::TypePtr) {}
    fn visit_type_trait_object(&mut self, _: &syn::TypeTraitObject) {}
    fn visit_expr(&mut self, _: &syn::Expr) {}
}
