//! No number or depth of types meets the compiler's recursion limit.

#![allow(dead_code, reason = "that the types compile is most of the test")]

use crate::cycle::{Link, assert_traced};
use gc::{Trace, Untraced};

macro_rules! tree {
    ($($kind:ident)+) => {
        #[derive(Trace)]
        enum Tree {
            Leaf(Link),
            $($kind($kind)),+
        }
        $(#[derive(Trace)] struct $kind(Option<Box<Tree>>, Vec<Tree>, String);)+
    };
}

tree! {
    K0 K1 K2 K3 K4 K5 K6 K7 K8 K9 K10 K11 K12 K13 K14 K15 K16 K17 K18 K19 K20 K21 K22 K23 K24
    K25 K26 K27 K28 K29 K30 K31 K32 K33 K34 K35 K36 K37 K38 K39 K40 K41 K42 K43 K44 K45 K46 K47
    K48 K49 K50 K51 K52 K53 K54 K55 K56 K57 K58 K59 K60 K61 K62 K63 K64 K65 K66 K67 K68 K69
}

/// Foreign types, each inside the one before.
macro_rules! nest {
    ($($name:ident)+) => { nest!(@ [$($name)+ End] $($name)+); };
    (@ [$first:ident $($inner:ident)+] $($outer:ident)+) => { $(struct $outer(Vec<$inner>);)+ };
}

struct End;

nest! {
    D0 D1 D2 D3 D4 D5 D6 D7 D8 D9 D10 D11 D12 D13 D14 D15 D16 D17 D18 D19 D20 D21 D22 D23 D24
    D25 D26 D27 D28 D29 D30 D31 D32 D33 D34 D35 D36 D37 D38 D39 D40 D41 D42 D43 D44 D45 D46 D47
    D48 D49 D50 D51 D52 D53 D54 D55 D56 D57 D58 D59 D60 D61 D62 D63 D64 D65 D66 D67 D68 D69
}

#[test]
fn many_kinds_of_node_that_contain_their_enum() {
    assert_traced(|link| Tree::K69(K69(None, vec![Tree::Leaf(link())], String::new())));
}

#[test]
fn a_deep_foreign_type_that_is_skipped_or_untraced() {
    #[derive(Trace)]
    struct Holder(#[trace(skip)] D0, Vec<Untraced<D0>>, Link);

    assert_traced(|link| Holder(D0(Vec::new()), Vec::new(), link()));
}
