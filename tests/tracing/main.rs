//! What tracing walks, weighs and leaves alone. Some of it can be seen only from an impl by hand.

mod candidates;
#[allow(dead_code)]
#[path = "../derive/cycle.rs"]
mod cycle;
mod estimates;
mod locks;
#[path = "../behaviour/size.rs"]
mod size;
mod with;
