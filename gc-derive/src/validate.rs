//! Refuses the types whose fields cannot be traced.

use crate::parse::Item;
use syn::{Data, Error, Result};

pub fn item(item: &Item) -> Result<()> {
    match &item.input.data {
        Data::Union(data) if !item.skip => Err(Error::new_spanned(
            data.union_token,
            "cannot derive `Trace` for a union, whose active field is unknown: \
             if it holds no `Gc`, put `#[trace(skip)]` on the type",
        )),
        _ => Ok(()),
    }
}
