//! The benchmark on mimalloc: a binary of its own, so that no allocation pays for the choice.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> anyhow::Result<()> {
    gc_bench::main(gc_bench::Allocator::Mimalloc)
}
