//! The nodes of one Blueprint graph, and the wires between their pins.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use jogak_import::t3d::{Block, Value};

#[derive(Default)]
pub(super) struct Graph<'a> {
    pub(super) nodes: Vec<Node<'a>>,
    by_name: HashMap<Cow<'a, str>, usize>,
}

pub(super) struct Node<'a> {
    pub(super) block: &'a Block,
    pub(super) class: &'a str,
    /// Without pins that are left over from an earlier form of the node.
    pub(super) pins: Vec<Pin<'a>>,
}

pub(super) struct Pin<'a> {
    pub(super) name: Cow<'a, str>,
    pub(super) is_output: bool,
    pub(super) fields: Value<'a>,
    /// The name of the first node that it is wired to.
    pub(super) link: Option<&'a str>,
}

impl<'a> Graph<'a> {
    pub(super) fn new(block: &'a Block) -> Self {
        // An export can still hold deleted nodes, which the graph no longer lists.
        let listed: HashSet<_> = block.array("Nodes").map(Value::object_name).collect();
        let live = |node: &&Block| listed.is_empty() || listed.contains(&*node.name());
        let nodes: Vec<_> = block.children.iter().filter(live).map(Node::new).collect();
        let by_name = nodes.iter().enumerate().map(|(i, node)| (node.block.name(), i)).collect();
        Self { nodes, by_name }
    }

    pub(super) fn node(&self, name: &str) -> Option<&Node<'a>> {
        self.by_name.get(name).map(|&index| &self.nodes[index])
    }

    pub(super) fn of_class(&self, class: &str) -> impl Iterator<Item = &Node<'a>> {
        self.nodes.iter().filter(move |node| node.class == class)
    }

    /// The node that a pin is wired to, past any reroute nodes.
    pub(super) fn linked(&self, node: &Node<'a>, pin: &str) -> Result<Option<&Node<'a>>, String> {
        const MAX_REROUTES: usize = 64;
        let mut link = node.pin(pin).and_then(|pin| pin.link);
        for _ in 0..MAX_REROUTES {
            let Some(name) = link else { return Ok(None) };
            let found = self.node(name).ok_or_else(|| format!("{name} is not in the text"))?;
            if found.class != "K2Node_Knot" {
                return Ok(Some(found));
            }
            link = found.pin("InputPin").and_then(|pin| pin.link);
        }
        Err(format!("a wire passes more than {MAX_REROUTES} reroute nodes"))
    }
}

impl<'a> Node<'a> {
    fn new(block: &'a Block) -> Self {
        let pins = block.custom("Pin").filter_map(|fields| {
            let mut pin = Pin { name: "".into(), is_output: false, fields, link: None };
            for (key, value) in fields.fields() {
                match key {
                    "PinName" => pin.name = value.text(),
                    "Direction" => pin.is_output = value.text() == "EGPD_Output",
                    // Each link is a node's name, a space, and the id of a pin.
                    "LinkedTo" => {
                        pin.link =
                            value.items().find_map(|link| Some(link.raw().rsplit_once(' ')?.0));
                    }
                    "bOrphanedPin" if value.flag() == Some(true) => return None,
                    _ => {}
                }
            }
            Some(pin)
        });
        Self { block, class: block.class(), pins: pins.collect() }
    }

    pub(super) fn pin(&self, name: &str) -> Option<&Pin<'a>> {
        self.pins.iter().find(|pin| pin.name == name)
    }

    pub(super) fn is_set(&self, flag: &str) -> bool {
        self.block.get(flag).and_then(Value::flag) == Some(true)
    }

    /// The name in a reference to a variable or a function.
    pub(super) fn member(&self) -> Option<Cow<'a, str>> {
        let reference = self.block.get("FunctionReference").or(self.block.get("VariableReference"));
        Some(reference?.field("MemberName")?.text())
    }

    /// A setting of an animation node, as typed into its pin or else in its details.
    pub(super) fn setting(&self, name: &str) -> Option<Value<'a>> {
        self.pin(name).and_then(Pin::literal).or_else(|| self.block.get("Node")?.field(name))
    }

    /// What Unreal 5 has bound to an input in place of a wire.
    pub(super) fn binding(&self, name: &str) -> Option<Value<'a>> {
        let holders = std::iter::once(self.block).chain(&self.block.children);
        let mut bindings =
            holders.filter_map(|block| block.get("PropertyBindings")).flat_map(Value::items);
        bindings.find_map(|pair| {
            let mut pair = pair.items();
            (pair.next()?.text() == name).then(|| pair.next())?
        })
    }

    /// The class, and the function or variable if it has one.
    pub(super) fn title(&self) -> String {
        self.member().map_or_else(|| self.class.into(), |member| format!("{} {member}", self.class))
    }
}

impl<'a> Pin<'a> {
    pub(super) fn literal(&self) -> Option<Value<'a>> {
        self.fields.field("DefaultObject").or(self.fields.field("DefaultValue"))
    }

    pub(super) fn is_bool(&self) -> bool {
        self.fields.field("PinType.PinCategory").is_some_and(|category| category.text() == "bool")
    }

    /// The name of the pin's struct or enumeration, or nothing.
    pub(super) fn type_name(&self) -> &'a str {
        self.fields.field("PinType.PinSubCategoryObject").map_or("", Value::object_name)
    }
}
