//! One program, on the system allocator.

fn main() -> anyhow::Result<()> {
    against_rc::run_one()
}
