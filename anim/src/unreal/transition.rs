//! Transitions, with their aliases and conduits resolved to plain states.

use std::collections::HashMap;

use jogak_import::t3d::Value;

use super::graph::{Graph, Node};
use super::rule::Rule;
use super::{ALIAS, CONDUIT, Importer, STATE, display_name};
use crate::error::{self, Result};
use crate::machine::{Machine, TransitionDesc};

/// The most conduits on the way from one state to another.
const MAX_CONDUITS: usize = 8;
/// Routes through conduits multiply, so what they may spell out in all is limited.
const MAX_TEXT: usize = 16 << 20;

/// One direction of a transition node.
struct Edge<'g> {
    from: &'g Node<'g>,
    to: &'g Node<'g>,
    rule: Rule,
    /// All but `from`, `to` and `when`.
    settings: TransitionDesc,
}

/// Spells out each route from a state, through any conduits, to a state.
struct Router<'g> {
    /// By the line on which the conduit begins: its own rule, and the edges out of it.
    conduits: HashMap<usize, (Rule, Vec<&'g Edge<'g>>)>,
    transitions: Vec<TransitionDesc>,
    steps: usize,
    text: usize,
}

impl<'a> Importer<'a> {
    pub(super) fn transitions(&mut self, graph: &Graph<'a>) -> Result<Vec<TransitionDesc>> {
        let mut edges = Vec::new();
        for node in graph.of_class("AnimStateTransitionNode").filter(|n| !n.is_set("bDisabled")) {
            self.place = node.block.name().into();
            if let Err(problem) = self.add_edges(graph, node, &mut edges) {
                self.note(format!("it is left out: {problem}"));
            }
        }
        edges.sort_by_key(|edge| std::cmp::Reverse(edge.settings.priority));

        let mut router =
            Router { conduits: HashMap::new(), transitions: Vec::new(), steps: 0, text: 0 };
        for conduit in graph.of_class(CONDUIT) {
            self.place = format!("conduit {:?}", display_name(conduit));
            let rule = self.rule(graph, conduit).unwrap_or(Rule::constant(false));
            router.conduits.insert(conduit.block.line, (rule, Vec::new()));
        }
        for edge in &edges {
            if let Some((_, out)) = router.conduits.get_mut(&edge.from.block.line) {
                out.push(edge);
            }
        }
        for edge in edges.iter().filter(|edge| edge.from.class != CONDUIT) {
            let from = if edge.from.is_set("bGlobalAlias") {
                vec!["*".into()]
            } else {
                states_of(graph, edge.from).into_iter().map(display_name).collect()
            };
            if !from.is_empty() {
                router.follow(&from, &mut vec![edge])?;
            }
        }
        Ok(router.transitions)
    }

    fn add_edges<'g>(
        &mut self,
        graph: &'g Graph<'a>,
        node: &Node<'a>,
        edges: &mut Vec<Edge<'g>>,
    ) -> Result<(), String> {
        let end = |pin| {
            let end = graph.linked(node, pin)?.ok_or(format!("nothing is wired to {pin}"))?;
            let known = [STATE, ALIAS, CONDUIT].contains(&end.class);
            if known { Ok(end) } else { Err(format!("{} is not supported", end.class)) }
        };
        let (from, to) = (end("In")?, end("Out")?);
        self.place = format!("transition from {:?} to {:?}", display_name(from), display_name(to));
        self.note_properties(node);

        let number = |key| match node.block.get(key) {
            Some(value) => value.number().map(Some).ok_or(format!("{key} is not a number")),
            None => Ok(None),
        };
        let seconds = |value: f64| value.clamp(0.0, 1e6) as f32;
        let mode = node.block.get("BlendMode").map_or("HermiteCubic".into(), Value::text);
        if mode != "HermiteCubic" && mode != "Linear" {
            self.note(format!("BlendMode {mode} is taken as HermiteCubic"));
        }
        let mut settings = TransitionDesc {
            duration: seconds(number("CrossfadeDuration")?.unwrap_or(0.2)),
            // Unreal takes the lowest first, and its default of 1 becomes ours of 0.
            priority: (1.0 - number("PriorityOrder")?.unwrap_or(1.0)) as i32,
            ease: mode != "Linear",
            ..TransitionDesc::default()
        };
        let rule = if node.is_set("bAutomaticRuleBasedOnSequencePlayerInState") {
            let early = number("AutomaticRuleTriggerTime")?.filter(|&time| time >= 0.0);
            let early = early.map_or(settings.duration, seconds);
            settings.exit_time = (early == 0.0).then_some(1.0);
            let sides = [Rule::constant("state.remaining"), Rule::constant(early)];
            Some(if early == 0.0 { Rule::constant(true) } else { Rule::compare(&sides, "<=") })
        } else {
            self.rule(graph, node)
        };

        let back = node.is_set("Bidirectional").then(|| (to, from, rule.as_ref().map(Rule::not)));
        for (from, to, rule) in std::iter::once((from, to, rule)).chain(back) {
            let to = match (to.class, &states_of(graph, to)[..]) {
                (CONDUIT, _) => to,
                (_, &[state]) => state,
                _ => {
                    self.note(format!(
                        "the way into {:?} is left out: the alias is not one state",
                        display_name(to)
                    ));
                    continue;
                }
            };
            let rule = rule.unwrap_or(Rule::constant(false));
            edges.push(Edge { from, to, rule, settings: settings.clone() });
        }
        Ok(())
    }

    /// The rule of a transition or a conduit, or else a note.
    fn rule(&mut self, machine: &Graph<'a>, node: &Node<'a>) -> Option<Rule> {
        let rule = self.bound_graph(machine, node).and_then(|graph| {
            let result = graph.of_class("AnimGraphNode_TransitionResult").next();
            self.variables.input(&graph, result.ok_or("it has no result")?, "bCanEnterTransition")
        });
        rule.map_err(|problem| self.note(format!("{problem}, so the rule is `false`"))).ok()
    }
}

/// A state itself, or those that an alias stands for.
fn states_of<'g>(graph: &'g Graph<'g>, node: &'g Node<'g>) -> Vec<&'g Node<'g>> {
    let aliased = node.block.get("AliasedStateNodes").into_iter().flat_map(Value::items);
    let aliased = aliased.filter_map(|state| graph.node(state.object_name()));
    aliased.chain([node]).filter(|node| node.class == STATE).collect()
}

impl<'g> Router<'g> {
    fn follow(&mut self, from: &[String], route: &mut Vec<&'g Edge<'g>>) -> Result<()> {
        self.steps += 1;
        error::count("routes between states", 0, Machine::MAX_TRANSITIONS, self.steps)?;
        let last = route[route.len() - 1];
        if let Some((_, out)) = self.conduits.get(&last.to.block.line) {
            error::count("conduits in a row", 0, MAX_CONDUITS, route.len())?;
            for next in out.clone() {
                if route.iter().all(|edge| !std::ptr::eq(edge.to, next.to)) {
                    route.push(next);
                    self.follow(from, route)?;
                    route.pop();
                }
            }
            return Ok(());
        }

        let conduit = |edge: &Edge| Some(&self.conduits.get(&edge.to.block.line)?.0);
        let rules = route.iter().flat_map(|edge| [Some(&edge.rule), conduit(edge)]).flatten();
        let rules: Vec<_> = rules.filter(|rule| rule.text != "true").cloned().collect();
        let (to, when) = (display_name(last.to), Rule::all(&rules).text);
        self.text += to.len() + when.len() + from.iter().map(|name| name.len() + 1).sum::<usize>();
        error::count("bytes of conditions and names", 0, MAX_TEXT, self.text)?;
        // The first edge competes with the state's others, and the last one sets the cross-fade.
        let TransitionDesc { priority, exit_time, .. } = route[0].settings;
        self.transitions.push(TransitionDesc {
            from: from.into(),
            to,
            when: (!when.is_empty()).then_some(when),
            priority,
            exit_time,
            ..last.settings.clone()
        });
        Ok(())
    }
}
