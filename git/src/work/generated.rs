//! Which files a program writes, so that nobody reads them line by line.

use pictl_protocol::methods::instances::DiffFile;
use pictl_protocol::text::is_among;

use super::names;
use crate::Checkout;
use crate::run::fields;

const NAMES: &str = "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml packages.lock.json go.sum go.work.sum \
    Package.resolved .terraform.lock.hcl .pnp.cjs";
const ENDINGS: &str = ".lock .lockfile .min.js .min.css .js.map .css.map .pb.go .pb.cc .pb.h _pb2.py _pb2_grpc.py";
const FOLDERS: &str = "node_modules __generated__ __pycache__";

/// An answer for each of `files`. The attribute `linguist-generated` overrules a name, both ways.
pub fn among(checkout: &Checkout, files: &[DiffFile]) -> anyhow::Result<Vec<bool>> {
    let paths: Vec<_> = files.iter().flat_map(|file| names::bytes(&file.path).into_iter().chain([0])).collect();
    let listing = checkout.run(&["check-attr", "-z", "--stdin", "linguist-generated"]).input(paths).bytes()?;
    let mut values = fields(&listing).skip(2).step_by(3);
    let is_generated = |file: &DiffFile| match values.next() {
        Some(b"set" | b"true") => true,
        Some(b"unset" | b"false") => false,
        _ => has_such_a_name(&file.path),
    };
    Ok(files.iter().map(is_generated).collect())
}

fn has_such_a_name(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    is_among(name, NAMES)
        || ENDINGS.split(' ').any(|ending| name.ends_with(ending))
        || folders.split('/').any(|folder| is_among(folder, FOLDERS))
}
