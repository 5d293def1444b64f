//! The pose graph of one state, as a base clip and layers.

use std::collections::BTreeMap;

use jogak_import::t3d;

use super::Importer;
use super::graph::{Graph, Node};
use crate::machine::{LayerDesc, StateDesc, Value};
use crate::playhead::Wrap;

/// The most nodes on the way from a state's output to its base clip.
const MAX_CHAIN: usize = 64;

const SEQUENCE_PLAYER: &str = "AnimGraphNode_SequencePlayer";

/// Settings of animation nodes that are carried over, or that only Unreal's compiler needs.
const KNOWN_SETTINGS: [&str; 15] = [
    "Sequence",
    "PlayRate",
    "bLoopAnimation",
    "Base",
    "Additive",
    "Alpha",
    "BasePose",
    "BlendPoses",
    "BlendWeights",
    "LayerSetup",
    "PerBoneBlendWeights",
    "SkeletonGuid",
    "VirtualBoneGuid",
    "LODThreshold",
    "CurveBlendOption",
];

impl Importer<'_> {
    pub(super) fn state(&mut self, name: String, graph: &Graph) -> StateDesc {
        let mut state = StateDesc { name, ..StateDesc::default() };
        if let Err(problem) = self.follow_base(graph, &mut state) {
            self.note(format!("{problem}, so the state holds the rest pose"));
        }
        state.layers.reverse();
        state
    }

    /// Walks from the output to the base clip, collecting layers from the top down.
    fn follow_base(&mut self, graph: &Graph, state: &mut StateDesc) -> Result<(), String> {
        let mut node =
            graph.of_class("AnimGraphNode_StateResult").next().ok_or("it has no output")?;
        let mut pin = "Result";
        for _ in 0..MAX_CHAIN {
            node = graph.linked(node, pin)?.ok_or(format!("nothing is wired to {pin}"))?;
            pin = match node.class {
                SEQUENCE_PLAYER => {
                    let LayerDesc { clip, wrap, speed, .. } = self.player(graph, node)?;
                    (state.clip, state.wrap, state.speed) = (clip, wrap, speed);
                    return Ok(());
                }
                "AnimGraphNode_ApplyAdditive" | "AnimGraphNode_ApplyMeshSpaceAdditive" => {
                    if node.class.contains("MeshSpace") {
                        self.note(format!("{} is applied in local space", node.class));
                    }
                    self.note_settings(node);
                    let layer = self.layer(graph, node, "Additive", "Alpha");
                    state.layers.extend(layer.map(|layer| LayerDesc { additive: true, ..layer }));
                    "Base"
                }
                "AnimGraphNode_LayeredBoneBlend" => {
                    self.masked_layers(graph, node, state);
                    "BasePose"
                }
                class => {
                    let mut inputs = node.pins.iter().filter(|pin| !pin.is_output);
                    let input = inputs.find(|pin| pin.type_name().ends_with("PoseLink"));
                    let input = input.ok_or(format!("{class} is not supported"))?;
                    self.note(format!("{class} is not supported, so its {} is used", input.name));
                    &input.name
                }
            };
        }
        Err(format!("more than {MAX_CHAIN} nodes are chained"))
    }

    fn player(&mut self, graph: &Graph, node: &Node) -> Result<LayerDesc, String> {
        self.note_settings(node);
        let driven =
            |pin| node.binding(pin).is_some() || node.pin(pin).is_some_and(|p| p.link.is_some());
        for pin in ["Sequence", "bLoopAnimation"].into_iter().filter(|&pin| driven(pin)) {
            self.note(format!("what drives {pin} of {SEQUENCE_PLAYER} is left out"));
        }
        let clip = node.setting("Sequence").map(t3d::Value::object_name).filter(|c| !c.is_empty());
        let loops = node.setting("bLoopAnimation").and_then(t3d::Value::flag).unwrap_or(true);
        Ok(LayerDesc {
            clip: Some(clip.ok_or(format!("{SEQUENCE_PLAYER} has no fixed sequence"))?.into()),
            wrap: if loops { Wrap::Loop } else { Wrap::Clamp },
            speed: self.value(graph, node, "PlayRate"),
            ..LayerDesc::default()
        })
    }

    fn layer(&mut self, graph: &Graph, node: &Node, pose: &str, weight: &str) -> Option<LayerDesc> {
        let player = graph.linked(node, pose).and_then(|source| match source {
            Some(source) if source.class == SEQUENCE_PLAYER => self.player(graph, source),
            Some(source) => Err(format!("{} is not supported in a layer", source.class)),
            None => Err("nothing is wired to it".into()),
        });
        let note = |problem| self.note(format!("{pose} of {} is left out: {problem}", node.class));
        let player = player.map_err(note).ok()?;
        let weight = match self.value(graph, node, weight) {
            Value::Number(weight) => Value::Number(weight.clamp(0.0, 1.0)),
            parameter => parameter,
        };
        Some(LayerDesc { weight, ..player })
    }

    fn masked_layers(&mut self, graph: &Graph, node: &Node, state: &mut StateDesc) {
        self.note_settings(node);
        let setups: Vec<_> =
            node.setting("LayerSetup").into_iter().flat_map(t3d::Value::items).collect();
        let poses = node.pins.iter().filter(|pin| pin.name.starts_with("BlendPoses_")).count();
        for index in (0..poses.min(MAX_CHAIN)).rev() {
            let (pose, weight) = (format!("BlendPoses_{index}"), format!("BlendWeights_{index}"));
            let Some(layer) = self.layer(graph, node, &pose, &weight) else { continue };
            let mut branches = BTreeMap::new();
            let filters = setups.get(index).and_then(|setup| setup.field("BranchFilters"));
            for filter in filters.into_iter().flat_map(t3d::Value::items) {
                let Some(bone) = filter.field("BoneName").map(t3d::Value::text) else { continue };
                let depth = filter.field("BlendDepth").and_then(t3d::Value::number).unwrap_or(0.0);
                if depth > 1.0 {
                    self.note(format!(
                        "BlendDepth {depth} is left out: {bone} gets its full weight"
                    ));
                }
                branches.insert(bone.into_owned(), if depth < 0.0 { 0.0 } else { 1.0 });
            }
            if branches.is_empty() {
                self.note(format!(
                    "{pose} of {} has no branch filter, so it moves nothing",
                    node.class
                ));
            }
            let mask = format!("{} {}", state.name, self.machine.masks.len());
            self.machine.masks.insert(mask.clone(), branches);
            state.layers.push(LayerDesc { mask: Some(mask), ..layer });
        }
    }

    /// A rate or a weight: a number, a variable, or else 1.
    fn value(&mut self, graph: &Graph, node: &Node, pin: &str) -> Value {
        if node.pin(pin).is_none() && node.setting(pin).or(node.binding(pin)).is_none() {
            return Value::Number(1.0);
        }
        let value = self.variables.input(graph, node, pin).and_then(|rule| match rule.parameter {
            Some(name) => Ok(Value::Parameter(name)),
            None => rule.text.parse().map(Value::Number).map_err(|_| "it is computed".into()),
        });
        value.unwrap_or_else(|problem| {
            self.note(format!("{pin} of {} is taken as 1: {problem}", node.class));
            Value::Number(1.0)
        })
    }

    /// Unreal writes only the settings that were changed, so any other is a loss to report.
    fn note_settings(&mut self, node: &Node) {
        let changed = node.block.get("Node").into_iter().flat_map(t3d::Value::fields).map(|f| f.0);
        let wired = node.pins.iter().filter(|pin| !pin.is_output && pin.link.is_some());
        for setting in changed.chain(wired.map(|pin| &*pin.name)) {
            let stem = setting.split(['_', '(', '[']).next().unwrap_or(setting);
            if !KNOWN_SETTINGS.contains(&stem) {
                self.note(format!("{setting} of {} is left out", node.class));
            }
        }
    }
}
