use std::borrow::Cow;

/// The text of a value, which is taken apart only as far as it is asked for. T3D does not say what
/// type a value has, so the caller picks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value<'a>(pub(super) &'a str);

impl<'a> Value<'a> {
    /// The value exactly as written.
    pub fn raw(self) -> &'a str {
        self.0
    }

    /// A string, name or enumerator, without its quotes and escapes.
    pub fn text(self) -> Cow<'a, str> {
        let Some(quoted) = self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
            return self.0.into();
        };
        if !quoted.contains('\\') {
            return quoted.into();
        }
        let mut characters = quoted.chars();
        std::iter::from_fn(|| match characters.next()? {
            '\\' => characters.next().map(|escaped| match escaped {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            }),
            plain => Some(plain),
        })
        .collect()
    }

    /// A finite number, quoted or not.
    pub fn number(self) -> Option<f64> {
        self.text().trim().parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// `True` or `False` in any case, quoted or not.
    pub fn flag(self) -> Option<bool> {
        self.text().to_ascii_lowercase().parse().ok()
    }

    /// The items of a list in brackets, such as `(1,2)`. Any other value has none.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let inside = self.0.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        split(inside.unwrap_or(""), b",").map(Value)
    }

    /// The keys and values of a struct, such as `(X=1,Y=2)`.
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.items().filter_map(|item| {
            let (key, value) = item.0.split_once('=')?;
            Some((key.trim_end(), Value(value.trim_start())))
        })
    }

    /// One field of a struct, by its key in any case.
    pub fn field(self, key: &str) -> Option<Self> {
        self.fields().find(|field| field.0.eq_ignore_ascii_case(key)).map(|field| field.1)
    }

    /// The path in a reference to an object, however this version of Unreal quotes it:
    /// `/Game/Walk.Walk` in `"/Script/Engine.AnimSequence'/Game/Walk.Walk'"`. Empty for `None`.
    pub fn object_path(self) -> &'a str {
        let path = self.0.split('\'').nth(1).unwrap_or(self.0).trim_matches(['"', '\\']);
        if self.0 == "None" { "" } else { path }
    }

    /// The last part of [`Value::object_path`].
    pub fn object_name(self) -> &'a str {
        self.object_path().rsplit(['.', ':', '/']).next().unwrap_or("")
    }
}

/// Follows quotes and brackets through a line.
#[derive(Default)]
struct Nesting {
    depth: isize,
    quoted: bool,
    escaped: bool,
}

impl Nesting {
    fn read(&mut self, byte: u8) {
        match byte {
            _ if self.escaped => self.escaped = false,
            b'\\' => self.escaped = self.quoted,
            b'"' => self.quoted = !self.quoted,
            b'(' if !self.quoted => self.depth += 1,
            b')' if !self.quoted => self.depth -= 1,
            _ => {}
        }
    }

    fn is_outside(&self) -> bool {
        self.depth == 0 && !self.quoted
    }
}

/// What would make a line read as something other than what Unreal wrote.
pub(super) fn fault(line: &str) -> Option<&'static str> {
    let (mut nesting, mut last_closed) = (Nesting::default(), line.len());
    for (at, byte) in line.bytes().enumerate() {
        if !matches!(byte, b'\\' | b'"' | b'(' | b')' | 0xc2) && !nesting.escaped {
            continue;
        }
        nesting.read(byte);
        if byte == b')' && nesting.is_outside() {
            last_closed = at + 1;
        }
        if !nesting.quoted && line.as_bytes()[at..].starts_with("\u{a0}".as_bytes()) {
            return Some(
                "a no-break space stands for a space; was the text copied from a web page?",
            );
        }
    }
    if !nesting.is_outside() {
        return Some("a quote or a bracket is not closed; was the line cut or wrapped?");
    }
    // An array's index is followed by `=`, and a bracket in an object's name by a quote.
    let rest = &line[last_closed..];
    (!rest.is_empty() && !rest.contains(['=', '\''])).then_some("text follows the last bracket")
}

/// Splits at the ASCII `separators` that are outside quotes and brackets, and drops empty parts.
pub(super) fn split<'a>(text: &'a str, separators: &'static [u8]) -> impl Iterator<Item = &'a str> {
    let (mut nesting, mut start) = (Nesting::default(), 0);
    let ends = text.bytes().enumerate().filter_map(move |(at, byte)| {
        nesting.read(byte);
        (nesting.is_outside() && separators.contains(&byte)).then_some(at)
    });
    ends.chain([text.len()])
        .map(move |end| text[std::mem::replace(&mut start, end + 1)..end].trim())
        .filter(|part| !part.is_empty())
}
