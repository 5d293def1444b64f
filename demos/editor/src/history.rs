//! Undo for several people at once. The host keeps everyone's steps, and takes one back only if
//! nobody else has since edited what it would change.

use std::collections::{HashMap, VecDeque};

use anyhow::{Context, Result, ensure};
use jogak_engine::{Command, Guid, World};
use jogak_net::PeerId;
use jogak_reflect::{Reflect, Value};

const MAX_STEPS: usize = 10_000;
/// Stands for an actor's being there at all.
const EXISTENCE: &str = "#existence";

/// What someone does to the level.
#[derive(Clone, Debug, Reflect)]
pub enum Action {
    /// One step of undo.
    Edit {
        /// Words for the menu.
        label: String,
        /// The edit.
        command: Command,
        /// Whether it goes on with the last step, as in a drag.
        continues: bool,
    },
    /// Takes back one's own last step.
    Undo,
    /// Makes it again.
    Redo,
}

impl Action {
    /// An edit that is a step of its own.
    pub fn edit(label: impl Into<String>, command: Command) -> Self {
        Self::Edit { label: label.into(), command, continues: false }
    }
}

struct Step {
    label: String,
    inverse: Command,
    time: u64,
}

#[derive(Default)]
struct Steps {
    undo: VecDeque<Step>,
    redo: VecDeque<Step>,
}

#[derive(Default)]
pub(crate) struct History {
    steps: HashMap<PeerId, Steps>,
    /// When each author last touched each part of an actor.
    touched: HashMap<Guid, HashMap<(PeerId, String), u64>>,
    time: u64,
}

impl History {
    /// Changes the world, and returns the command that does the same to a copy of it.
    pub(crate) fn perform(
        &mut self,
        world: &mut World,
        author: PeerId,
        action: Action,
    ) -> Result<Command> {
        let Action::Edit { label, command, continues } = action else {
            return self.retrace(world, author, matches!(action, Action::Undo));
        };
        let (step, echo) = self.apply(world, author, label, &command)?;
        let Steps { undo, redo } = self.steps.entry(author).or_default();
        redo.clear();
        match undo.back_mut().filter(|last| continues && last.label == step.label) {
            // The first inverse of a drag undoes all of it.
            Some(last) if parts(&last.inverse) == parts(&step.inverse) => {}
            _ => undo.push_back(step),
        }
        undo.drain(..undo.len().saturating_sub(MAX_STEPS));
        Ok(echo)
    }

    /// A step that cannot be retraced is dropped, so that those behind it can be reached.
    fn retrace(&mut self, world: &mut World, author: PeerId, back: bool) -> Result<Command> {
        let verb = if back { "undo" } else { "redo" };
        let Steps { undo, redo } = self.steps.entry(author).or_default();
        let step = if back { undo.pop_back() } else { redo.pop_back() };
        let step = step.with_context(|| format!("There is nothing to {verb}"))?;
        let refusal = format!("Cannot {verb} “{}”", step.label);
        ensure!(!self.is_overtaken(world, author, &step), "{refusal}: someone has edited it since");
        let (step, echo) = self.apply(world, author, step.label, &step.inverse).context(refusal)?;
        let Steps { undo, redo } = self.steps.entry(author).or_default();
        if back { redo } else { undo }.push_back(step);
        Ok(echo)
    }

    fn apply(
        &mut self,
        world: &mut World,
        author: PeerId,
        label: String,
        command: &Command,
    ) -> Result<(Step, Command)> {
        let (inverse, echo) = world.apply_and_echo(command)?;
        self.time += 1;
        for (actor, part) in parts(&inverse) {
            self.touched.entry(actor).or_default().insert((author, part), self.time);
        }
        Ok((Step { label, inverse, time: self.time }, echo))
    }

    fn is_overtaken(&self, world: &World, author: PeerId, step: &Step) -> bool {
        let by_others = |actor: Guid| {
            let touches = self.touched.get(&actor).into_iter().flatten();
            let later = touches.filter(|&((by, _), &time)| *by != author && time > step.time);
            later.map(|((_, part), _)| part)
        };
        parts(&step.inverse).iter().any(|(actor, part)| match world.find(*actor) {
            Some(top) if part == EXISTENCE => {
                world.subtree(top).any(|below| by_others(world.guid(below)).next().is_some())
            }
            _ => by_others(*actor).any(|it| it.starts_with(part) || part.starts_with(it)),
        })
    }

    /// The labels of what an author would undo and redo; empty if nothing.
    pub(crate) fn labels(&self, author: PeerId) -> [String; 2] {
        let last = |steps: &VecDeque<Step>| steps.back().map(|step| step.label.clone());
        let labels = self.steps.get(&author).map(|steps| [last(&steps.undo), last(&steps.redo)]);
        labels.unwrap_or_default().map(Option::unwrap_or_default)
    }

    pub(crate) fn forget(&mut self, author: PeerId) {
        self.steps.remove(&author);
    }
}

/// What a command would change, of the actors that exist. A part's name starts with the name of
/// each part that holds it, as `Light.color.` starts with `Light.`.
fn parts(command: &Command) -> Vec<(Guid, String)> {
    let name = |component: &str, path: &str| {
        let steps = path.split(['.', '[', ']']).filter(|step| !step.is_empty());
        component.rsplit("::").take(1).chain(steps).flat_map(|step| [step, "."]).collect()
    };
    match command {
        Command::Despawn { actor } => vec![(*actor, EXISTENCE.into())],
        Command::Reparent { actor, .. } => vec![(*actor, "#parent".into())],
        Command::AddComponent { actor, component: Value::Object(component, _) } => {
            vec![(*actor, name(component, ""))]
        }
        Command::RemoveComponent { actor, component } => vec![(*actor, name(component, ""))],
        Command::Patch { actor, component, patch } => {
            let part = |edit: &jogak_reflect::Edit| {
                let path = edit.path.to_string();
                // Adding or removing an item renumbers the rest of its list.
                let list = path.rsplit_once('[').map_or("", |(list, _)| list);
                let sets = matches!(edit.action, jogak_reflect::Action::Set(_));
                (*actor, name(component, if sets { &path } else { list }))
            };
            patch.edits.iter().map(part).collect()
        }
        Command::Batch(commands) => commands.iter().flat_map(parts).collect(),
        Command::Spawn { .. } | Command::AddComponent { .. } => Vec::new(),
    }
}
