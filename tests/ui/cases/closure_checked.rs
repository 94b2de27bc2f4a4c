fn main() {
    let _ = gc::closure!(checked [] || 1);
}
