use super::Value;

/// Keys and their values, in order. They share one string, so a line costs 8 bytes beyond its text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Entries {
    text: String,
    /// Of each key and its value. Even decoded from UTF-16, a file is far shorter than 4 GiB.
    lengths: Vec<[u32; 2]>,
}

impl Entries {
    /// Most lines are `Key=Value`, but some, such as a polygon's, are `Key Value`.
    pub(super) fn push(&mut self, line: &str) {
        let key_end = line.bytes().position(|byte| matches!(byte, b'=' | b' ' | b'\t'));
        let (key, value) = line.split_at(key_end.unwrap_or(line.len()));
        let value = value.trim_start();
        let value = value.strip_prefix('=').unwrap_or(value).trim_start();
        self.text.reserve(line.len());
        self.text.extend([key, value]);
        self.lengths.push([key.len() as u32, value.len() as u32]);
    }

    pub(super) fn append(&mut self, later: &Self) {
        self.text.push_str(&later.text);
        self.lengths.extend(&later.lengths);
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.text.shrink_to_fit();
        self.lengths.shrink_to_fit();
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, Value<'_>)> {
        let mut rest = &*self.text;
        self.lengths.iter().map(move |lengths| {
            let [key, value] = lengths.map(|length| {
                let (part, after) = rest.split_at(length as usize);
                rest = after;
                part
            });
            (key, Value(value))
        })
    }

    /// The last value of a key, which is the one that holds.
    pub(super) fn get(&self, key: &str) -> Option<Value<'_>> {
        self.iter().filter(|entry| entry.0.eq_ignore_ascii_case(key)).last().map(|entry| entry.1)
    }
}
