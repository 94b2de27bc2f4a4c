//! Reads a type definition and its `#[trace(…)]` attributes.

use proc_macro2::{Span, TokenTree};
use syn::meta::ParseNestedMeta;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{
    Attribute, Data, DeriveInput, Error, ExprPath, Ident, LitStr, Member, Path, Result, Token,
    Type, WherePredicate, parse_quote,
};

/// The type that `Trace` is derived for.
pub struct Item<'a> {
    pub input: &'a DeriveInput,
    /// Where `Trace` and `Tracer` are found.
    pub library: Path,
    /// Whether the whole type is skipped.
    pub skip: bool,
    /// Whether the user promises that its objects are in no cycle.
    pub acyclic: bool,
    /// The user's replacement for the inferred bounds.
    pub bound: Option<Bound>,
    /// A struct or a union has exactly one.
    pub variants: Vec<Variant<'a>>,
}

pub type Bound = Punctuated<WherePredicate, Token![,]>;

pub struct Variant<'a> {
    /// `None` outside an enum.
    pub name: Option<&'a Ident>,
    pub fields: Vec<Field<'a>>,
    /// Its own, and those of its fields.
    attributes: Vec<&'a Attribute>,
}

pub struct Field<'a> {
    pub member: Member,
    pub ty: &'a Type,
    pub treatment: Treatment,
}

/// What tracing does with a field.
pub enum Treatment {
    /// It goes by the field's type.
    Traced,
    /// The user's function is called.
    With(With),
    Skipped,
    /// Nothing, as it is in a packed struct. It must be `Copy`.
    Packed,
    /// Nothing: a function pointer owns nothing, and no set of impls covers every signature.
    Function,
}

/// `unsafe(with = path)`.
pub struct With {
    /// The place of the user's `unsafe`.
    pub keyword: Span,
    pub function: ExprPath,
}

impl<'a> Item<'a> {
    pub fn fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.variants.iter().flat_map(|variant| &variant.fields)
    }

    /// Those of the type, of its variants and of its fields.
    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        let inner = self.variants.iter().flat_map(|variant| &variant.attributes);
        self.input.attrs.iter().chain(inner.copied())
    }
}

impl Field<'_> {
    pub fn is_traced(&self) -> bool {
        matches!(self.treatment, Treatment::Traced | Treatment::With(_))
    }
}

fn is_function(ty: &Type) -> bool {
    match ty {
        Type::Group(group) => is_function(&group.elem),
        Type::Paren(paren) => is_function(&paren.elem),
        _ => matches!(ty, Type::FnPtr(_)),
    }
}

fn is_packed(attribute: &Attribute) -> bool {
    let is_the_word = |token| matches!(token, TokenTree::Ident(word) if word == "packed");
    (attribute.meta.require_list()).is_ok_and(|list| {
        list.path.is_ident("repr") && list.tokens.clone().into_iter().any(is_the_word)
    })
}

/// Reads as much as it can, and adds each mistake to `errors`.
pub fn item<'a>(input: &'a DeriveInput, errors: &mut Vec<Error>) -> Item<'a> {
    let options = Options::parse(&input.attrs, Place::Type, errors);
    let packed = input.attrs.iter().any(is_packed);
    let variants = match &input.data {
        Data::Struct(data) => vec![variant(None, &data.fields, packed, errors)],
        Data::Union(data) => vec![variant(None, &data.fields.named, packed, errors)],
        Data::Enum(data) => (data.variants.iter())
            .map(|each| {
                Options::parse(&each.attrs, Place::Variant, errors);
                let mut variant = variant(Some(&each.ident), &each.fields, packed, errors);
                variant.attributes.extend(&each.attrs);
                variant
            })
            .collect(),
    };
    Item {
        input,
        library: options.library.unwrap_or_else(|| parse_quote!(::gc)),
        skip: options.skip,
        acyclic: options.acyclic,
        bound: options.bound,
        variants,
    }
}

fn variant<'a>(
    name: Option<&'a Ident>,
    fields: impl IntoIterator<Item = &'a syn::Field>,
    packed: bool,
    errors: &mut Vec<Error>,
) -> Variant<'a> {
    let mut attributes = Vec::new();
    let fields = (fields.into_iter().enumerate())
        .inspect(|(_, field)| attributes.extend(&field.attrs))
        .map(|(index, field)| Field {
            member: field.ident.clone().map_or(index.into(), Member::Named),
            ty: &field.ty,
            treatment: treatment(field, packed, errors),
        })
        .collect();
    Variant {
        name,
        fields,
        attributes,
    }
}

fn treatment(field: &syn::Field, packed: bool, errors: &mut Vec<Error>) -> Treatment {
    let options = Options::parse(&field.attrs, Place::Field, errors);
    match options.with {
        Some(with) if options.skip || packed => {
            let message = match packed {
                true => "`with` must borrow its field, which a packed struct does not allow",
                false => "a field cannot have both `skip` and `with`",
            };
            errors.push(Error::new(with.keyword, message));
            Treatment::Skipped
        }
        Some(with) => Treatment::With(with),
        None if options.skip => Treatment::Skipped,
        None if packed => Treatment::Packed,
        None if is_function(&field.ty) => Treatment::Function,
        None => Treatment::Traced,
    }
}

/// What an attribute is written on.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Type,
    Variant,
    Field,
}

#[derive(Default)]
struct Options {
    skip: bool,
    acyclic: bool,
    bound: Option<Bound>,
    library: Option<Path>,
    with: Option<With>,
}

const EXPECTED: &str =
    "expected `skip`, `acyclic`, `unsafe(with = path)`, `bound = \"…\"` or `crate = path`";

impl Options {
    fn parse(attributes: &[Attribute], place: Place, errors: &mut Vec<Error>) -> Self {
        let mut options = Self::default();
        for attribute in attributes.iter().filter(|a| a.path().is_ident("trace")) {
            let parsed = match &attribute.meta {
                syn::Meta::List(list) if !list.tokens.is_empty() => {
                    list.parse_nested_meta(|meta| options.add(&meta, place))
                }
                _ => Err(Error::new_spanned(
                    attribute,
                    format!("{EXPECTED} inside `#[trace(…)]`"),
                )),
            };
            errors.extend(parsed.err());
        }
        options
    }

    fn add(&mut self, meta: &ParseNestedMeta, place: Place) -> Result<()> {
        let key = meta.path.get_ident().map(Ident::to_string);
        let key = key.as_deref().unwrap_or_default();
        let fail = |message: &str| Err(Error::new_spanned(&meta.path, message));
        let repeated = match key {
            "skip" if place == Place::Variant => {
                return fail("`skip` goes on a field or on the whole type, not on a variant");
            }
            "skip" | "acyclic" if !meta.input.is_empty() && !meta.input.peek(Token![,]) => {
                return fail(&format!("`{key}` takes no value: write `#[trace({key})]`"));
            }
            "acyclic" | "bound" | "crate" if place != Place::Type => {
                return fail(&format!("`{key}` goes on the struct or enum itself"));
            }
            "unsafe" | "with" if place != Place::Field => return fail("`with` goes on a field"),
            "with" => {
                return fail(
                    "the function must keep the rule of `Trace`, so write `unsafe(with = path)`",
                );
            }
            "unsafe" => self.with.replace(with(meta)?).is_some(),
            "skip" => std::mem::replace(&mut self.skip, true),
            "acyclic" => std::mem::replace(&mut self.acyclic, true),
            "bound" => self.bound.replace(bound(meta)?).is_some(),
            "crate" => self.library.replace(library(meta)?).is_some(),
            _ => return fail(&format!("unknown `trace` option: {EXPECTED}")),
        };
        if repeated {
            return fail(&format!("`{key}` is given twice"));
        }
        Ok(())
    }
}

fn bound(meta: &ParseNestedMeta) -> Result<Bound> {
    const USAGE: &str = "`bound` takes where-predicates in a string, as in `bound = \"T: Trace\"`";
    let literal: LitStr = (meta.value().and_then(|value| value.parse()))
        .map_err(|_| Error::new_spanned(&meta.path, USAGE))?;
    (literal.parse_with(Punctuated::parse_terminated))
        .map_err(|error| Error::new_spanned(&literal, format!("{USAGE}: {error}")))
}

fn with(meta: &ParseNestedMeta) -> Result<With> {
    const USAGE: &str = "expected `unsafe(with = path)`, with no quotes around the path";
    syn::custom_keyword!(with);
    let function = || {
        let inside;
        syn::parenthesized!(inside in meta.input);
        inside.parse::<with>()?;
        inside.parse::<Token![=]>()?;
        let function = inside.parse()?;
        inside.parse::<Option<Token![,]>>()?;
        Ok(function)
    };
    Ok(With {
        keyword: meta.path.span(),
        function: function().map_err(|_: Error| Error::new_spanned(&meta.path, USAGE))?,
    })
}

fn library(meta: &ParseNestedMeta) -> Result<Path> {
    const USAGE: &str = "`crate` takes a path without quotes, as in `crate = my_runtime::gc`";
    (meta.value().and_then(Path::parse_mod_style))
        .map_err(|_| Error::new_spanned(&meta.path, USAGE))
}
