//! Refuses the types whose fields cannot be traced.

use crate::parse::Item;
use proc_macro2::{Ident, TokenTree};
use syn::{Attribute, Data, Error, Result};

const WAY_OUT: &str = "if it holds no `Gc`, put `#[trace(skip)]` on the type";

pub fn item(item: &Item) -> Result<()> {
    if item.skip {
        return Ok(());
    }
    if let Data::Union(data) = &item.input.data {
        let message =
            format!("cannot derive `Trace` for a union, whose active field is unknown: {WAY_OUT}");
        return Err(Error::new_spanned(data.union_token, message));
    }
    if let Some(packed) = item.input.attrs.iter().find_map(packed) {
        let message = format!(
            "cannot derive `Trace` for a packed struct, whose fields cannot be borrowed: {WAY_OUT}"
        );
        return Err(Error::new_spanned(packed, message));
    }
    Ok(())
}

/// The word `packed` of a `repr` attribute.
fn packed(attribute: &Attribute) -> Option<Ident> {
    let list = attribute.meta.require_list().ok()?;
    if !list.path.is_ident("repr") {
        return None;
    }
    (list.tokens.clone().into_iter()).find_map(|token| match token {
        TokenTree::Ident(word) if word == "packed" => Some(word),
        _ => None,
    })
}
