//! A model with handles as keys and under serde's attributes. The fixtures hold it, so it must not change.

use gc::{ById, Gc, Trace, Weak};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Trace, Serialize, Deserialize)]
pub struct Atlas {
    heights: BTreeSet<Gc<u16>>,
    by_height: BTreeMap<Gc<u16>, u8>,
    by_object: BTreeMap<ById<Gc<u16>>, u8>,
    by_slice: BTreeMap<ById<Gc<[u8]>>, u8>,
    by_text: BTreeMap<ById<Gc<str>>, u8>,
    by_weak: BTreeMap<ById<Weak<u16>>, u8>,
    /// Empty in the formats that store no names.
    legends: Vec<Legend>,
}

#[derive(Trace, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Legend {
    Peak {
        height: Gc<u16>,
        name: Gc<str>,
        outline: Gc<[u8]>,
    },
}

#[allow(dead_code, reason = "it is what the releases wrote")]
pub fn atlas(has_legend: bool) -> Gc<Atlas> {
    let (low, high) = (Gc::new(5), Gc::new(900));
    let (name, outline): (Gc<str>, Gc<[u8]>) = ("Tor".into(), [1, 2].into());
    let dead = ById(Gc::downgrade(&Gc::new(0)));
    Gc::new(Atlas {
        heights: [low.clone(), high.clone()].into(),
        by_height: [(low.clone(), 1), (high.clone(), 2)].into(),
        by_object: [(ById(low.clone()), 3)].into(),
        by_slice: [(ById(outline.clone()), 4)].into(),
        by_text: [(ById(name.clone()), 5)].into(),
        by_weak: [(ById(Gc::downgrade(&low)), 6), (dead, 7)].into(),
        legends: Vec::from_iter(has_legend.then_some(Legend::Peak {
            height: high,
            name,
            outline,
        })),
    })
}

pub fn assert_is_atlas(atlas: &Atlas, has_legend: bool) {
    let [low, high] = Vec::from_iter(&atlas.heights)[..] else {
        panic!("there are two heights")
    };
    assert_eq!(
        (**low, **high, atlas.by_height[low], atlas.by_height[high]),
        (5, 900, 1, 2)
    );
    assert_eq!(atlas.by_object[&ById(low.clone())], 3);
    assert_eq!(
        (
            atlas.by_weak[&ById(Gc::downgrade(low))],
            atlas.by_weak.len()
        ),
        (6, 2)
    );
    assert!(atlas.by_slice.keys().map(|key| &*key.0).eq([[1, 2]]));
    assert!(atlas.by_text.keys().map(|key| &*key.0).eq(["Tor"]));
    assert_eq!(atlas.legends.len(), usize::from(has_legend));
    for Legend::Peak {
        height,
        name,
        outline,
    } in &atlas.legends
    {
        assert!(Gc::ptr_eq(height, high));
        assert_eq!(atlas.by_slice[&ById(outline.clone())], 4);
        assert_eq!(atlas.by_text[&ById(name.clone())], 5);
    }
}
