//! The tokens of JSON5, after <https://spec.json5.org>.

use std::any::type_name;
use std::borrow::Cow;
use std::str::FromStr;

use crate::{Error, ErrorKind};

/// A number as written. Decimal text is kept so that each float type rounds it only once.
pub(crate) enum Number<'a> {
    Integer { negative: bool, magnitude: u128 },
    Decimal(Decimal<'a>),
    NotFinite(f64),
}

/// A number with a fraction or an exponent, or one too large for an integer.
pub(crate) struct Decimal<'a> {
    pub(crate) text: &'a str,
    /// The nearest `f64`, where one exact division gives it (Clinger's fast path).
    nearest: Option<f64>,
}

impl Decimal<'_> {
    #[inline]
    pub(crate) fn f64(&self) -> Result<f64, Error> {
        self.nearest.map_or_else(|| self.parse(f64::is_finite), Ok)
    }

    #[inline]
    pub(crate) fn f32(&self) -> Result<f32, Error> {
        // Rounding twice goes wrong only from halfway between two `f32`s.
        let is_halfway = |wide: f64| wide.to_bits() & ((1 << 29) - 1) == 1 << 28;
        match self.nearest {
            Some(wide) if !is_halfway(wide) => Ok(wide as f32),
            _ => self.parse(f32::is_finite),
        }
    }

    fn parse<F: FromStr + Copy>(&self, is_finite: fn(F) -> bool) -> Result<F, Error> {
        let too_large = || ErrorKind::Data(format!("too large for {}", type_name::<F>())).into();
        self.text.parse().ok().filter(|&value| is_finite(value)).ok_or_else(too_large)
    }
}

/// A number of this many digits is exact as an `f64`, and so are these powers of ten.
const EXACT_DIGITS: usize = 15;
const POWERS: [f64; EXACT_DIGITS + 1] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

pub(crate) struct Scanner<'a> {
    text: &'a str,
    /// Always on a character boundary.
    pub(crate) offset: usize,
}

fn ends_line(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

fn starts_name(c: char) -> bool {
    c == '$' || c == '_' || unicode_ident::is_xid_start(c)
}

fn continues_name(c: char) -> bool {
    matches!(c, '$' | '\u{200c}' | '\u{200d}') || unicode_ident::is_xid_continue(c)
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, offset: 0 }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    #[inline(always)]
    fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.offset).copied()
    }

    #[inline(always)]
    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) -> usize {
        let rest = &self.text.as_bytes()[self.offset..];
        let count = rest.iter().position(|&byte| !wanted(byte)).unwrap_or(rest.len());
        self.offset += count;
        count
    }

    #[inline(always)]
    fn eat(&mut self, text: &str) -> bool {
        let found = self.text.as_bytes()[self.offset..].starts_with(text.as_bytes());
        self.offset += if found { text.len() } else { 0 };
        found
    }

    #[cold]
    fn fault(offset: usize, message: &str) -> Error {
        Error::from(ErrorKind::Syntax(message.into())).at(offset)
    }

    #[cold]
    pub(crate) fn expected(&self, wanted: &str) -> Error {
        let word: String =
            self.rest().chars().take_while(|&c| continues_name(c)).take(40).collect();
        let found = match self.rest().chars().next() {
            None => "the end of the text".into(),
            Some('\0') => "a NUL; save the file as UTF-8".into(),
            Some(c @ ('“' | '”' | '‘' | '’')) => format!("`{c}`; use straight quotes"),
            Some(_) if !word.is_empty() => format!("`{word}`"),
            Some(c) if c.is_ascii_graphic() => format!("`{c}`"),
            Some(c) => format!("`{}`", c.escape_debug()),
        };
        Self::fault(self.offset, &format!("expected {wanted}, found {found}"))
    }

    /// Skips white space and comments, and returns the first byte of the next token.
    #[inline(always)]
    pub(crate) fn peek(&mut self) -> Result<Option<u8>, Error> {
        let starts_token = |byte: u8| byte.cast_signed() > b' '.cast_signed() && byte != b'/';
        // Most tokens follow at once, or after one space.
        self.offset += usize::from(self.byte() == Some(b' '));
        match self.byte() {
            Some(byte) if starts_token(byte) => Ok(Some(byte)),
            _ => self.peek_further(),
        }
    }

    #[inline(never)]
    fn peek_further(&mut self) -> Result<Option<u8>, Error> {
        loop {
            match self.byte() {
                Some(b' ' | b'\t'..=b'\r') => {
                    self.skip_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r'));
                }
                Some(byte @ (b'/' | 0x80..)) => {
                    if !self.skip_comment_or_wide_space()? {
                        return Ok(Some(byte));
                    }
                }
                other => return Ok(other),
            }
        }
    }

    fn skip_comment_or_wide_space(&mut self) -> Result<bool, Error> {
        let rest = self.rest();
        let is_space = |c: char| c == '\u{feff}' || c.is_whitespace() && c != '\u{85}';
        let length = if rest.starts_with("//") {
            rest.find(ends_line).unwrap_or(rest.len())
        } else if let Some(body) = rest.strip_prefix("/*") {
            let unclosed = || Self::fault(self.offset, "this comment is never closed");
            body.find("*/").ok_or_else(unclosed)? + "/**/".len()
        } else {
            rest.len() - rest.trim_start_matches(is_space).len()
        };
        self.offset += length;
        Ok(length > 0)
    }

    /// Takes the next token if it is this punctuation mark.
    #[inline(always)]
    pub(crate) fn punctuation(&mut self, mark: u8) -> Result<bool, Error> {
        let found = self.peek()? == Some(mark);
        self.offset += usize::from(found);
        Ok(found)
    }

    /// Takes `word` if it stands here whole.
    #[inline]
    pub(crate) fn keyword(&mut self, word: &str) -> bool {
        self.rest().strip_prefix(word).is_some_and(|after| !after.starts_with(continues_name))
            && self.eat(word)
    }

    /// Takes decimal digits, appends them to `number`, which may wrap, and returns their count.
    #[inline(always)]
    fn digits(&mut self, number: &mut u64) -> usize {
        let (bytes, start) = (self.text.as_bytes(), self.offset);
        let mut end = start;
        while let Some(digit @ 0..=9) = bytes.get(end).map(|byte| byte.wrapping_sub(b'0')) {
            *number = number.wrapping_mul(10).wrapping_add(digit.into());
            end += 1;
        }
        self.offset = end;
        end - start
    }

    #[inline(always)]
    pub(crate) fn number(&mut self) -> Result<Number<'a>, Error> {
        let start = self.offset;
        let negative = self.eat("-");
        let _signed = negative || self.eat("+");
        let (first, first_at, mut number) = (self.byte(), self.offset, 0);
        let whole = self.digits(&mut number);
        let has_point = self.eat(".");
        let fraction = if has_point { self.digits(&mut number) } else { 0 };
        let is_usual = (1..=EXACT_DIGITS).contains(&(whole + fraction))
            && (whole < 2 || first != Some(b'0'))
            && !matches!(self.byte(), Some(b'e' | b'E' | b'x' | b'X'));
        if !is_usual {
            self.offset = first_at;
            return self.unusual_number(start, negative);
        }
        if !has_point {
            return Ok(Number::Integer { negative, magnitude: number.into() });
        }
        let magnitude = number as i64 as f64 / POWERS[fraction];
        let nearest = Some(if negative { -magnitude } else { magnitude });
        Ok(Number::Decimal(Decimal { text: &self.text[start..self.offset], nearest }))
    }

    /// Reads any number from its sign, which is at `start` and has been taken.
    #[inline(never)]
    fn unusual_number(&mut self, start: usize, negative: bool) -> Result<Number<'a>, Error> {
        if !matches!(self.byte(), Some(b'0'..=b'9' | b'.')) {
            return if self.keyword("Infinity") {
                Ok(Number::NotFinite(if negative { f64::NEG_INFINITY } else { f64::INFINITY }))
            } else if self.keyword("NaN") {
                Ok(Number::NotFinite(f64::NAN))
            } else {
                Err(self.expected(if self.offset > start { "a digit" } else { "a value" }))
            };
        }
        if self.eat("0x") || self.eat("0X") {
            let digits = self.skip_while(|byte| byte.is_ascii_hexdigit());
            return match u128::from_str_radix(&self.text[self.offset - digits..self.offset], 16) {
                Ok(magnitude) => Ok(Number::Integer { negative, magnitude }),
                Err(_) if digits == 0 => Err(self.expected("a hexadecimal digit")),
                Err(_) => Err(Self::fault(start, "this number needs more than 128 bits")),
            };
        }

        let digits = self.digits(&mut 0);
        let whole_end = self.offset;
        let whole = &self.text[whole_end - digits..whole_end];
        if digits > 1 && whole.starts_with('0') {
            return Err(Self::fault(start, "a number cannot have a leading zero"));
        }
        if self.eat(".") && self.digits(&mut 0) + digits == 0 {
            return Err(self.expected("a digit"));
        }
        if self.eat("e") || self.eat("E") {
            let _sign = self.eat("-") || self.eat("+");
            if self.digits(&mut 0) == 0 {
                return Err(self.expected("an exponent"));
            }
        }
        if self.offset == whole_end
            && let Ok(magnitude) = whole.parse()
        {
            return Ok(Number::Integer { negative, magnitude });
        }
        Ok(Number::Decimal(Decimal { text: &self.text[start..self.offset], nearest: None }))
    }

    /// Reads a string, the next byte being its opening quote.
    pub(crate) fn string(&mut self, quote: u8) -> Result<Cow<'a, str>, Error> {
        let start = self.offset;
        self.offset += 1;
        let mut unescaped = String::new();
        loop {
            let length =
                self.skip_while(|byte| byte != quote && !matches!(byte, b'\\' | b'\n' | b'\r'));
            let run = &self.text[self.offset - length..self.offset];
            match self.byte() {
                Some(b'\\') => {
                    unescaped.push_str(run);
                    unescaped.extend(self.escape()?);
                }
                Some(byte) if byte == quote => {
                    self.offset += 1;
                    return Ok(if unescaped.is_empty() {
                        run.into()
                    } else {
                        (unescaped + run).into()
                    });
                }
                _ => return Err(Self::fault(start, "this string is not closed on its line")),
            }
        }
    }

    /// Reads from a backslash on. An escaped line break stands for nothing.
    fn escape(&mut self) -> Result<Option<char>, Error> {
        let start = self.offset;
        self.offset += 1;
        let c = self.rest().chars().next().ok_or_else(|| self.expected("an escape"))?;
        self.offset += c.len_utf8();
        Ok(Some(match c {
            'b' => '\u{8}',
            'f' => '\u{c}',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\u{b}',
            '0' if !matches!(self.byte(), Some(b'0'..=b'9')) => '\0',
            '0'..='9' => return Err(Self::fault(start, "a digit cannot be escaped")),
            'x' => char::from(self.hexadecimal(2)? as u8),
            'u' => {
                let first = self.hexadecimal(4)?;
                let paired = (0xd800..0xdc00).contains(&first) && self.eat("\\u");
                let second = if paired { Some(self.hexadecimal(4)?) } else { None };
                let decoded = char::decode_utf16([first].into_iter().chain(second)).next();
                let alone = || Self::fault(start, "this escape is half of a surrogate pair");
                decoded.and_then(Result::ok).ok_or_else(alone)?
            }
            c if ends_line(c) => {
                let _crlf = c == '\r' && self.eat("\n");
                return Ok(None);
            }
            c => c,
        }))
    }

    fn hexadecimal(&mut self, digits: usize) -> Result<u16, Error> {
        (0..digits).try_fold(0, |value, _| {
            let digit = self.byte().and_then(|byte| char::from(byte).to_digit(16));
            let digit = digit.ok_or_else(|| self.expected("a hexadecimal digit"))?;
            self.offset += 1;
            Ok(value << 4 | digit as u16)
        })
    }

    /// Reads a key, quoted or bare.
    #[inline]
    pub(crate) fn key(&mut self) -> Result<Cow<'a, str>, Error> {
        if let Some(quote @ (b'"' | b'\'')) = self.byte() {
            return self.string(quote);
        }
        let start = self.offset;
        if !matches!(self.byte(), Some(b'0'..=b'9')) {
            self.skip_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        }
        let name = Cow::Borrowed(&self.text[start..self.offset]);
        if self.byte() == Some(b':') && !name.is_empty() {
            Ok(name)
        } else {
            self.rest_of_key(name)
        }
    }

    fn rest_of_key(&mut self, mut name: Cow<'a, str>) -> Result<Cow<'a, str>, Error> {
        loop {
            let allowed = if name.is_empty() { starts_name } else { continues_name };
            let here = self.offset;
            let c = match self.rest().chars().next() {
                Some('\\') if self.rest().starts_with("\\u") => {
                    let c = self.escape()?.filter(|&c| allowed(c));
                    c.ok_or_else(|| Self::fault(here, "a bare key cannot hold this character"))?
                }
                Some(c) if allowed(c) => {
                    self.offset += c.len_utf8();
                    c
                }
                _ if name.is_empty() => return Err(self.expected("a key or `}`")),
                _ => return Ok(name),
            };
            name.to_mut().push(c);
        }
    }
}
