//! Blueprint logic as the text of a condition.

use std::collections::BTreeMap;

use jogak_import::t3d::Value;

use super::graph::{Graph, Node, Pin};
use crate::machine::ParameterDesc;

/// A node that feeds several others is written out once for each, so a rule's size is limited by
/// the inputs it follows, not by its nodes.
const MAX_INPUTS: usize = 256;
/// Each level can add a `!` and a bracket, and conditions nest 64 deep.
const MAX_DEPTH: usize = 24;

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Or,
    And,
    Comparison,
    Operand,
}

#[derive(Clone)]
pub(super) struct Rule {
    pub(super) text: String,
    precedence: Precedence,
    /// The parameter, if the rule reads one and does nothing else.
    pub(super) parameter: Option<String>,
}

impl Rule {
    pub(super) fn constant(value: impl ToString) -> Self {
        Self { text: value.to_string(), precedence: Precedence::Operand, parameter: None }
    }

    pub(super) fn not(&self) -> Self {
        Self::constant(format!("!{}", self.within(Precedence::Operand)))
    }

    pub(super) fn all(rules: &[Self]) -> Self {
        Self::join(rules, "&&", Precedence::And, Precedence::And)
    }

    fn any(rules: &[Self]) -> Self {
        Self::join(rules, "||", Precedence::Or, Precedence::Or)
    }

    pub(super) fn compare(sides: &[Self], sign: &str) -> Self {
        Self::join(sides, sign, Precedence::Comparison, Precedence::Operand)
    }

    fn join(rules: &[Self], sign: &str, precedence: Precedence, inner: Precedence) -> Self {
        if let [only] = rules {
            return only.clone();
        }
        let operands: Vec<_> = rules.iter().map(|rule| rule.within(inner)).collect();
        Self { text: operands.join(&format!(" {sign} ")), precedence, parameter: None }
    }

    fn within(&self, outer: Precedence) -> String {
        if self.precedence < outer { format!("({})", self.text) } else { self.text.clone() }
    }
}

/// The variables and enumerators that rules and nodes have read.
#[derive(Default)]
pub(super) struct Variables {
    pub(super) parameters: BTreeMap<String, ParameterDesc>,
    /// The text does not say which number an enumerator is, so they are numbered as they are met.
    pub(super) enumerations: BTreeMap<String, BTreeMap<String, usize>>,
    inputs_left: usize,
}

impl Variables {
    /// What reaches an input of a node. An error names what stands in the way.
    pub(super) fn input(&mut self, graph: &Graph, node: &Node, pin: &str) -> Result<Rule, String> {
        self.inputs_left = MAX_INPUTS;
        self.follow(graph, node, pin, 0)
    }

    fn follow(
        &mut self,
        graph: &Graph,
        node: &Node,
        name: &str,
        depth: usize,
    ) -> Result<Rule, String> {
        if self.inputs_left == 0 || depth > MAX_DEPTH {
            return Err(format!("the logic has over {MAX_INPUTS} inputs or {MAX_DEPTH} levels"));
        }
        self.inputs_left -= 1;
        let pin = node.pin(name);
        let is_bool = pin.map_or(name.starts_with('b'), Pin::is_bool);
        if let Some(binding) = node.binding(name) {
            return self
                .path(binding.field("PropertyPath").into_iter().flat_map(Value::items), is_bool);
        }
        match graph.linked(node, name)? {
            Some(source) => self.output(graph, source, depth),
            None => self.literal(node.setting(name), pin, is_bool),
        }
    }

    fn output(&mut self, graph: &Graph, node: &Node, depth: usize) -> Result<Rule, String> {
        let unsupported = || format!("{} is not supported", node.title());
        let member = node.member().unwrap_or_default();
        let outputs: Vec<_> = node.pins.iter().filter(|pin| pin.is_output).collect();
        // Several outputs are a split struct, and a wired `self` is some other object.
        let ([output], None) = (&outputs[..], node.pin("self").and_then(|pin| pin.link)) else {
            return Err(unsupported());
        };
        let function = match node.class {
            "K2Node_VariableGet" => {
                // A variable's pin shows its enumeration's first value, which so becomes 0.
                self.literal(output.literal(), Some(output), output.is_bool())?;
                return self.variable(&member, output.is_bool());
            }
            "K2Node_PropertyAccess" => {
                return self.path(node.block.array("Path"), output.is_bool());
            }
            "K2Node_AnimGetter" => {
                return clock(&member).map(Rule::constant).ok_or_else(unsupported);
            }
            "K2Node_EnumEquality" => "EqualEqual_ByteByte",
            "K2Node_EnumInequality" => "NotEqual_ByteByte",
            _ => &member,
        };

        let operator = Operator::of(function).ok_or_else(unsupported)?;
        let inputs = node.pins.iter().filter(|pin| !pin.is_output && !HIDDEN.contains(&&*pin.name));
        let inputs = inputs.map(|pin| self.follow(graph, node, &pin.name, depth + 1));
        let inputs = inputs.collect::<Result<Vec<_>, _>>()?;
        match (operator, &inputs[..]) {
            (Operator::Unary(apply), [input]) => Ok(apply(input)),
            (Operator::Many(apply), [_, _, ..]) => Ok(apply(&inputs)),
            (Operator::Compare(sign), [_, _]) => Ok(Rule::compare(&inputs, sign)),
            _ => Err(format!("{} has {} inputs", node.title(), inputs.len())),
        }
    }

    fn literal(
        &mut self,
        value: Option<Value>,
        pin: Option<&Pin>,
        is_bool: bool,
    ) -> Result<Rule, String> {
        let Some(value) = value.filter(|value| !value.text().is_empty()) else {
            return Ok(Rule::constant(if is_bool { "false" } else { "0" }));
        };
        if let Some(number) = value.number().map(|number| number as f32).filter(|n| n.is_finite()) {
            return Ok(Rule::constant(number));
        }
        let (text, enumeration) = (value.text(), pin.map_or("", Pin::type_name));
        if enumeration.is_empty() || !text.chars().all(|c| c.is_alphanumeric() || "_:".contains(c))
        {
            return value
                .flag()
                .map(Rule::constant)
                .ok_or(format!("the value {text:?} is not supported"));
        }
        let known = self.enumerations.entry(enumeration.into()).or_default();
        let next = known.len();
        Ok(Rule::constant(*known.entry(text.into()).or_insert(next)))
    }

    fn path<'v>(
        &mut self,
        parts: impl Iterator<Item = Value<'v>>,
        is_bool: bool,
    ) -> Result<Rule, String> {
        self.variable(&parts.map(Value::text).collect::<Vec<_>>().join("."), is_bool)
    }

    fn variable(&mut self, name: &str, is_bool: bool) -> Result<Rule, String> {
        if name.is_empty() || name.contains('`') {
            return Err(format!("{name:?} cannot be the name of a parameter"));
        }
        let first = if is_bool { ParameterDesc::Bool(false) } else { ParameterDesc::Number(0.0) };
        self.parameters.entry(name.into()).or_insert(first);
        let plain = name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || c == '_')
            && name.parse::<bool>().is_err();
        let rule = Rule::constant(if plain { name.into() } else { format!("`{name}`") });
        Ok(Rule { parameter: Some(name.into()), ..rule })
    }
}

/// Inputs of an operator that are not its operands.
const HIDDEN: [&str; 2] = ["self", "ErrorTolerance"];

enum Operator {
    Unary(fn(&Rule) -> Rule),
    Many(fn(&[Rule]) -> Rule),
    Compare(&'static str),
}

impl Operator {
    /// From the name of a function, such as `BooleanAND` or `Greater_DoubleDouble`.
    fn of(function: &str) -> Option<Self> {
        const SCALARS: [&str; 6] =
            ["BoolBool", "ByteByte", "IntInt", "Int64Int64", "FloatFloat", "DoubleDouble"];
        Some(match function.split_once('_').unwrap_or((function, "")) {
            ("BooleanAND", _) => Self::Many(Rule::all),
            ("BooleanOR", _) => Self::Many(Rule::any),
            ("BooleanNAND", _) => Self::Many(|inputs| Rule::all(inputs).not()),
            ("BooleanNOR", _) => Self::Many(|inputs| Rule::any(inputs).not()),
            ("BooleanXOR", _) => Self::Compare("!="),
            ("Not", "PreBool") => Self::Unary(Rule::not),
            ("Conv", "IntToDouble" | "IntToFloat" | "ByteToInt") => Self::Unary(Rule::clone),
            (_, types) if !SCALARS.contains(&types) => return None,
            ("Less", _) => Self::Compare("<"),
            ("LessEqual", _) => Self::Compare("<="),
            ("Greater", _) => Self::Compare(">"),
            ("GreaterEqual", _) => Self::Compare(">="),
            ("EqualEqual", _) => Self::Compare("=="),
            ("NotEqual", _) => Self::Compare("!="),
            _ => return None,
        })
    }
}

/// What a condition calls one of Unreal's getters for the time in a state.
fn clock(getter: &str) -> Option<&'static str> {
    Some(match getter {
        "GetInstanceCurrentStateElapsedTime" => "state.elapsed",
        "GetRelevantAnimTime" | "GetInstanceAssetPlayerTime" => "state.time",
        "GetRelevantAnimTimeFraction" | "GetInstanceAssetPlayerTimeFraction" => "state.fraction",
        "GetRelevantAnimTimeRemaining" | "GetInstanceAssetPlayerTimeFromEnd" => "state.remaining",
        "GetRelevantAnimTimeRemainingFraction" | "GetInstanceAssetPlayerTimeFromEndFraction" => {
            "state.remaining_fraction"
        }
        _ => return None,
    })
}
