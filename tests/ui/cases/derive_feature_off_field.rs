/// As the one from `thin-vec` is without the feature.
struct ThinVec<T>(Vec<T>);

#[derive(gc::Trace)]
struct Holder {
    field: ThinVec<gc::Gc<u8>>,
}

fn main() {}
