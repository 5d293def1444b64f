//! The conditions of transitions, such as `speed > 0.1 && !crouching`.

/// Parentheses and `!` nest no deeper than this.
const MAX_DEPTH: usize = 64;

/// A number, or a truth as 0 or 1.
#[derive(Clone, Debug)]
pub(super) enum Expression {
    Number(f32),
    Parameter(usize),
    Clock(usize),
    Not(Box<Expression>),
    All(Vec<Expression>),
    Any(Vec<Expression>),
    Compare(Comparison, Box<[Expression; 2]>),
}

type Comparison = fn(&f32, &f32) -> bool;

const COMPARISONS: [(&str, Comparison); 6] = [
    ("<=", f32::le),
    (">=", f32::ge),
    ("==", f32::eq),
    ("!=", f32::ne),
    ("<", f32::lt),
    (">", f32::gt),
];

/// What a condition can read about the current state, in the order of [`Clock`].
const CLOCK_NAMES: [&str; 5] = [
    "state.elapsed",
    "state.time",
    "state.fraction",
    "state.remaining",
    "state.remaining_fraction",
];
pub(super) type Clock = [f32; CLOCK_NAMES.len()];

impl Expression {
    /// `parameter` gives the index for a name, or says why there is none.
    pub(super) fn parse(
        text: &str,
        parameter: &mut dyn FnMut(&str) -> Result<usize, String>,
    ) -> Result<Self, String> {
        let mut parser = Parser { rest: text, parameter, depth: 0 };
        let expression = parser.any()?;
        if parser.rest.trim().is_empty() {
            return Ok(expression);
        }
        Err(parser.expected("&&, || or a comparison such as =="))
    }

    pub(super) fn holds(&self, parameters: &[f32], clock: &impl Fn() -> Clock) -> bool {
        self.value(parameters, clock) != 0.0
    }

    fn value(&self, parameters: &[f32], clock: &impl Fn() -> Clock) -> f32 {
        let holds = |operand: &Self| operand.holds(parameters, clock);
        match self {
            Self::Number(number) => *number,
            Self::Parameter(index) => parameters[*index],
            Self::Clock(index) => clock()[*index],
            Self::Not(operand) => (!holds(operand)).into(),
            Self::All(operands) => operands.iter().all(holds).into(),
            Self::Any(operands) => operands.iter().any(holds).into(),
            Self::Compare(compare, sides) => {
                let [left, right] = sides.each_ref().map(|side| side.value(parameters, clock));
                compare(&left, &right).into()
            }
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
    parameter: &'a mut dyn FnMut(&str) -> Result<usize, String>,
    depth: usize,
}

type Parsed = Result<Expression, String>;

impl Parser<'_> {
    fn any(&mut self) -> Parsed {
        self.list("||", Self::all, Expression::Any)
    }

    fn all(&mut self) -> Parsed {
        self.list("&&", Self::comparison, Expression::All)
    }

    fn list(
        &mut self,
        separator: &str,
        operand: fn(&mut Self) -> Parsed,
        join: fn(Vec<Expression>) -> Expression,
    ) -> Parsed {
        let mut operands = vec![operand(self)?];
        while self.take(separator) {
            operands.push(operand(self)?);
        }
        Ok(if operands.len() == 1 { operands.remove(0) } else { join(operands) })
    }

    fn comparison(&mut self) -> Parsed {
        let left = self.operand()?;
        match COMPARISONS.into_iter().find(|(sign, _)| self.take(sign)) {
            Some((_, compare)) => Ok(Expression::Compare(compare, [left, self.operand()?].into())),
            None => Ok(left),
        }
    }

    fn operand(&mut self) -> Parsed {
        if self.take("!") {
            return Ok(Expression::Not(self.nested(Self::operand)?.into()));
        }
        if self.take("(") {
            let inner = self.nested(Self::any)?;
            return if self.take(")") { Ok(inner) } else { Err(self.expected(")")) };
        }
        if self.take("`") {
            let (name, rest) = self.rest.split_once('`').ok_or("a ` is not closed")?;
            self.rest = rest;
            return (self.parameter)(name).map(Expression::Parameter);
        }
        let numeric = self.rest.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
        let in_word =
            |c: char| c.is_alphanumeric() || "_.".contains(c) || numeric && "+-".contains(c);
        let (word, rest) =
            self.rest.split_at(self.rest.find(|c| !in_word(c)).unwrap_or(self.rest.len()));
        let expression = match word {
            "" => return Err(self.expected("a parameter or a number")),
            "true" | "false" => Expression::Number((word == "true").into()),
            _ if numeric => {
                let number = word.parse().ok().filter(|number: &f32| number.is_finite());
                Expression::Number(number.ok_or_else(|| self.expected("a finite number"))?)
            }
            _ => match CLOCK_NAMES.iter().position(|&name| name == word) {
                Some(index) => Expression::Clock(index),
                None => Expression::Parameter((self.parameter)(word)?),
            },
        };
        self.rest = rest;
        Ok(expression)
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Parsed) -> Parsed {
        if self.depth == MAX_DEPTH {
            return Err(format!("the condition nests more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let expression = parse(self);
        self.depth -= 1;
        expression
    }

    fn take(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim().chars().take(20).collect::<String>() {
            rest if rest.is_empty() => format!("expected {what} at the end of the condition"),
            rest => format!("expected {what} at {rest:?} in the condition"),
        }
    }
}
