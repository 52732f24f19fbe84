//! A serializer that writes nothing, and lists what `serde_json` would write as `null`.

use std::vec::Vec;

use serde::ser::{self, Serialize, Serializer};

use super::{Leaf, Null};

/// What each `null` in the JSON of `value` stands for, in the order of the text.
pub(in super::super) fn nulls_of(value: &impl Serialize) -> Vec<Null> {
    let mut found = Vec::new();
    // A value that cannot be serialized is reported by the code that writes its JSON.
    let _ = value.serialize(Lister {
        found: &mut found,
        somes: 0,
    });
    found
}

struct Lister<'a> {
    found: &'a mut Vec<Null>,
    /// The `Some`s straight around the value at hand.
    somes: usize,
}

type Listed = Result<(), serde_json::Error>;

impl Lister<'_> {
    fn null(self, leaf: Leaf) -> Listed {
        let somes = self.somes;
        self.found.push(Null { somes, leaf });
        Ok(())
    }

    fn part<T: Serialize + ?Sized>(&mut self, value: &T) -> Listed {
        value.serialize(Lister {
            found: self.found,
            somes: 0,
        })
    }
}

macro_rules! never_null {
    ($($method:ident($($argument:ty),*);)*) => {$(
        fn $method(self, $(_: $argument),*) -> Listed {
            Ok(())
        }
    )*};
}

macro_rules! compound {
    ($($method:ident($($argument:ty),*) -> $kind:ident;)*) => {$(
        type $kind = Self;

        fn $method(self, $(_: $argument),*) -> Result<Self, Self::Error> {
            Ok(self)
        }
    )*};
}

impl Serializer for Lister<'_> {
    type Ok = ();
    type Error = serde_json::Error;

    never_null! {
        serialize_bool(bool); serialize_char(char); serialize_str(&str); serialize_bytes(&[u8]);
        serialize_i8(i8); serialize_i16(i16); serialize_i32(i32); serialize_i64(i64); serialize_i128(i128);
        serialize_u8(u8); serialize_u16(u16); serialize_u32(u32); serialize_u64(u64); serialize_u128(u128);
        serialize_unit_variant(&'static str, u32, &'static str);
    }

    compound! {
        serialize_seq(Option<usize>) -> SerializeSeq;
        serialize_tuple(usize) -> SerializeTuple;
        serialize_tuple_struct(&'static str, usize) -> SerializeTupleStruct;
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> SerializeTupleVariant;
        serialize_map(Option<usize>) -> SerializeMap;
        serialize_struct(&'static str, usize) -> SerializeStruct;
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> SerializeStructVariant;
    }

    fn serialize_f32(self, value: f32) -> Listed {
        self.serialize_f64(value.into())
    }

    fn serialize_f64(self, value: f64) -> Listed {
        match value {
            f64::INFINITY => self.null(Leaf::Infinity),
            f64::NEG_INFINITY => self.null(Leaf::NegativeInfinity),
            _ if value.is_nan() => self.null(Leaf::Nan),
            _ => Ok(()),
        }
    }

    fn serialize_none(self) -> Listed {
        self.null(Leaf::None)
    }

    fn serialize_some<T: Serialize + ?Sized>(mut self, value: &T) -> Listed {
        self.somes += 1;
        value.serialize(self)
    }

    fn serialize_unit(self) -> Listed {
        self.null(Leaf::Unit)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Listed {
        self.null(Leaf::Unit)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Listed {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        mut self,
        _: &'static str,
        _: u32,
        _: &'static str,
        value: &T,
    ) -> Listed {
        self.part(value)
    }
}

macro_rules! parts {
    ($($kind:ident { $($method:ident($($name:ty)?)),* })*) => {$(
        impl ser::$kind for Lister<'_> {
            type Ok = ();
            type Error = serde_json::Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? value: &T) -> Listed {
                self.part(value)
            })*

            fn end(self) -> Listed {
                Ok(())
            }
        }
    )*};
}

parts! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key(), serialize_value() }
    SerializeStruct { serialize_field(&'static str) }
    SerializeStructVariant { serialize_field(&'static str) }
}
