//! A tree-walking interpreter for a small functional language, with linked environments.

use super::*;

type Name = &'static str;
type Code = Ptr<Expression>;

#[derive(Trace)]
enum Expression {
    Number(usize),
    Variable(Name),
    Add(Code, Code),
    Decrement(Code),
    /// Takes its first branch unless the condition is zero.
    If(Code, Code, Code),
    Lambda(Name, Code),
    Call(Code, Code),
    Pair(Code, Code),
    /// Binds a name that its own value can see, for the length of a body.
    LetRec(Name, Code, Code),
}

#[derive(Trace, Clone)]
enum Value {
    Number(usize),
    Function(Ptr<Function>),
    Pair(Ptr<(Value, Value)>),
}

#[derive(Trace)]
struct Function {
    parameter: Name,
    body: Code,
    environment: Ptr<Environment>,
}

#[derive(Trace, Default)]
struct Environment {
    variables: RefCell<Vec<(Name, Value)>>,
    outer: Option<Ptr<Environment>>,
}

impl Environment {
    fn inside(outer: &Ptr<Self>, variables: Vec<(Name, Value)>) -> Ptr<Self> {
        Ptr::new(Self {
            variables: RefCell::new(variables),
            outer: Some(outer.clone()),
        })
    }

    fn get(&self, name: Name) -> Value {
        match self
            .variables
            .borrow()
            .iter()
            .find(|variable| variable.0 == name)
        {
            Some((_, value)) => value.clone(),
            None => self.outer.as_ref().expect("the name is bound").get(name),
        }
    }
}

fn number(code: &Expression, environment: &Ptr<Environment>) -> usize {
    match evaluate(code, environment) {
        Value::Number(number) => number,
        _ => panic!("the script wanted a number"),
    }
}

fn call(function: &Value, argument: Value) -> Value {
    let Value::Function(function) = function else {
        panic!("the script wanted a function");
    };
    let frame = Environment::inside(&function.environment, vec![(function.parameter, argument)]);
    evaluate(&function.body, &frame)
}

fn evaluate(code: &Expression, environment: &Ptr<Environment>) -> Value {
    let value = |code: &Code| evaluate(code, environment);
    match code {
        Expression::Number(number) => Value::Number(*number),
        Expression::Variable(name) => environment.get(name),
        Expression::Add(a, b) => Value::Number(number(a, environment) + number(b, environment)),
        Expression::Decrement(a) => Value::Number(number(a, environment) - 1),
        Expression::If(condition, then, otherwise) => {
            value(if number(condition, environment) != 0 {
                then
            } else {
                otherwise
            })
        }
        Expression::Lambda(parameter, body) => Value::Function(Ptr::new(Function {
            parameter,
            body: body.clone(),
            environment: environment.clone(),
        })),
        Expression::Call(function, argument) => call(&value(function), value(argument)),
        Expression::Pair(a, b) => Value::Pair(Ptr::new((value(a), value(b)))),
        Expression::LetRec(name, definition, body) => {
            let scope = Environment::inside(environment, Vec::new());
            let defined = evaluate(definition, &scope);
            scope.variables.borrow_mut().push((name, defined));
            let result = evaluate(body, &scope);
            // Nothing that this script returns needs the binding, though an interpreter cannot know.
            if !COLLECTS {
                scope.variables.take();
            }
            result
        }
    }
}

/// ```text
/// base => letrec total = n => if n then n + total(n - 1) else base
///         in letrec adders = n => if n then pair(x => x + n, adders(n - 1)) else 0
///            in pair(total(12), adders(3))
/// ```
fn script() -> Code {
    use Expression::*;
    let new = Ptr::new;
    let name = |name| new(Variable(name));
    let recur = |function| new(Call(name(function), new(Decrement(name("n")))));
    let countdown = |step, end| new(Lambda("n", new(If(name("n"), step, end))));
    let start = |function, from| new(Call(name(function), new(Number(from))));

    let total = countdown(new(Add(name("n"), recur("total"))), name("base"));
    let adder = new(Lambda("x", new(Add(name("x"), name("n")))));
    let adders = countdown(new(Pair(adder, recur("adders"))), new(Number(0)));
    let result = new(Pair(start("total", 12), start("adders", 3)));
    new(Lambda(
        "base",
        new(LetRec(
            "total",
            total,
            new(LetRec("adders", adders, result)),
        )),
    ))
}

/// Adds up the numbers in a result, and what its functions make of 1.
fn digest(value: &Value) -> usize {
    match value {
        Value::Number(number) => *number,
        Value::Function(_) => digest(&call(value, Value::Number(1))),
        Value::Pair(pair) => digest(&pair.0) + digest(&pair.1),
    }
}

/// The host calls the script again and again, and holds each result for a while.
pub fn run(scale: Scale) -> usize {
    let main = evaluate(&script(), &Ptr::default());
    let mut results = vec![Value::Number(0); 1_000 * scale];
    let mut rng = Rng::new();
    let mut total = 0;
    for base in 0..12_000 * scale {
        let at = rng.below(results.len());
        total += digest(&results[at]);
        results[at] = call(&main, Value::Number(base));
    }
    total
}
