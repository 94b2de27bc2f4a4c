use gc::Trace;

trait Language {
    type Atom;
}

#[derive(Trace)]
enum Expr<L: Language> {
    Atom(L::Atom),
    List(List<L>),
}

#[derive(Trace)]
struct List<L: Language>(Vec<Expr<L>>);

fn main() {}
