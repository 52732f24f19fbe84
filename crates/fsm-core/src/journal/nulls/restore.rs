//! Reads JSON, and gives each `null` the meaning that its list states.

use core::cell::Cell;
use core::fmt;
use core::marker::PhantomData;
use std::string::String;
use std::vec::Vec;

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::{Leaf, Null};

/// The value that was written as `json`. With no list, each `null` is read as `serde_json` reads it.
pub(in super::super) fn restore<'de, T: Deserialize<'de>>(
    json: &'de str,
    nulls: &[Null],
) -> serde_json::Result<T> {
    if nulls.is_empty() {
        return serde_json::from_str(json);
    }
    T::deserialize(Restoring(
        &mut serde_json::Deserializer::from_str(json),
        &Cell::new(nulls),
    ))
}

/// Wraps each of serde's roles in turn, and carries the rest of the list down to the leaves.
struct Restoring<'a, 'n, T>(T, &'a Cell<&'n [Null]>);

impl<T> Restoring<'_, '_, T> {
    fn next_null<E: Error>(&self) -> Result<Listed<E>, E> {
        let (&null, rest) = (self.1.get().split_first())
            .ok_or_else(|| E::custom("it has more nulls than the key nulls lists"))?;
        self.1.set(rest);
        Ok(Listed(null, PhantomData))
    }
}

macro_rules! pass_on {
    ($($method:ident($($name:ident: $argument:ty),*) => $to:ident;)*) => {$(
        fn $method<V: Visitor<'de>>(self, $($name: $argument,)* visitor: V) -> Result<V::Value, Self::Error> {
            self.0.$to($($name,)* Restoring(visitor, self.1))
        }
    )*};
    ($($method:ident)*) => { pass_on! { $($method() => $method;)* } };
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Restoring<'_, '_, D> {
    type Error = D::Error;

    pass_on! {
        deserialize_any deserialize_bool deserialize_char deserialize_str deserialize_string
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
        deserialize_bytes deserialize_byte_buf deserialize_option deserialize_unit
        deserialize_seq deserialize_map deserialize_identifier
    }

    pass_on! {
        // These three would refuse a `null`, or pass over one uncounted.
        deserialize_f32() => deserialize_any;
        deserialize_f64() => deserialize_any;
        deserialize_ignored_any() => deserialize_any;
        deserialize_unit_struct(name: &'static str) => deserialize_unit_struct;
        deserialize_newtype_struct(name: &'static str) => deserialize_newtype_struct;
        deserialize_tuple(len: usize) => deserialize_tuple;
        deserialize_tuple_struct(name: &'static str, len: usize) => deserialize_tuple_struct;
        deserialize_struct(name: &'static str, fields: &'static [&'static str]) => deserialize_struct;
        deserialize_enum(name: &'static str, variants: &'static [&'static str]) => deserialize_enum;
    }
}

macro_rules! visit_leaves {
    ($($method:ident($value:ty))*) => {$(
        fn $method<E: Error>(self, value: $value) -> Result<V::Value, E> {
            self.0.$method(value)
        }
    )*};
}

macro_rules! visit_parts {
    ($($method:ident($role:ident))*) => {$(
        fn $method<R: $role<'de>>(self, role: R) -> Result<V::Value, R::Error> {
            self.0.$method(Restoring(role, self.1))
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Restoring<'_, '_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    fn visit_none<E: Error>(self) -> Result<V::Value, E> {
        self.next_null()?.deserialize_any(self.0)
    }

    fn visit_unit<E: Error>(self) -> Result<V::Value, E> {
        self.visit_none()
    }

    visit_leaves! {
        visit_bool(bool) visit_i64(i64) visit_i128(i128) visit_u64(u64) visit_u128(u128) visit_f64(f64)
        visit_str(&str) visit_borrowed_str(&'de str) visit_string(String)
        visit_bytes(&[u8]) visit_borrowed_bytes(&'de [u8]) visit_byte_buf(Vec<u8>)
    }

    visit_parts! {
        visit_some(Deserializer) visit_newtype_struct(Deserializer)
        visit_seq(SeqAccess) visit_map(MapAccess) visit_enum(EnumAccess)
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Restoring<'_, '_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        self.0.deserialize(Restoring(deserializer, self.1))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Restoring<'_, '_, A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.0.next_element_seed(Restoring(seed, self.1))
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Restoring<'_, '_, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        self.0.next_key_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.0.next_value_seed(Restoring(seed, self.1))
    }
}

impl<'a, 'n, 'de, A: EnumAccess<'de>> EnumAccess<'de> for Restoring<'a, 'n, A> {
    type Error = A::Error;
    type Variant = Restoring<'a, 'n, A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        let (name, variant) = self.0.variant_seed(seed)?;
        Ok((name, Restoring(variant, self.1)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Restoring<'_, '_, A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.0.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.0.newtype_variant_seed(Restoring(seed, self.1))
    }

    pass_on! {
        tuple_variant(len: usize) => tuple_variant;
        struct_variant(fields: &'static [&'static str]) => struct_variant;
    }
}

/// Gives the value that one `null` stands for.
struct Listed<E>(Null, PhantomData<E>);

impl<'de, E: Error> Deserializer<'de> for Listed<E> {
    type Error = E;

    fn deserialize_any<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, E> {
        if self.0.somes > 0 {
            self.0.somes -= 1;
            return visitor.visit_some(self);
        }
        match self.0.leaf {
            Leaf::Unit => visitor.visit_unit(),
            Leaf::None => visitor.visit_none(),
            Leaf::Nan => visitor.visit_f64(f64::NAN),
            Leaf::Infinity => visitor.visit_f64(f64::INFINITY),
            Leaf::NegativeInfinity => visitor.visit_f64(f64::NEG_INFINITY),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, E> {
        visitor.visit_newtype_struct(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
