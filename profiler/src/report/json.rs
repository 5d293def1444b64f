//! The summary, and the trace in Chrome's trace event format.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt;
use std::io::{self, BufWriter, Write};

use crate::{Figures, Profile};

impl Profile {
    /// Writes [`Profile::functions`] as a JSON list of `{"name", "calls", "total_ns", "self_ns",
    /// "file", "line"}`.
    pub fn write_summary(&self, out: impl Write) -> io::Result<()> {
        let (mut out, mut separator) = (BufWriter::new(out), "");
        write!(out, "[")?;
        for Figures { site, calls, total_ns, self_ns } in self.functions() {
            let (name, file, line) = (Quoted(&site.name), Quoted(&site.file), site.line);
            write!(out, "{separator}\n  {{\"name\": {name}, \"calls\": {calls}, ")?;
            write!(out, r#""total_ns": {total_ns}, "self_ns": {self_ns}, "#)?;
            write!(out, r#""file": {file}, "line": {line}}}"#)?;
            separator = ",";
        }
        writeln!(out, "\n]")?;
        out.flush()
    }

    /// Writes the timeline as JSON that Perfetto opens; see [`keep_timeline`](crate::keep_timeline).
    /// It shows real time, the cost of recording included, so that threads line up.
    pub fn write_trace(&self, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        let mut spans: Vec<_> = self.spans.iter().rev().collect();
        spans.sort_by_key(|span| (span.start, Reverse(span.length)));
        let times = self.samples.iter().map(|sample| sample.time);
        let origin = times.chain(spans.first().map(|span| span.start)).min().unwrap_or(0);

        let dropped = self.omitted.saturating_add(self.lost);
        writeln!(out, r#"{{"otherData":{{"dropped":{dropped}}},"traceEvents":["#)?;
        write!(out, r#"{{"ph":"M","pid":1,"name":"process_name","args":{{"name":"Profile"}}}}"#)?;
        let mut tracks = HashMap::new();
        for span in spans {
            let unused = tracks.len() + 2;
            let track = *tracks.entry(span.track).or_insert(unused);
            if track == unused {
                let name = Quoted(&self.site(span.thread).name);
                write!(out, ",\n{{\"ph\":\"M\",\"pid\":1,\"tid\":{track},")?;
                write!(out, r#""name":"thread_name","args":{{"name":{name}}}}}"#)?;
            }
            let name = Quoted(&self.site(span.site).name);
            let (start, length) = (Microseconds(span.start - origin), Microseconds(span.length));
            write!(out, ",\n{{\"ph\":\"X\",\"pid\":1,\"tid\":{track},")?;
            write!(out, r#""ts":{start},"dur":{length},"name":{name}}}"#)?;
        }
        for sample in &self.samples {
            let (name, value) = (Quoted(&self.site(sample.site).name), sample.value);
            write!(
                out,
                ",\n{{\"ph\":\"C\",\"pid\":1,\"ts\":{},",
                Microseconds(sample.time - origin)
            )?;
            write!(out, r#""name":{name},"args":{{"value":{value:?}}}}}"#)?;
        }
        writeln!(out, "\n]}}")?;
        out.flush()
    }
}

struct Microseconds(u64);

impl fmt::Display for Microseconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}

struct Quoted<'a>(&'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rest = self.0;
        f.write_str("\"")?;
        while let Some(at) = rest.find(|c| matches!(c, '"' | '\\' | ..' ')) {
            write!(f, "{}\\u{:04x}", &rest[..at], rest.as_bytes()[at])?;
            rest = &rest[at + 1..];
        }
        write!(f, "{rest}\"")
    }
}
