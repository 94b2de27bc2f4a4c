//! `config` and `configure`.

use crate::support::*;
use gc::Config;

#[test]
fn config_is_a_copy_of_what_configure_set() {
    let before = gc::config();
    gc::configure(|config| (config.young_bytes, config.soft_limit) = (1000, Some(7)));
    let mut after = gc::config();
    assert_eq!((after.young_bytes, after.soft_limit), (1000, Some(7)));
    (after.young_bytes, after.soft_limit) = (before.young_bytes, None);
    assert_eq!((after, gc::config().young_bytes), (before, 1000));
}

#[test]
fn config_may_be_read_inside_a_collection() {
    let (seen, log) = shared();
    drop(join([actor(move |_| log.borrow_mut().push(gc::config()))]));
    gc::collect();
    assert_eq!(*seen.borrow(), [gc::config()]);
}

#[test]
fn a_change_inside_a_change_is_kept_whichever_the_fields() {
    let changes: [fn(&mut Config); 8] = [
        |config| config.automatic = false,
        |config| config.growth_factor = 3.0,
        |config| config.max_bytes = Some(1 << 30),
        |config| config.soft_limit = Some(1 << 29),
        |config| config.collect_at_exit = false,
        |config| config.stress = true,
        |config| config.young_bytes = 1,
        |config| config.pause_work = 1,
    ];
    for (outer, inner) in changes
        .iter()
        .flat_map(|outer| changes.map(|inner| (outer, inner)))
    {
        let mut expected = Config::default();
        gc::configure(|config| *config = expected);
        gc::configure(|config| {
            outer(config);
            gc::configure(inner);
        });
        outer(&mut expected);
        inner(&mut expected);
        assert_eq!(gc::configure(|config| *config), expected);
    }
}

#[test]
fn a_drop_that_a_change_causes_may_configure_and_the_outer_change_comes_last() {
    let actor = actor(|_| gc::configure(|config| (config.young_bytes, config.pause_work) = (1, 2)));
    gc::configure(|config| {
        config.pause_work = 3;
        drop(actor);
    });
    assert_eq!(
        gc::configure(|config| (config.young_bytes, config.pause_work)),
        (1, 3)
    );
}
