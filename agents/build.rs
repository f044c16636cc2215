//! Cargo does not know which folders `include_dir!` reads, and would miss a new file in them.

fn main() {
    println!("cargo::rerun-if-changed=../plugins");
}
