//! The serde deserializer.

use std::borrow::Cow;
use std::collections::HashSet;

use serde::de::value::MapDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Error as _, IgnoredAny, Unexpected, Visitor};
use serde::forward_to_deserialize_any;

use crate::scan::{Number, Scanner};
use crate::{Error, ErrorKind, Reader};

pub(crate) fn document<'de, S: DeserializeSeed<'de>>(
    text: &'de str,
    settings: &Reader,
    seed: S,
) -> Result<S::Value, Error> {
    let mut parser =
        Parser { scanner: Scanner::new(text), settings: *settings, depth: 0, wrappers: (0, 0) };
    let value = parser.value(|parser| seed.deserialize(parser))?;
    match parser.scanner.peek()? {
        None => Ok(value),
        Some(_) => Err(parser.scanner.expected("the end of the text")),
    }
}

struct Parser<'de> {
    scanner: Scanner<'de>,
    settings: Reader,
    depth: usize,
    /// An offset, and how many options and newtypes were entered there. These consume no text, so
    /// a type that is made of nothing else would otherwise recurse for ever.
    wrappers: (usize, usize),
}

/// Which keys an object may have.
enum Keys<'de> {
    Any,
    Distinct(HashSet<Cow<'de, str>>),
    Fields(&'static [&'static str]),
}

impl<'de> Parser<'de> {
    /// Reads one value. An error with no place of its own points at the value's start.
    #[inline]
    fn value<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        self.scanner.peek()?;
        let start = self.scanner.offset;
        read(self).map_err(|error| error.at(start))
    }

    #[inline]
    fn check_depth(&self, depth: usize) -> Result<(), Error> {
        let limit = self.settings.max_depth;
        if depth > limit { Err(ErrorKind::TooDeep { limit }.into()) } else { Ok(()) }
    }

    fn enter_wrapper(&mut self) -> Result<(), Error> {
        let (offset, count) = self.wrappers;
        self.wrappers =
            (self.scanner.offset, if offset == self.scanner.offset { count + 1 } else { 0 });
        self.check_depth(self.wrappers.1)
    }

    /// Reads an array or object from its opening bracket to `close`.
    fn container<T>(
        &mut self,
        close: u8,
        keys: Keys<'de>,
        visit: impl FnOnce(&mut Items<'_, 'de>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.depth += 1;
        self.check_depth(self.depth)?;
        self.scanner.offset += 1;
        let mut items = Items { parser: self, close, count: 0, done: false, keys, key: "".into() };
        let value = visit(&mut items)?;
        let count = items.count;
        if items.advance()? {
            let error = Error::custom(format_args!("too many items; expected {count}"));
            return Err(error.at(self.scanner.offset));
        }
        self.depth -= 1;
        Ok(value)
    }

    fn object<V: Visitor<'de>>(&mut self, keys: Keys<'de>, visitor: V) -> Result<V::Value, Error> {
        match self.scanner.peek()? {
            Some(b'{') => self.container(b'}', keys, |items| visitor.visit_map(items)),
            _ => self.deserialize_any(visitor),
        }
    }

    #[inline]
    fn at_number(&mut self) -> Result<bool, Error> {
        Ok(matches!(self.scanner.peek()?, Some(b'0'..=b'9' | b'-' | b'+' | b'.')))
    }

    fn integer<V: Visitor<'de>>(&mut self, visitor: V) -> Result<V::Value, Error> {
        if !self.at_number()? {
            return self.deserialize_any(visitor);
        }
        let (negative, magnitude) = match self.scanner.number()? {
            Number::Integer { negative, magnitude } => (negative, magnitude),
            Number::NotFinite(value) => return visitor.visit_f64(value),
            Number::Decimal(decimal) => match whole_decimal(decimal.text) {
                Some(magnitude) => (decimal.text.starts_with('-'), magnitude),
                None => return visitor.visit_f64(decimal.f64()?),
            },
        };
        visit_integer(negative, magnitude, true, visitor)
    }
}

/// Uses the narrowest form that holds the number, and 128 bits only if `wide`.
fn visit_integer<'de, V: Visitor<'de>>(
    negative: bool,
    magnitude: u128,
    wide: bool,
    visitor: V,
) -> Result<V::Value, Error> {
    match (negative, 0i128.checked_sub_unsigned(magnitude)) {
        (false, _) if let Ok(small) = u64::try_from(magnitude) => visitor.visit_u64(small),
        (false, _) if wide => visitor.visit_u128(magnitude),
        (false, _) => visitor.visit_f64(magnitude as f64),
        (true, Some(value)) if let Ok(small) = i64::try_from(value) => visitor.visit_i64(small),
        (true, Some(value)) if wide => visitor.visit_i128(value),
        (true, _) => visitor.visit_f64(-(magnitude as f64)),
    }
}

/// The magnitude of a decimal such as `3.0` or `1.5e3`, if it is exactly a whole number.
fn whole_decimal(text: &str) -> Option<u128> {
    let text = text.trim_start_matches(['-', '+']);
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let digits = [whole, fraction].concat();
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Some(0);
    }
    let shift = whole.len() as i64 - significant.len() as i64;
    let power = u32::try_from(exponent.parse::<i64>().ok()?.checked_add(shift)?).ok()?;
    significant.parse::<u128>().ok()?.checked_mul(10u128.checked_pow(power)?)
}

macro_rules! integers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.integer(visitor)
        }
    )*};
}

macro_rules! float {
    ($method:ident, $float:ident, $visit:ident) => {
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            if let Some(quote @ (b'"' | b'\'')) = self.scanner.peek()? {
                return visit_quoted_float(&self.scanner.string(quote)?, visitor);
            }
            if !self.at_number()? {
                return self.deserialize_any(visitor);
            }
            visitor.$visit(match self.scanner.number()? {
                Number::Integer { negative: true, magnitude } => -(magnitude as $float),
                Number::Integer { negative: false, magnitude } => magnitude as $float,
                Number::Decimal(decimal) => decimal.$float()?,
                Number::NotFinite(value) => value as $float,
            })
        }
    };
}

/// Strict JSON has these floats only as strings.
fn visit_quoted_float<'de, V: Visitor<'de>>(text: &str, visitor: V) -> Result<V::Value, Error> {
    match text {
        "NaN" => visitor.visit_f64(f64::NAN),
        "Infinity" => visitor.visit_f64(f64::INFINITY),
        "-Infinity" => visitor.visit_f64(f64::NEG_INFINITY),
        _ => visitor.visit_str(text),
    }
}

impl<'de> Parser<'de> {
    /// Apart from the containers, so that an unoptimised build does not stack its locals at each level.
    #[inline]
    fn scalar<V: Visitor<'de>>(
        &mut self,
        first: Option<u8>,
        visitor: V,
    ) -> Result<V::Value, Error> {
        match first {
            Some(quote @ (b'"' | b'\'')) => {
                Key(self.scanner.string(quote)?).deserialize_any(visitor)
            }
            Some(b'n') if self.scanner.keyword("null") => visitor.visit_unit(),
            Some(b't') if self.scanner.keyword("true") => visitor.visit_bool(true),
            Some(b'f') if self.scanner.keyword("false") => visitor.visit_bool(false),
            _ => match self.scanner.number()? {
                Number::Integer { negative: true, magnitude: 0 } => visitor.visit_f64(-0.0),
                Number::Integer { negative, magnitude } => {
                    visit_integer(negative, magnitude, self.settings.wide_integers, visitor)
                }
                Number::Decimal(decimal) => visitor.visit_f64(decimal.f64()?),
                Number::NotFinite(value) => visitor.visit_f64(value),
            },
        }
    }
}

impl<'de> Deserializer<'de> for &mut Parser<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.scanner.peek()? {
            Some(b'{') => self.object(Keys::Any, visitor),
            Some(b'[') => self.container(b']', Keys::Any, |items| visitor.visit_seq(items)),
            first => self.scalar(first, visitor),
        }
    }

    integers!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128);
    integers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128);
    float!(deserialize_f32, f32, visit_f32);
    float!(deserialize_f64, f64, visit_f64);

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.scanner.keyword("null") {
            return visitor.visit_none();
        }
        self.enter_wrapper()?;
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.enter_wrapper()?;
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.object(Keys::Distinct(HashSet::new()), visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let keys =
            if self.settings.ignore_unknown_fields { Keys::Any } else { Keys::Fields(fields) };
        self.object(keys, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.scanner.peek()? {
            Some(b'{') => self.container(b'}', Keys::Any, |items| visitor.visit_enum(items)),
            Some(quote @ (b'"' | b'\'')) => {
                Key(self.scanner.string(quote)?).deserialize_enum(name, variants, visitor)
            }
            _ => self.deserialize_any(visitor),
        }
    }

    forward_to_deserialize_any! {
        bool char str string bytes byte_buf unit unit_struct seq tuple tuple_struct identifier
        ignored_any
    }
}

/// The items of an array or an object.
struct Items<'a, 'de> {
    parser: &'a mut Parser<'de>,
    close: u8,
    count: usize,
    done: bool,
    keys: Keys<'de>,
    key: Cow<'de, str>,
}

impl<'de> Items<'_, 'de> {
    /// Moves to the next item, or past the closing bracket.
    #[inline(always)]
    fn advance(&mut self) -> Result<bool, Error> {
        if self.done {
            return Ok(false);
        }
        let scanner = &mut self.parser.scanner;
        let separated = self.count == 0 || scanner.punctuation(b',')?;
        self.done = scanner.punctuation(self.close)?;
        if !self.done && !separated {
            return Err(scanner.expected(&format!("`,` or `{}`", char::from(self.close))));
        }
        self.count += usize::from(!self.done);
        Ok(!self.done)
    }

    fn check_key(&mut self) -> Result<(), Error> {
        let key = &self.key;
        match &mut self.keys {
            Keys::Fields(fields) if !fields.contains(&&**key) => {
                Err(Error::unknown_field(key, fields))
            }
            Keys::Distinct(seen) => match seen.insert(key.clone()) {
                true => Ok(()),
                false => Err(Error::custom(format_args!("duplicate key `{key}`"))),
            },
            _ => Ok(()),
        }
    }

    fn value_of_key<T>(
        &mut self,
        read: impl FnOnce(&mut Parser<'de>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if !self.parser.scanner.punctuation(b':')? {
            return Err(self.parser.scanner.expected("`:`"));
        }
        self.parser.value(read).map_err(|error| error.inside(format_args!(".{}", self.key)))
    }
}

impl<'de> de::SeqAccess<'de> for Items<'_, 'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        if !self.advance()? {
            return Ok(None);
        }
        let item = self.parser.value(|parser| seed.deserialize(parser));
        item.map(Some).map_err(|error| error.inside(format_args!("[{}]", self.count - 1)))
    }
}

impl<'de> de::MapAccess<'de> for Items<'_, 'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        if !self.advance()? {
            return Ok(None);
        }
        let start = self.parser.scanner.offset;
        self.key = self.parser.scanner.key()?;
        let checked = if let Keys::Any = self.keys { Ok(()) } else { self.check_key() };
        let key = checked.and_then(|()| seed.deserialize(Key(self.key.clone())));
        key.map(Some).map_err(|error| error.at(start))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        self.value_of_key(|parser| seed.deserialize(parser))
    }
}

impl<'de> de::EnumAccess<'de> for &mut Items<'_, 'de> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Error> {
        let empty = || Error::invalid_type(Unexpected::Other("`{}`"), &"the name of a variant");
        Ok((de::MapAccess::next_key_seed(self, seed)?.ok_or_else(empty)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for &mut Items<'_, 'de> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        self.value_of_key(|parser| match parser.scanner.peek()? {
            Some(b'{') => parser.object(Keys::Fields(&[]), IgnoredAny).map(drop),
            _ => serde::Deserialize::deserialize(parser),
        })
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        self.value_of_key(|parser| seed.deserialize(parser))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _len: usize, visitor: V) -> Result<V::Value, Error> {
        self.value_of_key(|parser| parser.deserialize_seq(visitor))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.value_of_key(|parser| parser.deserialize_struct("", fields, visitor))
    }
}

/// A key, which is always text but may stand for a number, a flag or a unit variant.
struct Key<'de>(Cow<'de, str>);

macro_rules! parsed_keys {
    ($($method:ident $visit:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            match self.0.parse() {
                Ok(value) => visitor.$visit(value),
                Err(_) => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Key<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
            Cow::Owned(text) => visitor.visit_string(text),
        }
    }

    parsed_keys! {
        deserialize_bool visit_bool
        deserialize_i8 visit_i8 deserialize_i16 visit_i16 deserialize_i32 visit_i32
        deserialize_i64 visit_i64 deserialize_i128 visit_i128
        deserialize_u8 visit_u8 deserialize_u16 visit_u16 deserialize_u32 visit_u32
        deserialize_u64 visit_u64 deserialize_u128 visit_u128
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(self)
    }

    forward_to_deserialize_any! {
        f32 f64 char str string bytes byte_buf option unit unit_struct seq tuple tuple_struct map
        struct identifier ignored_any
    }
}

/// A variant given by its name alone.
impl<'de> de::EnumAccess<'de> for Key<'de> {
    type Error = Error;
    type Variant = NoFields;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, NoFields), Error> {
        seed.deserialize(self).map(|variant| (variant, NoFields))
    }
}

struct NoFields;

impl<'de> de::VariantAccess<'de> for NoFields {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, _: S) -> Result<S::Value, Error> {
        Err(Error::custom("this variant holds a value; write `{ Name: value }`"))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("this variant holds values; write `{ Name: [..] }`"))
    }

    /// `"Patrol"` is `{ Patrol: {} }`, so a variant may gain fields that have defaults.
    fn struct_variant<V: Visitor<'de>>(
        self,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_map(MapDeserializer::new(std::iter::empty::<((), ())>()))
    }
}
