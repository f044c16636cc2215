//! Reading the diff, on another thread than the keys.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use pictl_git::work::{Purpose, names};
use pictl_protocol::methods::instances::{Diff, DiffBase, DiffFile, Fold, GetDiff};
use pictl_view::diff_files;

use super::file::File;
use super::since;
use super::store::ReviewedFiles;
use crate::daemon::Daemon;
use crate::subject::Subject;

/// They fill the list of files on a tall screen.
const FIRST_FILES: usize = 64;

/// The paths of which more is wanted than a diff has at first.
#[derive(Clone, Default)]
pub struct Wanted {
    pub unfolded: BTreeSet<String>,
    pub whole: BTreeSet<String>,
}

pub struct Job {
    /// The first screen needs only the first files, and so need not wait for a large diff.
    pub is_first: bool,
    pub subject: Subject,
    pub wanted: Wanted,
    /// What has changed since these is wanted too.
    pub since: Option<ReviewedFiles>,
    /// A file that is as it was here is used again, with its colours.
    pub earlier: Vec<Arc<File>>,
}

#[derive(Default)]
pub struct Loaded {
    /// `None` until the first diff has come.
    pub compared: Option<DiffBase>,
    /// These are only the first files, and the rest are yet to be read.
    pub is_partial: bool,
    /// The files that could not be unfolded.
    pub too_large: Vec<String>,
    pub notes: Vec<String>,
    pub files: Vec<Arc<File>>,
    pub since: Option<Vec<Arc<File>>>,
}

impl Loaded {
    pub fn file(&self, path: &str) -> Option<&Arc<File>> {
        self.files.iter().find(|file| file.path() == path)
    }
}

pub fn load(Job { is_first, subject, wanted, since, earlier }: Job) -> anyhow::Result<Loaded> {
    subject.check_answers()?;
    let diff = ask(&subject, GetDiff { max_files: is_first.then_some(FIRST_FILES), ..GetDiff::default() })?;
    let (is_partial, is_cut) = (diff.truncated && is_first, diff.truncated && !is_first);
    let (compared, mut notes) = (diff.compared.clone(), diff.notes.clone());
    notes.extend(is_cut.then(|| "There are too many files to list; `pictl diff` has them all".to_owned()));
    let files = diff_files::of(diff)?;

    let reviewed = since.as_ref();
    let reviewed = |file: &DiffFile| reviewed?.get(&file.path).or_else(|| reviewed?.get(file.old_path.as_ref()?));
    let has_changed = |file: &DiffFile| reviewed(file).is_some_and(|then| !then.is_still(file));
    let is_open = |file: &DiffFile| file.hunks.is_some() || wanted.unfolded.contains(&file.path);
    let mut whole = more_of(&subject, &files, true, |file| {
        is_open(file) && (wanted.whole.contains(&file.path) || has_changed(file))
    })?;
    let mut unfolded = more_of(&subject, &files, false, |file| file.hunks.is_none() && is_open(file))?;

    let mut earlier_by_path = HashMap::<_, Vec<_>>::new();
    earlier.iter().for_each(|file| earlier_by_path.entry(file.path()).or_default().push(file));
    let again = |info: &DiffFile| earlier_by_path.get(&*info.path)?.iter().find(|file| file.info == *info).copied();
    let shared = |file: File| again(&file.info).cloned().unwrap_or_else(|| Arc::new(file));

    let (mut all, mut changed, mut too_large) = (Vec::new(), Vec::new(), Vec::new());
    for info in files {
        let (whole, shows_all) = (whole.remove(&info.path), wanted.whole.contains(&info.path));
        let info = whole.clone().filter(|_| shows_all).or_else(|| unfolded.remove(&info.path)).unwrap_or(info);
        if info.hunks.is_none() && info.fold != Some(Fold::Binary) && wanted.unfolded.contains(&info.path) {
            too_large.push(info.path.clone());
        }
        let file = again(&info).cloned().unwrap_or_else(|| Arc::new(File::new(info)));
        match (reviewed(&file.info), whole.map(File::new)) {
            (Some(then), _) if then.is_still(&file.info) && then.file.path == file.path() => {}
            (Some(then), Some(whole)) if then.file.hunks.is_some() && !whole.lines.is_empty() => {
                changed.extend(since::compare(&then.file, &whole, shows_all).map(shared));
            }
            _ => changed.push(file.clone()),
        }
        all.push(file);
    }
    let since = since.as_ref().map(|since| {
        let paths: BTreeSet<_> =
            all.iter().flat_map(|file| file.info.old_path.iter().chain([&file.info.path])).collect();
        let gone = since.values().filter(|then| !paths.contains(&then.file.path));
        changed.extend(gone.map(|then| shared(since::undone(&then.file, then.base == compared.base))));
        names::sort(&mut changed, |file| file.path());
        changed
    });
    Ok(Loaded { compared: Some(compared), is_partial, too_large, notes, files: all, since })
}

/// Those of `files` that are wanted, unfolded. Any that there is no room for is left out.
pub fn more_of<'a>(
    subject: &Subject,
    files: impl IntoIterator<Item = &'a DiffFile>,
    whole_files: bool,
    is_wanted: impl Fn(&DiffFile) -> bool,
) -> anyhow::Result<BTreeMap<String, DiffFile>> {
    let wanted = files.into_iter().filter(|file| is_wanted(file));
    let paths = wanted.flat_map(|file| file.old_path.iter().chain([&file.path]));
    let paths: Vec<_> = paths.map(|path| names::exactly(path)).collect();
    if paths.is_empty() {
        return Ok(BTreeMap::new());
    }
    let files = diff_files::of(ask(subject, GetDiff { paths, unfold: true, whole_files, ..GetDiff::default() })?)?;
    Ok(files.into_iter().filter(|file| file.hunks.is_some()).map(|file| (file.path.clone(), file)).collect())
}

fn ask(subject: &Subject, request: GetDiff) -> anyhow::Result<Diff> {
    subject.diff(&mut Daemon::connect()?, GetDiff { by_file: true, ..request }, Purpose::Review)
}
