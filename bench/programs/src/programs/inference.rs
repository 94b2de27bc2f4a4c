//! Type inference. A type variable is a cell that unification points at another type.

use super::*;

#[derive(Trace)]
enum Type {
    Integer,
    Variable(RefCell<Option<Ptr<Type>>>),
    Function(Ptr<Type>, Ptr<Type>),
}

fn fresh() -> Ptr<Type> {
    Ptr::new(Type::Variable(RefCell::new(None)))
}

/// The representative of a type's class, with path compression.
fn find(of: &Ptr<Type>) -> Ptr<Type> {
    if let Type::Variable(link) = &**of {
        let target = link.borrow().clone();
        if let Some(target) = target {
            let root = find(&target);
            link.replace(Some(root.clone()));
            return root;
        }
    }
    of.clone()
}

fn occurs(variable: &Ptr<Type>, within: &Ptr<Type>) -> bool {
    let within = find(within);
    match &*within {
        Type::Function(from, to) => occurs(variable, from) || occurs(variable, to),
        _ => Ptr::ptr_eq(variable, &within),
    }
}

fn unify(a: &Ptr<Type>, b: &Ptr<Type>) -> bool {
    let (a, b) = (find(a), find(b));
    match (&*a, &*b) {
        _ if Ptr::ptr_eq(&a, &b) => true,
        (Type::Variable(_), _) if occurs(&a, &b) => false,
        (Type::Variable(link), _) => link.replace(Some(b.clone())).is_none(),
        (_, Type::Variable(_)) => unify(&b, &a),
        (Type::Function(a, r), Type::Function(b, s)) => unify(a, b) && unify(r, s),
        _ => false,
    }
}

/// A copy of a definition's type, with a fresh variable for each of its own.
fn instantiate(scheme: &Ptr<Type>, renamed: &mut Vec<[Ptr<Type>; 2]>) -> Ptr<Type> {
    let scheme = find(scheme);
    match &*scheme {
        Type::Integer => scheme,
        Type::Function(from, to) => Ptr::new(Type::Function(
            instantiate(from, renamed),
            instantiate(to, renamed),
        )),
        Type::Variable(_) => {
            if let Some([_, new]) = renamed.iter().find(|[old, _]| Ptr::ptr_eq(old, &scheme)) {
                return new.clone();
            }
            let new = fresh();
            renamed.push([scheme, new.clone()]);
            new
        }
    }
}

struct Checker {
    rng: Rng,
    integer: Ptr<Type>,
    definitions: Vec<Ptr<Type>>,
    parameters: Vec<Ptr<Type>>,
    /// The type of every expression, as a compiler keeps for its later passes.
    annotations: Vec<Ptr<Type>>,
    errors: usize,
}

impl Checker {
    /// Only early definitions are referred to, so that types do not grow with the scale.
    const PRELUDE: usize = 20;

    /// Infers the type of a random expression.
    fn expression(&mut self, depth: usize) -> Ptr<Type> {
        let found = match (depth, self.rng.below(5)) {
            (0, 0 | 1) if self.definitions.len() >= Self::PRELUDE => instantiate(
                self.rng.pick(&self.definitions[..Self::PRELUDE]),
                &mut Vec::new(),
            ),
            (0, 2..) if !self.parameters.is_empty() => self.rng.pick(&self.parameters).clone(),
            (0, _) => self.integer.clone(),
            (_, 0 | 1) => {
                self.parameters.push(fresh());
                let result = self.expression(depth - 1);
                let parameter = self.parameters.pop().expect("it was pushed above");
                Ptr::new(Type::Function(parameter, result))
            }
            _ => {
                let (callee, result) = (self.expression(depth - 1), fresh());
                let wanted = Ptr::new(Type::Function(self.expression(depth - 1), result.clone()));
                self.errors += usize::from(!unify(&callee, &wanted));
                result
            }
        };
        self.annotations.push(found.clone());
        found
    }
}

pub fn infer(scale: Scale) -> usize {
    let check_module = |seed| {
        let mut checker = Checker {
            rng: Rng::with_seed(seed),
            integer: Ptr::new(Type::Integer),
            definitions: Vec::new(),
            parameters: Vec::new(),
            annotations: Vec::new(),
            errors: 0,
        };
        for _ in 0..1_500 * scale {
            let definition = checker.expression(5);
            checker.definitions.push(definition);
        }
        let is_integer = |of: &&Ptr<Type>| matches!(*find(of), Type::Integer);
        checker.errors + checker.annotations.iter().filter(is_integer).count()
    };
    (0..4).map(check_module).sum()
}
