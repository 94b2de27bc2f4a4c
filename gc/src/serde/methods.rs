//! The lists of serde's methods, for the adapters that treat a whole list alike.

/// Calls the macro with the methods of `Serializer` that write a value with nothing inside it.
macro_rules! leaf_writers {
    ($each:ident) => {
        $each! {
            serialize_bool(value: bool) serialize_char(value: char)
            serialize_i8(value: i8) serialize_i16(value: i16) serialize_i32(value: i32)
            serialize_i64(value: i64) serialize_i128(value: i128)
            serialize_u8(value: u8) serialize_u16(value: u16) serialize_u32(value: u32)
            serialize_u64(value: u64) serialize_u128(value: u128)
            serialize_f32(value: f32) serialize_f64(value: f64)
            serialize_str(value: &str) serialize_bytes(value: &[u8])
            serialize_none() serialize_unit() serialize_unit_struct(name: &'static str)
            serialize_unit_variant(name: &'static str, index: u32, variant: &'static str)
        }
    };
}

/// Calls the macro with the methods of `Serializer` that start a compound, and the types they give.
macro_rules! compound_writers {
    ($each:ident) => {
        $each! {
            serialize_seq(length: Option<usize>) -> SerializeSeq
            serialize_tuple(length: usize) -> SerializeTuple
            serialize_tuple_struct(name: &'static str, length: usize) -> SerializeTupleStruct
            serialize_tuple_variant(
                name: &'static str, index: u32, variant: &'static str, length: usize
            ) -> SerializeTupleVariant
            serialize_map(length: Option<usize>) -> SerializeMap
            serialize_struct(name: &'static str, length: usize) -> SerializeStruct
            serialize_struct_variant(
                name: &'static str, index: u32, variant: &'static str, length: usize
            ) -> SerializeStructVariant
        }
    };
}

/// Calls the macro with the traits of the compounds other than maps, and their methods.
macro_rules! compounds {
    ($each:ident) => {
        $each! {
            SerializeSeq::serialize_element()
            SerializeTuple::serialize_element()
            SerializeTupleStruct::serialize_field()
            SerializeTupleVariant::serialize_field()
            SerializeStruct::serialize_field(name)
            SerializeStructVariant::serialize_field(name)
        }
    };
}

/// Calls the macro with the methods of `Deserializer`, each with the kind of request that it is.
macro_rules! requests {
    ($each:ident) => {
        $each! {
            deserialize_any(): Data deserialize_ignored_any(): Data deserialize_identifier(): Data
            deserialize_bool(): Data deserialize_char(): Data
            deserialize_i8(): Data deserialize_i16(): Data deserialize_i32(): Data
            deserialize_i64(): Data deserialize_i128(): Data
            deserialize_u8(): Data deserialize_u16(): Data deserialize_u32(): Data
            deserialize_u64(): Data deserialize_u128(): Data
            deserialize_f32(): Data deserialize_f64(): Data
            deserialize_str(): Data deserialize_string(): Data
            deserialize_bytes(): Data deserialize_byte_buf(): Data
            deserialize_option(): Data
            deserialize_enum(name: &'static str, variants: &'static [&'static str]): Data
            deserialize_seq(): Collection deserialize_map(): Collection
            deserialize_unit(): Shape
            deserialize_unit_struct(name: &'static str): Shape
            deserialize_newtype_struct(name: &'static str): Shape
            deserialize_tuple(length: usize): Shape
            deserialize_tuple_struct(name: &'static str, length: usize): Shape
            deserialize_struct(name: &'static str, fields: &'static [&'static str]): Shape
        }
    };
}

/// Calls the macro with the methods of `Visitor` that take a number, and a name for each type.
macro_rules! numbers {
    ($each:ident) => {
        $each! {
            visit_i8(i8): I8 visit_i16(i16): I16 visit_i32(i32): I32 visit_i64(i64): I64
            visit_i128(i128): I128
            visit_u8(u8): U8 visit_u16(u16): U16 visit_u32(u32): U32 visit_u64(u64): U64
            visit_u128(u128): U128
            visit_f32(f32): F32 visit_f64(f64): F64
        }
    };
}

pub(super) use {compound_writers, compounds, leaf_writers, numbers, requests};
