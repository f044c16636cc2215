//! Cargo does not know which folders `include_dir!` reads, and would miss a new file in them.

fn main() {
    for folder in ["runtime", "node", "claude", "opencode"] {
        println!("cargo::rerun-if-changed=../plugins/{folder}");
    }
}
