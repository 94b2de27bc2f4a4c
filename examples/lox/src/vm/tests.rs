//! Each kind of root keeps its object through a collection while it is the only holder.

use super::*;
use crate::heap::Weak;

fn vm_after(source: &str) -> Vm<Vec<u8>> {
    let mut vm = Vm::new(Vec::new()).unwrap();
    vm.interpret(source.as_bytes()).unwrap();
    vm
}

fn take_global(vm: &mut Vm<Vec<u8>>, name: &str) -> Value {
    let name = vm.strings.intern(name.as_bytes().into()).unwrap();
    vm.globals.borrow_mut().remove(&name).unwrap()
}

/// Leaves in `kept` a closure that is in a cycle with its own upvalue, so only a collection frees it.
const CYCLE: &str = "var kept; { fun again() { print again; } kept = again; }";

fn watch(value: &Value) -> Weak<Closure> {
    match value {
        Value::Closure(closure) => Gc::downgrade(closure),
        _ => panic!("not a closure"),
    }
}

/// Collects, and returns how many handles to `object` are left.
fn handles_after_collection<T: gc::Trace + 'static>(object: &Weak<T>) -> usize {
    // Dropping a handle makes the object a candidate, so that the collection does examine it.
    drop(object.upgrade());
    gc::collect();
    object.strong_count()
}

#[test]
fn the_value_stack_is_a_root() {
    let mut vm = vm_after(CYCLE);
    let value = take_global(&mut vm, "kept");
    let closure = watch(&value);
    vm.stack.push(value);
    assert_eq!(
        handles_after_collection(&closure),
        2,
        "the stack and the cycle"
    );
    vm.stack.pop();
    assert_eq!(handles_after_collection(&closure), 0);
}

#[test]
fn the_globals_are_a_named_root() {
    let mut vm = vm_after(CYCLE);
    let name = vm.strings.intern(b"kept".into()).unwrap();
    let closure = watch(&vm.globals.borrow()[&name]);
    assert_eq!(
        handles_after_collection(&closure),
        2,
        "the global and the cycle"
    );
    let path = gc::inspect::why_alive(&closure.upgrade().unwrap()).to_string();
    assert!(path.contains("\"globals\""), "{path}");
    vm.interpret(b"kept(); kept = nil;").unwrap();
    assert_eq!(vm.output, b"<fn again>\n");
    assert_eq!(handles_after_collection(&closure), 0);
}

#[test]
fn an_open_upvalue_is_a_root() {
    let mut vm = vm_after("");
    vm.stack.push(Value::from(7.0));
    let upvalue = Gc::downgrade(&vm.stack.capture(0).unwrap());
    assert_eq!(handles_after_collection(&upvalue), 1);
    assert!(vm.stack.read(&upvalue.upgrade().unwrap()) == Value::from(7.0));
    vm.stack.unwind(0);
    assert_eq!(handles_after_collection(&upvalue), 0);
}

#[test]
fn a_call_frame_is_a_root() {
    let mut vm = vm_after(CYCLE);
    let value = take_global(&mut vm, "kept");
    let closure = watch(&value);
    vm.stack.push(value);
    let frame = vm.call(0).unwrap().unwrap();
    assert!(vm.stack.values == [Value::Nil]);
    assert_eq!(
        handles_after_collection(&closure),
        2,
        "the frame and the cycle"
    );
    assert_eq!(
        handles_after_collection(&Gc::downgrade(&frame.closure.function)),
        1
    );
    vm.run(frame).unwrap();
    assert_eq!(vm.output, b"<fn again>\n");
    assert_eq!(handles_after_collection(&closure), 0);
}

#[test]
fn the_compilers_temporaries_are_roots() {
    let mut strings = Interner::default();
    gc::configure(|config| config.stress = true);
    let before = gc::stats().pauses;
    // When "last" is allocated, only the unfinished script holds `first`, and so "kept".
    let script = compile(
        br#"fun first() { print "kept"; } print "last";"#,
        &mut strings,
    )
    .unwrap();
    assert!(gc::stats().pauses > before);

    let first = Gc::downgrade(&script.functions[0]);
    assert_eq!(handles_after_collection(&first), 1);
    let mut printed = Vec::new();
    script.functions[0].constants[0]
        .print(&mut printed)
        .unwrap();
    assert_eq!(printed, b"kept\n");
    drop(script);
    assert_eq!(gc::stats().live_objects, 0);
}
