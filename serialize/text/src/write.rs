//! The serde serializer. It lays text out as a person would: short values stay on one line.

use std::io;

use serde::ser::{self, Error as _, Serialize};

use crate::{Error, ErrorKind, Reader};

const INDENT: &str = "  ";
const WIDTH: usize = 100;
/// How much text gathers before it is handed to a sink.
const BATCH: usize = 1 << 16;

/// Writes JSON5. A value that nests too deep for the default [`Reader`] is refused.
pub fn to_string<T: Serialize + ?Sized>(value: &T) -> Result<String, Error> {
    write(value, Writer::default())
}

/// Writes strict JSON, with `NaN` and the infinities as strings.
pub fn to_json<T: Serialize + ?Sized>(value: &T) -> Result<String, Error> {
    write(value, Writer { strict: true, ..Writer::default() })
}

/// Like [`to_json`], handing the text on as it is made. A list of plain values is held until it ends.
pub fn write_json<T: Serialize + ?Sized>(value: &T, mut out: impl io::Write) -> Result<(), Error> {
    let rest = write(value, Writer { strict: true, sink: Some(&mut out), ..Writer::default() })?;
    Ok(out.write_all(rest.as_bytes()).map_err(ErrorKind::Io)?)
}

fn write<T: Serialize + ?Sized>(value: &T, mut writer: Writer) -> Result<String, Error> {
    value.serialize(&mut writer)?;
    Ok(writer.text + "\n")
}

#[derive(Default)]
struct Writer<'a> {
    text: String,
    sink: Option<&'a mut dyn io::Write>,
    strict: bool,
    open: Vec<Container>,
    /// Where the line break before each item of the open containers is.
    breaks: Vec<usize>,
    spare: String,
}

struct Container {
    /// Just past the opening bracket, or `usize::MAX` once that has gone to the sink.
    start: usize,
    /// Where its items begin in `breaks`.
    first_break: usize,
    holds_containers: bool,
    holds_lines: bool,
}

impl Writer<'_> {
    #[inline]
    fn plain(&mut self, text: &str) -> Result<(), Error> {
        self.text.push_str(text);
        Ok(())
    }

    fn float(&mut self, value: impl zmij::Float + Into<f64> + Copy) -> Result<(), Error> {
        let word = match value.into() {
            f64::INFINITY => "Infinity",
            f64::NEG_INFINITY => "-Infinity",
            wide if wide.is_nan() => "NaN",
            _ => return self.plain(zmij::Buffer::new().format_finite(value)),
        };
        if self.strict { self.string(word) } else { self.plain(word) }
    }

    fn string(&mut self, text: &str) -> Result<(), Error> {
        self.text.push('"');
        let is_plain = |byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\';
        let (plain, rest) = text.split_at(text.bytes().take_while(|&byte| is_plain(byte)).count());
        self.text.push_str(plain);
        for c in rest.chars() {
            match c {
                '"' | '\\' | '\n' | '\r' | '\t' => self.text.extend(c.escape_default()),
                _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') => {
                    self.text += &format!("\\u{:04x}", u32::from(c));
                }
                _ => self.text.push(c),
            }
        }
        self.plain("\"")
    }

    fn begin(&mut self, bracket: char) -> Result<&mut Self, Error> {
        let limit = Reader::default().max_depth;
        if self.open.len() == limit {
            return Err(ErrorKind::TooDeep { limit }.into());
        }
        self.text.push(bracket);
        let (start, first_break) = (self.text.len(), self.breaks.len());
        self.open.push(Container {
            start,
            first_break,
            holds_containers: false,
            holds_lines: false,
        });
        Ok(self)
    }

    fn new_line(&mut self) {
        self.text.push('\n');
        self.open.iter().for_each(|_| self.text.push_str(INDENT));
    }

    fn begin_item(&mut self) {
        self.breaks.push(self.text.len());
        self.new_line();
    }

    fn name(&mut self, name: &str) -> Result<(), Error> {
        self.begin_item();
        if !self.strict && is_bare(name) { self.plain(name) } else { self.string(name) }?;
        self.plain(": ")
    }

    fn key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.begin_item();
        let start = self.text.len();
        // What is written is looked at below, so it must stay here.
        let sink = self.sink.take();
        key.serialize(&mut *self)?;
        self.sink = sink;
        let written = &self.text[start..];
        if written.starts_with(['[', '{']) || written == "null" {
            return Err(Error::custom("a key must be a string, a number or a unit variant"));
        }
        if !written.starts_with('"') {
            self.text.insert(start, '"');
            self.text.push('"');
        } else if !self.strict && is_bare(&written[1..written.len() - 1]) {
            self.text.pop();
            self.text.remove(start);
        }
        self.plain(": ")
    }

    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        value.serialize(&mut *self)?;
        if self.text.len() > BATCH {
            self.hand_on()?;
        }
        self.text.push(',');
        Ok(())
    }

    /// Empties the text into the sink, if its lines can no longer be joined.
    fn hand_on(&mut self) -> Result<(), Error> {
        let (Some(sink), Some(inner)) = (&mut self.sink, self.open.last_mut()) else {
            return Ok(());
        };
        inner.holds_lines |= self.breaks.len() - inner.first_break > WIDTH;
        if inner.holds_lines && inner.holds_containers {
            sink.write_all(self.text.as_bytes()).map_err(ErrorKind::Io)?;
            self.text.clear();
            self.breaks.clear();
            self.open.iter_mut().for_each(|it| (it.start, it.first_break) = (usize::MAX, 0));
        }
        Ok(())
    }

    fn begin_variant(&mut self, name: &str) -> Result<&mut Self, Error> {
        self.begin('{')?.name(name).map(|()| self)
    }

    fn end_variant(&mut self) {
        self.text.push(',');
        self.close('}');
    }

    /// Items were written one to a line. This joins the lines where they fit.
    fn close(&mut self, bracket: char) {
        let Some(container) = self.open.pop() else { return };
        let breaks = &self.breaks[container.first_break..];
        let line_start = self.breaks[..container.first_break].last().map_or(0, |at| at + 1);
        let indent_len = INDENT.len() * (self.open.len() + 1);
        let joined_len = self.text.len() - line_start - breaks.len() * indent_len;
        let is_top_object = self.open.is_empty() && bracket == '}' && !breaks.is_empty();
        let fits = !container.holds_lines && !is_top_object && joined_len < WIDTH - 2;

        if fits || bracket == ']' && !container.holds_containers {
            let mut used = if fits { 0 } else { WIDTH };
            self.spare.clear();
            for (&at, end) in
                breaks.iter().zip(breaks.iter().skip(1).copied().chain([self.text.len()]))
            {
                let (new_line, item) = self.text[at..end].split_at(1 + indent_len);
                if used + 1 + item.len() > WIDTH {
                    self.spare.push_str(new_line);
                    used = indent_len;
                } else if used > 0 || bracket == '}' {
                    self.spare.push(' ');
                    used += 1;
                }
                self.spare.push_str(item);
                used += item.len();
            }
            self.text.truncate(container.start);
            self.text.push_str(&self.spare);
        }
        self.breaks.truncate(container.first_break);
        let is_empty = self.text.len() == container.start;
        if !is_empty && (fits || self.strict) {
            self.text.pop();
        }
        if !is_empty && !fits {
            self.new_line();
        } else if !is_empty && bracket == '}' {
            self.text.push(' ');
        }
        self.text.push(bracket);
        if let Some(parent) = self.open.last_mut() {
            parent.holds_containers = true;
            parent.holds_lines |= !fits;
        }
    }
}

fn is_bare(name: &str) -> bool {
    name.bytes().next().is_some_and(|first| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$')
}

macro_rules! integers {
    ($($method:ident $type:ty)*) => {$(
        fn $method(self, value: $type) -> Result<(), Error> {
            self.plain(itoa::Buffer::new().format(value))
        }
    )*};
}

type Name = &'static str;

impl ser::Serializer for &mut Writer<'_> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    integers! {
        serialize_i8 i8 serialize_i16 i16 serialize_i32 i32 serialize_i64 i64 serialize_i128 i128
        serialize_u8 u8 serialize_u16 u16 serialize_u32 u32 serialize_u64 u64 serialize_u128 u128
    }

    fn serialize_bool(self, value: bool) -> Result<(), Error> {
        self.plain(if value { "true" } else { "false" })
    }

    fn serialize_f32(self, value: f32) -> Result<(), Error> {
        self.float(value)
    }

    fn serialize_f64(self, value: f64) -> Result<(), Error> {
        self.float(value)
    }

    fn serialize_char(self, value: char) -> Result<(), Error> {
        self.string(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, value: &str) -> Result<(), Error> {
        self.string(value)
    }

    fn serialize_bytes(self, value: &[u8]) -> Result<(), Error> {
        self.collect_seq(value)
    }

    fn serialize_none(self) -> Result<(), Error> {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<(), Error> {
        self.plain("null")
    }

    fn serialize_unit_struct(self, _: Name) -> Result<(), Error> {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: Name, _: u32, variant: Name) -> Result<(), Error> {
        self.string(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: Name,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self.begin_variant(variant)?).map(|()| self.end_variant())
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self, Error> {
        self.begin('[')
    }

    fn serialize_tuple(self, _: usize) -> Result<Self, Error> {
        self.begin('[')
    }

    fn serialize_tuple_struct(self, _: Name, _: usize) -> Result<Self, Error> {
        self.begin('[')
    }

    fn serialize_tuple_variant(self, _: Name, _: u32, name: Name, _: usize) -> Result<Self, Error> {
        self.begin_variant(name)?.begin('[')
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self, Error> {
        self.begin('{')
    }

    fn serialize_struct(self, _: Name, _: usize) -> Result<Self, Error> {
        self.begin('{')
    }

    fn serialize_struct_variant(
        self,
        _: Name,
        _: u32,
        name: Name,
        _: usize,
    ) -> Result<Self, Error> {
        self.begin_variant(name)?.begin('{')
    }
}

macro_rules! compound {
    ($trait:ident, $method:ident($($key:ident)?), $bracket:literal $(, $then:ident)?) => {
        impl ser::$trait for &mut Writer<'_> {
            type Ok = ();
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($key: Name,)?
                value: &T,
            ) -> Result<(), Error> {
                $(self.name($key)?;)?
                if $bracket == ']' {
                    self.begin_item();
                }
                self.item(value)
            }

            fn end(self) -> Result<(), Error> {
                self.close($bracket);
                $(self.$then();)?
                Ok(())
            }
        }
    };
}

compound!(SerializeSeq, serialize_element(), ']');
compound!(SerializeTuple, serialize_element(), ']');
compound!(SerializeTupleStruct, serialize_field(), ']');
compound!(SerializeTupleVariant, serialize_field(), ']', end_variant);
compound!(SerializeStruct, serialize_field(key), '}');
compound!(SerializeStructVariant, serialize_field(key), '}', end_variant);

impl ser::SerializeMap for &mut Writer<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.key(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        self.item(value)
    }

    fn end(self) -> Result<(), Error> {
        self.close('}');
        Ok(())
    }
}
