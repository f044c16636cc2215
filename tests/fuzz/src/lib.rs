//! Input for property tests: the same on every run, and damaged in the ways that parsers trip on.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

const PIECES: [&[u8]; 16] = [
    b"\"",
    b"\\",
    b"\\ud83d",
    b"\\u00",
    b"\n",
    b"\t",
    b"\0",
    b"\xff",
    b"\xe6\x97",
    b"{",
    b"]",
    b"null",
    b"-1",
    b"1e999",
    b"18446744073709551616",
    b"[[[[[[",
];

/// Property tests try the same cases on every run, unless `PROPTEST_RNG_SEED` says otherwise.
pub fn seeded() -> Config {
    let given = Config::default();
    let rng_seed = if given.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { given.rng_seed };
    Config { rng_seed, failure_persistence: None, ..given }
}

/// `sample` with a few parts cut, repeated, or replaced by what parsers tend to trip on.
pub fn damaged(sample: impl Into<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let sample = sample.into();
    prop::collection::vec((any::<Index>(), 0..24_usize, 0..PIECES.len() + 4), 0..6).prop_map(move |edits| {
        let mut bytes = sample.clone();
        for (at, length, kind) in edits {
            let start = at.index(bytes.len() + 1);
            let span = start..bytes.len().min(start + length);
            let with =
                PIECES.get(kind).map_or_else(|| bytes[span.clone()].repeat(kind % 2 * 3), |piece| piece.to_vec());
            bytes.splice(span, with);
        }
        bytes
    })
}

/// Runs `check` on each file in `samples/<target>/`: the fuzzer's seeds, and every input that it once found to fail.
pub fn replay(target: &str, check: fn(&[u8])) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("samples").join(target);
    let paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        println!("{}", path.display());
        check(&fs::read(path).unwrap());
    }
}
