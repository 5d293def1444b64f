//! State machines from the T3D text of an Unreal Animation Blueprint.
//!
//! The text may be an exported asset, a copied state machine node, or nodes copied from inside a
//! state machine. Whatever cannot be carried over is named in [`Imported::notes`].

mod graph;
mod rule;
mod state;
mod transition;

use std::collections::BTreeSet;
use std::path::Path;

use graph::{Graph, Node};
use jogak_import::t3d::{self, Block, Value};
use rule::Variables;

use crate::error::{self, Error, Result};
use crate::machine::{Machine, MachineDesc};

const STATE: &str = "AnimStateNode";
const ALIAS: &str = "AnimStateAliasNode";
const CONDUIT: &str = "AnimStateConduitNode";
const ENTRY: &str = "AnimStateEntryNode";

/// One state machine of a Blueprint.
#[derive(Clone, Debug, PartialEq)]
pub struct Imported {
    /// Its name in Unreal. It is empty for nodes copied from inside a machine.
    pub name: String,
    /// Clips have the names of their assets, and parameters those of their variables.
    pub machine: MachineDesc,
    /// What was left out or approximated, each with the state or transition it is in.
    pub notes: Vec<String>,
}

/// Imports every state machine in a file. See [`import`].
pub fn open(path: impl AsRef<Path>) -> Result<Vec<Imported>> {
    let machines = t3d::open(&path).map_err(unreadable).and_then(|root| import_all(&root));
    machines.map_err(|error| error.in_file(path.as_ref()))
}

/// Imports every state machine in the text, outer ones first. It is an error if there is none.
pub fn import(text: impl AsRef<[u8]>) -> Result<Vec<Imported>> {
    import_all(&t3d::parse(text.as_ref()).map_err(unreadable)?)
}

fn unreadable(error: t3d::Error) -> Error {
    match error {
        t3d::Error::Io { path, cause } => Error::Io { path, cause },
        other => invalid(other),
    }
}

fn invalid(problem: impl ToString) -> Error {
    Error::Format { format: "T3D", problem: problem.to_string() }
}

fn import_all(root: &Block) -> Result<Vec<Imported>> {
    let (mut machines, mut blocks) = (Vec::new(), vec![root]);
    while let Some(block) = blocks.pop() {
        if block.children.iter().any(|child| child.class() == STATE) {
            machines.extend(Importer::import(block)?);
        }
        blocks.extend(block.children.iter().rev());
    }
    if machines.is_empty() {
        return Err(invalid("the text holds no state machine with a state in it"));
    }
    Ok(machines)
}

struct Importer<'a> {
    /// The machine's graph.
    block: &'a Block,
    machine: MachineDesc,
    variables: Variables,
    /// The state or transition that notes are about now.
    place: String,
    notes: BTreeSet<String>,
}

impl<'a> Importer<'a> {
    /// Gives nothing if all of the machine's states were deleted.
    fn import(block: &'a Block) -> Result<Option<Imported>> {
        let graph = Graph::new(block);
        let (machine, variables, place, notes) = Default::default();
        let mut importer = Self { block, machine, variables, place, notes };
        error::count("states", 0, Machine::MAX_STATES, graph.of_class(STATE).count())?;
        for node in &graph.nodes {
            importer.add_node(&graph, node);
        }
        let Some(first) = importer.machine.states.first().map(|state| state.name.clone()) else {
            return Ok(None);
        };
        importer.machine.transitions = importer.transitions(&graph)?;

        importer.place = "entry".into();
        let entry = graph.of_class(ENTRY).find_map(|entry| graph.linked(entry, "Entry").ok()?);
        let entry = entry.filter(|node| node.class == STATE).map(display_name);
        if entry.is_none() {
            importer.note(format!("no state is wired to it, so the machine starts in {first:?}"));
        }
        let Self { machine, variables, mut notes, .. } = importer;
        for (enumeration, values) in variables.enumerations {
            let values: Vec<_> = values.iter().map(|(name, n)| format!("{name} is {n}")).collect();
            notes.insert(format!("enumeration {enumeration}: {}", values.join(", ")));
        }
        let machine = MachineDesc { entry, parameters: variables.parameters, ..machine };
        Ok(Some(Imported {
            name: block.name().into(),
            machine,
            notes: notes.into_iter().collect(),
        }))
    }

    fn add_node(&mut self, machine: &Graph<'a>, node: &Node<'a>) {
        match node.class {
            STATE => {
                let name = display_name(node);
                self.place = format!("state {name:?}");
                self.note_properties(node);
                let graph = self.bound_graph(machine, node).unwrap_or_default();
                let state = self.state(name, &graph);
                self.machine.states.push(state);
            }
            ALIAS | CONDUIT | ENTRY | "AnimStateTransitionNode" | "EdGraphNode_Comment" => {}
            class if class.ends_with("Graph") => {}
            class => {
                self.place = node.block.name().into();
                self.note(format!("{class} is not supported"));
            }
        }
    }

    /// The graph inside a node. Every rule is called "Transition", so the name alone says little:
    /// the graph is the node's own unless its path leads through another node, as a shared rule's
    /// does.
    fn bound_graph(&self, machine: &Graph<'a>, node: &Node<'a>) -> Result<Graph<'a>, String> {
        let path = node.block.get("BoundGraph").map_or("", Value::object_path);
        let mut parts = path.rsplit(['.', ':']);
        let name = parts.next().unwrap_or("");
        let owner = parts.next().and_then(|owner| machine.node(owner)).unwrap_or(node);
        let block = owner.block.child(name).or_else(|| self.block.child(name));
        block.map(Graph::new).ok_or(format!("its graph {path:?} is not in the text"))
    }

    fn note(&mut self, note: String) {
        self.notes.insert(format!("{}: {note}", self.place));
    }

    /// Unreal writes only the properties that were changed, so any other is a loss to report.
    fn note_properties(&mut self, node: &Node) {
        /// The starts of those that are carried over, or that only matter in the editor.
        const KNOWN: [&str; 17] = [
            "AutomaticRule",
            "Bidirectional",
            "BlendMode",
            "BoundGraph",
            "CrossfadeDuration",
            "CustomProperties",
            "Error",
            "Node",
            "PriorityOrder",
            "Shared",
            "StateType",
            "bAlwaysResetOnEntry",
            "bAutomaticRule",
            "bCanRenameNode",
            "bComment",
            "bHasCompilerMessage",
            "bShared",
        ];
        for (key, _) in node.block.properties() {
            if !KNOWN.iter().any(|known| key.starts_with(known)) {
                self.note(format!("{key} is left out"));
            }
        }
    }
}

/// What the editor shows on a state, a conduit or an alias.
fn display_name(node: &Node) -> String {
    let graph = node.block.get("BoundGraph").map(|graph| graph.object_name().into());
    let name = graph.or(node.block.get("StateAliasName").map(Value::text));
    name.filter(|name| !name.is_empty()).unwrap_or_else(|| node.block.name()).into()
}
