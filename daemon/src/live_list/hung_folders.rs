//! Names the project folders that do not answer. The daemon opens one only when it is asked to, so it goes by what each agent says.

use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::record::Record;

use super::facts::{Dirty, Facts};
use crate::problems::Problems;

pub fn name(problems: &Problems, facts: &Facts, dirty: &Dirty) {
    for id in dirty.rows.iter().chain(&dirty.inserted) {
        let record = facts.instances.get(id).and_then(|instance| instance.record());
        problems.set(&format!("folder/{id}"), record.filter(|record| record.folder_hangs).map(problem));
    }
}

fn problem(record: &Record) -> Problem {
    let Record { cwd, id, .. } = record;
    let message = format!("{cwd} does not answer, so the branch and changes of {id:.6} may be old; check its mount");
    Problem::new(Source::Path, ProblemKind::Timeout, message)
}
