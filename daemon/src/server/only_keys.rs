//! Writes some of a struct's fields, and spends no time on the others.

use serde::Serialize;
use serde::ser::{Error, Impossible, SerializeMap, SerializeStruct, Serializer};

/// As a value, it is `inner` without the other keys. The same type filters that value's serializer, and its map.
pub struct OnlyKeys<'a, T> {
    pub inner: T,
    pub keys: &'a [String],
}

impl<T: Serialize> Serialize for OnlyKeys<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.inner.serialize(OnlyKeys { inner: serializer, keys: self.keys })
    }
}

impl<M: SerializeMap> SerializeStruct for OnlyKeys<'_, M> {
    type Ok = M::Ok;
    type Error = M::Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &'static str, value: &T) -> Result<(), M::Error> {
        if self.keys.iter().any(|wanted| wanted == key) { self.inner.serialize_entry(key, value) } else { Ok(()) }
    }

    fn end(self) -> Result<M::Ok, M::Error> {
        self.inner.end()
    }
}

/// A serializer must have a method for every kind of value, and this one takes only structs.
macro_rules! refuse {
    ($($method:ident $(<$value:ident>)? ($($argument:ty),*) -> $output:ident;)*) => {$(
        fn $method $(<$value: Serialize + ?Sized>)? (self, $(_: $argument),*) -> Result<Self::$output, S::Error> {
            Err(S::Error::custom("only a struct has keys"))
        }
    )*};
}

impl<'a, S: Serializer> Serializer for OnlyKeys<'a, S> {
    type Ok = S::Ok;
    type Error = S::Error;
    type SerializeStruct = OnlyKeys<'a, S::SerializeMap>;
    type SerializeSeq = Impossible<S::Ok, S::Error>;
    type SerializeTuple = Self::SerializeSeq;
    type SerializeTupleStruct = Self::SerializeSeq;
    type SerializeTupleVariant = Self::SerializeSeq;
    type SerializeMap = Self::SerializeSeq;
    type SerializeStructVariant = Self::SerializeSeq;

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self::SerializeStruct, S::Error> {
        Ok(OnlyKeys { inner: self.inner.serialize_map(None)?, keys: self.keys })
    }

    refuse! {
        serialize_bool(bool) -> Ok; serialize_char(char) -> Ok; serialize_str(&str) -> Ok; serialize_bytes(&[u8]) -> Ok;
        serialize_i8(i8) -> Ok; serialize_i16(i16) -> Ok; serialize_i32(i32) -> Ok; serialize_i64(i64) -> Ok;
        serialize_u8(u8) -> Ok; serialize_u16(u16) -> Ok; serialize_u32(u32) -> Ok; serialize_u64(u64) -> Ok;
        serialize_f32(f32) -> Ok; serialize_f64(f64) -> Ok;
        serialize_none() -> Ok; serialize_some<T>(&T) -> Ok;
        serialize_unit() -> Ok; serialize_unit_struct(&str) -> Ok; serialize_unit_variant(&str, u32, &str) -> Ok;
        serialize_newtype_struct<T>(&str, &T) -> Ok; serialize_newtype_variant<T>(&str, u32, &str, &T) -> Ok;
        serialize_seq(Option<usize>) -> SerializeSeq; serialize_map(Option<usize>) -> SerializeMap;
        serialize_tuple(usize) -> SerializeTuple; serialize_tuple_struct(&str, usize) -> SerializeTupleStruct;
        serialize_tuple_variant(&str, u32, &str, usize) -> SerializeTupleVariant;
        serialize_struct_variant(&str, u32, &str, usize) -> SerializeStructVariant;
    }
}
