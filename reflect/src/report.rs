use std::collections::BTreeMap;
use std::fmt;

/// What a load had to make up or leave out, because the data and the program differ.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report([BTreeMap<String, usize>; 3]);

/// What happened to a field or type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// The data lacks it, so it took its default.
    Defaulted,
    /// The program lacks it, so its data was left out.
    Dropped,
    /// The program lacks it, but holds on to its data for the next save.
    Kept,
}

/// One line of a [`Report`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change<'a> {
    /// What happened.
    pub kind: ChangeKind,
    /// A field such as `Player.ammo` or `Shape::Ball.radius`, or the name of a type.
    pub name: &'a str,
    /// In how many values.
    pub count: usize,
}

impl Report {
    /// Whether the data and the program matched.
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(BTreeMap::is_empty)
    }

    /// Every change, by kind and then by name.
    pub fn changes(&self) -> impl Iterator<Item = Change<'_>> {
        let kinds = [ChangeKind::Defaulted, ChangeKind::Dropped, ChangeKind::Kept];
        kinds.into_iter().zip(&self.0).flat_map(|(kind, names)| {
            names.iter().map(move |(name, &count)| Change { kind, name, count })
        })
    }

    /// The names of one kind of change, sorted.
    pub fn names(&self, kind: ChangeKind) -> Vec<&str> {
        self.0[kind as usize].keys().map(String::as_str).collect()
    }

    /// Notes a change that happened `count` times.
    #[doc(hidden)]
    pub fn add(&mut self, kind: ChangeKind, name: &str, count: usize) {
        let names = &mut self.0[kind as usize];
        match names.get_mut(name) {
            Some(total) => *total += count,
            None => drop(names.insert(name.into(), count)),
        }
    }
}

impl fmt::Display for Report {
    /// One change to a line.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.changes().try_for_each(|Change { kind, name, count }| {
            let verb = ["defaulted", "dropped", "kept unknown"][kind as usize];
            writeln!(f, "{verb} {name} ({count}×)")
        })
    }
}
