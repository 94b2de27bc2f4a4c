//! The benchmark, on the system allocator.

fn main() -> anyhow::Result<()> {
    gc_bench::main(gc_bench::Allocator::System)
}
