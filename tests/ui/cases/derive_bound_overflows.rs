use gc::Trace;

trait Language {
    type Atom;
}

#[derive(Trace)]
struct Expr<L: Language>(Option<L::Atom>);

struct Lisp;

impl Language for Lisp {
    type Atom = Box<Expr<Lisp>>;
}

fn main() {
    gc::Gc::new(Expr::<Lisp>(None));
}
