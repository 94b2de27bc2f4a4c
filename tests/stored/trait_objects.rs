//! Shared trait objects, through `typetag`.

use crate::formats::{ALL, assert_heap_is_empty, each};
use gc::{Gc, Trace};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;

type Shared = Gc<Box<dyn Widget>>;

#[typetag::serde]
trait Widget: Trace {
    fn name(&self) -> &str;
    fn links(&self) -> &RefCell<Vec<Shared>>;
}

#[derive(Trace, Serialize, Deserialize, Default)]
struct Panel(RefCell<Vec<Shared>>);

#[derive(Trace, Serialize, Deserialize)]
struct Button {
    label: Gc<str>,
    targets: RefCell<Vec<Shared>>,
}

#[typetag::serde]
impl Widget for Panel {
    fn name(&self) -> &str {
        "panel"
    }

    fn links(&self) -> &RefCell<Vec<Shared>> {
        &self.0
    }
}

#[typetag::serde]
impl Widget for Button {
    fn name(&self) -> &str {
        &self.label
    }

    fn links(&self) -> &RefCell<Vec<Shared>> {
        &self.targets
    }
}

#[test]
#[cfg_attr(miri, ignore = "typetag registers its types before `main`")]
fn trait_objects_keep_their_types_sharing_and_cycles() {
    for format in each(ALL) {
        let panel: Shared = Gc::new(Box::new(Panel::default()));
        let (label, targets) = ("Close".into(), vec![panel.clone()].into());
        let button: Shared = Gc::new(Box::new(Button { label, targets }));
        panel.links().replace(vec![button.clone(), button]);

        let copy = format.copy(&panel);
        let buttons = copy.links().borrow();
        assert_eq!((copy.name(), buttons[0].name()), ("panel", "Close"));
        assert!(Gc::ptr_eq(&buttons[0], &buttons[1]));
        assert!(Gc::ptr_eq(&buttons[0].links().borrow()[0], &copy));
    }
    assert_heap_is_empty();
}
