//! `#[derive(Trace)]` for `unknot-gc`. Use it through that crate, as `gc::Trace`.

mod advice;
mod bounds;
mod callback;
mod expand;
mod parse;
mod validate;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// Implements `Trace` for a struct or an enum, by tracing each of its fields.
///
/// It works under `forbid(unsafe_code)`, and the type may still implement `Drop` or be
/// destructured.
///
/// ```
/// use gc::{Gc, Trace};
/// use std::cell::RefCell;
///
/// struct Texture; // Not `Trace`, but `Send`, so it holds no `Gc`.
///
/// #[derive(Trace)]
/// struct Node<T> {
///     value: T,
///     children: RefCell<Vec<Gc<Node<T>>>>,
///     texture: Texture,
/// }
///
/// let node = Gc::new(Node { value: 1, children: RefCell::default(), texture: Texture });
/// node.children.borrow_mut().push(node.clone());
/// drop(node);
/// assert_eq!(gc::collect().objects_freed, 1);
/// ```
///
/// # Fields that are not `Trace`
///
/// A field that is `Send` holds no handle, and reports nothing. A map whose keys are `Send` reports
/// its values, also inside std's cells, `Box`, `Option` and `Vec`. The fields of a `repr(packed)` struct
/// must be `Copy`, and report nothing. Any other field could hide a handle, and is an error.
///
/// # Attributes
///
/// All but `with` are safe: a wrong one can leak or fail to compile, and nothing worse.
///
/// - `#[trace(skip)]`, on a field or a whole type: do not look inside. What is skipped need not be
///   `Trace`. A handle in it is a root while its owner lives, so a cycle through it is never
///   collected. An `Rc` of a skipped type needs no attribute. A union can only be skipped whole.
/// - `#[trace(unsafe(with = path))]`, on a field: call `path`, an `unsafe fn(&Field, &mut Tracer)`,
///   which must keep the rule of `Trace`.
/// - `#[trace(acyclic)]`, on the type: its objects are in no cycle, so dropping a handle to one
///   never gives the collector work. They are still traced. If one is in a cycle, the cycle may leak.
/// - `#[trace(bound = "T: Trace")]`, on the type: use these where-predicates in place of the
///   inferred ones.
/// - `#[trace(crate = path)]`, on the type: find `Trace` and `Tracer` in `path`, and not in `::gc`.
///
/// # Inferred bounds
///
/// Each type parameter or associated type that a traced field mentions must be `Trace`. Nothing is
/// asked of one that appears only in a skipped field, a function pointer, a reference, a trait
/// object, `PhantomData`, `Gc`, `Weak` or `Untraced`. The hasher of a map or set, and the contents
/// of an `Rc`, an `Arc` or a channel, must be `Send`.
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

/// What `closure!`, `once!` and `future!` expand to. It is not part of the API.
#[doc(hidden)]
#[proc_macro]
pub fn __callback(input: TokenStream) -> TokenStream {
    callback::expand(input.into()).into()
}
