//! A profile as lines of tab-separated fields, to pass it between processes and libraries.

use std::fmt::{self, Write};
use std::str::{FromStr, Split};

use crate::forest::Node;
use crate::recorder::timeline::{Sample, Span};
use crate::{Counter, Profile};

const HEADER: &str = "jogak-profile 1";

/// The text is not a profile of this version, or is damaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// Counted from 1.
    pub line: usize,
}

impl Profile {
    /// Everything in the profile, as text that `str::parse` reads back. Control characters in
    /// names become spaces.
    pub fn to_text(&self) -> String {
        let mut text = format!("{HEADER}\n");
        // Writing to a string cannot fail.
        _ = self.write_lines(&mut text);
        text
    }

    fn write_lines(&self, out: &mut String) -> fmt::Result {
        for site in self.sites.list() {
            let [name, file] = [&site.name, &site.file].map(|it| it.replace(char::is_control, " "));
            writeln!(out, "site\t{name}\t{file}\t{}", site.line)?;
        }
        for Node { parent, site, calls, own, total } in &self.forest.nodes[1..] {
            writeln!(out, "node\t{parent}\t{site}\t{calls}\t{own}\t{total}")?;
        }
        for (site, Counter { last, min, max, sum, samples }) in &self.counters {
            writeln!(out, "counter\t{site}\t{last:e}\t{min:e}\t{max:e}\t{sum:e}\t{samples}")?;
        }
        for length in &self.frame_ns {
            writeln!(out, "frame\t{length}")?;
        }
        for Span { site, thread, track, start, length } in &self.spans {
            writeln!(out, "span\t{site}\t{thread}\t{track}\t{start}\t{length}")?;
        }
        for Sample { site, index, time, value } in &self.samples {
            writeln!(out, "sample\t{site}\t{index}\t{time}\t{value:e}")?;
        }
        let Self { frames, lost, misnested, omitted, event_ns, .. } = self;
        writeln!(out, "end\t{frames}\t{lost}\t{misnested}\t{omitted}\t{event_ns}")
    }
}

impl FromStr for Profile {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim_end);
        if lines.next() != Some(HEADER) {
            return Err(ParseError { line: 1 });
        }
        let mut reader = Reader { nodes: vec![Node::default()], ..Reader::default() };
        let (mut line, mut ended) = (1, false);
        for fields in lines {
            line += 1;
            if !fields.is_empty() {
                let read = reader.read(&mut Fields(fields.split('\t')));
                ended = read.filter(|_| !ended).ok_or(ParseError { line })?;
            }
        }
        if !ended {
            return Err(ParseError { line: line + 1 });
        }
        reader.profile.forest.add(&reader.nodes, |node| node);
        Ok(reader.profile)
    }
}

#[derive(Default)]
struct Reader {
    profile: Profile,
    /// The profile's number for each site of the text.
    sites: Vec<u32>,
    nodes: Vec<Node>,
}

struct Fields<'a>(Split<'a, char>);

impl Fields<'_> {
    fn next<T: FromStr>(&mut self) -> Option<T> {
        self.0.next()?.parse().ok()
    }

    fn site(&mut self, sites: &[u32]) -> Option<u32> {
        sites.get(self.next::<usize>()?).copied()
    }
}

impl Reader {
    /// Returns whether this was the last line.
    fn read(&mut self, fields: &mut Fields<'_>) -> Option<bool> {
        let Self { profile, sites, nodes } = self;
        match fields.0.next()? {
            "site" => {
                sites.push(profile.sites.intern(fields.0.next()?, fields.0.next()?, fields.next()?))
            }
            "node" => nodes.push(Node {
                parent: fields.next().filter(|&parent: &u32| (parent as usize) < nodes.len())?,
                site: fields.site(sites)?,
                calls: fields.next()?,
                own: fields.next()?,
                total: fields.next()?,
            }),
            "counter" => {
                let site = fields.site(sites)?;
                let (last, min, max) = (fields.next()?, fields.next()?, fields.next()?);
                let (sum, samples) = (fields.next()?, fields.next()?);
                profile.counters.insert(site, Counter { last, min, max, sum, samples });
            }
            "frame" => profile.frame_ns.push(fields.next()?),
            "span" => profile.spans.push(Span {
                site: fields.site(sites)?,
                thread: fields.site(sites)?,
                track: fields.next()?,
                start: fields.next()?,
                length: fields.next()?,
            }),
            "sample" => profile.samples.push(Sample {
                site: fields.site(sites)?,
                index: fields.next()?,
                time: fields.next()?,
                value: fields.next().filter(|value: &f64| value.is_finite())?,
            }),
            "end" => {
                (profile.frames, profile.lost) = (fields.next()?, fields.next()?);
                (profile.misnested, profile.omitted) = (fields.next()?, fields.next()?);
                profile.event_ns = fields.next()?;
                return Some(true);
            }
            _ => return None,
        }
        Some(false)
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            1 => write!(f, "the first line is not `{HEADER}`"),
            line => write!(f, "the profile is damaged, cut short or past its end at line {line}"),
        }
    }
}

impl std::error::Error for ParseError {}
