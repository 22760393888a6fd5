//! Indexes this package's own criteria. A package cannot depend on itself, so discovery is included by path.

#[allow(
    dead_code,
    unused_imports,
    reason = "a build script needs only discovery"
)]
#[path = "src/spec/mod.rs"]
mod spec;

fn main() {
    spec::index::discover();
}
