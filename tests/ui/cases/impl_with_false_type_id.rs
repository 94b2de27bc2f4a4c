use std::any::TypeId;

struct Byte(u8);

unsafe impl gc::Trace for Byte {
    fn trace(&self, _: &mut gc::Tracer) {}

    fn __type_id(&self) -> TypeId {
        TypeId::of::<String>()
    }
}

fn main() {}
