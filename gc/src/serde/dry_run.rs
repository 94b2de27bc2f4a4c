//! A serializer that writes nothing. Running a value through it shows which handles the value writes.

use super::methods::{compound_writers, compounds, leaf_writers};
use serde::de::value::Error;
use serde::ser::{self, Serialize, Serializer};

#[derive(Clone, Copy)]
pub(super) struct DryRun {
    is_human_readable: bool,
}

impl DryRun {
    /// One that values cannot tell from `serializer`.
    pub fn like(serializer: &impl Serializer) -> DryRun {
        DryRun {
            is_human_readable: serializer.is_human_readable(),
        }
    }
}

macro_rules! skip_leaves {
    ($($method:ident($($name:ident: $type:ty),*))+) => {$(
        fn $method(self, $(_: $type),*) -> Result<(), Error> {
            Ok(())
        }
    )+};
}

macro_rules! enter_compounds {
    ($($method:ident($($name:ident: $type:ty),*) -> $compound:ident)+) => {$(
        type $compound = Self;

        fn $method(self, $(_: $type),*) -> Result<Self, Error> {
            Ok(self)
        }
    )+};
}

macro_rules! visit_inner {
    ($($method:ident($($type:ty),*))+) => {$(
        fn $method<T: Serialize + ?Sized>(self, $(_: $type,)* value: &T) -> Result<(), Error> {
            value.serialize(self)
        }
    )+};
}

impl Serializer for DryRun {
    type Ok = ();
    type Error = Error;

    leaf_writers!(skip_leaves);
    compound_writers!(enter_compounds);
    visit_inner! {
        serialize_some()
        serialize_newtype_struct(&'static str)
        serialize_newtype_variant(&'static str, u32, &'static str)
    }

    fn is_human_readable(&self) -> bool {
        self.is_human_readable
    }
}

macro_rules! visit_parts {
    ($($compound:ident $(::$method:ident($($name:ident)?))+)+) => {$(
        impl ser::$compound for DryRun {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($name: &'static str,)?
                part: &T,
            ) -> Result<(), Error> {
                $(let _ = $name;)?
                part.serialize(*self)
            })+

            fn end(self) -> Result<(), Error> {
                Ok(())
            }
        }
    )+};
}

compounds!(visit_parts);
visit_parts!(SerializeMap::serialize_key()::serialize_value());
