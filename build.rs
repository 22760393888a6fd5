//! Indexes this package's own criteria. A package cannot depend on itself, so discovery is included
//! by path. They need the binary, so a crate that uses only the harness does not pay for this.

#[cfg(feature = "cli")]
#[allow(
    dead_code,
    unused_imports,
    reason = "a build script needs only discovery"
)]
#[path = "src/spec/mod.rs"]
mod spec;

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    #[cfg(feature = "cli")]
    spec::index::discover();
}
