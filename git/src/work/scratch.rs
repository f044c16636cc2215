//! A temporary repository that reads the objects of the user's, and has no settings, attributes, hooks or remotes.
//!
//! So nothing that the user or an agent has configured can change a diff, and nothing is written to their repository.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::{self, DirBuilder};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use rustix::fs::{Access, access};
use rustix::io::Errno;

use super::Purpose;
use super::scan::{Change, Scan};
use crate::listings::{After, TreeEntry, list_index};
use crate::run::{Cause, Run, fields, path_of};
use crate::tasks::UncommittedFile;
use crate::{Checkout, some_of};

/// A larger file counts as binary, and is read only for a patch, unless git's index has it.
const HUGE_BYTES: u64 = 32 * 1024 * 1024;
const SETTINGS: &str = "[core]\nbare = true\nattributesFile = /dev/null\nquotePath = false\nbigFileThreshold = 32m\n\
    looseCompression = 0\nprotectHFS = false\n";
const SHA_256: &str = "repositoryFormatVersion = 1\n[extensions]\nobjectFormat = sha256\n";
const READ_FILES: [&str; 6] = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
/// git fails if a file is deleted or cut short in the moment that it reads it.
const MAX_READS: u32 = 8;
const MAX_LIST_BYTES: u64 = 64 * 1024 * 1024;

pub struct Scratch<'a> {
    checkout: Checkout<'a>,
    /// The folders of objects that it reads.
    borrowed: RefCell<Vec<PathBuf>>,
    /// The folder is made at its first use, so that a checkout with no changes costs nothing.
    folder: RefCell<Option<PathBuf>>,
}

/// The changed files whose content is not in a diff.
#[derive(Default)]
pub struct Unread {
    pub huge: Vec<PathBuf>,
    /// The user may not read them.
    pub forbidden: Vec<PathBuf>,
}

impl<'a> Scratch<'a> {
    pub fn new(checkout: &Checkout<'a>) -> Self {
        Self { checkout: checkout.clone(), borrowed: RefCell::default(), folder: RefCell::default() }
    }

    pub fn borrow_objects_of(&self, checkout: &Checkout) -> anyhow::Result<()> {
        self.borrowed.borrow_mut().push(checkout.common_dir.join("objects"));
        self.folder.borrow().as_ref().map_or(Ok(()), |folder| self.write_alternates(folder))
    }

    pub fn run(&self, arguments: &[&str]) -> anyhow::Result<Run<'a>> {
        let folder = self.folder()?;
        let run =
            self.checkout.git.run(&folder, arguments).env("GIT_DIR", &folder).env("GIT_CONFIG_GLOBAL", "/dev/null");
        Ok(run.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_ATTR_NOSYSTEM", "1").env("GIT_CONFIG_COUNT", "0"))
    }

    /// Reads the wanted files from disk, as a commit would, and drops those that are the same.
    pub fn store_files(
        &self,
        scan: &mut Scan,
        purpose: Purpose,
        is_wanted: impl Fn(&Change) -> bool,
    ) -> anyhow::Result<Unread> {
        let mut unread = Unread::default();
        for (number, (prefix, checkout)) in scan.checkouts.iter().enumerate() {
            let mut files = Vec::new();
            for (path, change) in &mut scan.changes {
                if change.checkout != number || change.after != After::OnDisk || !is_wanted(change) {
                    continue;
                }
                let relative = path.strip_prefix(prefix)?;
                let file = checkout.top.join(relative);
                let Some(found) =
                    self.checkout.git.disk.find_entry(&file)?.filter(|found| found.is_file() || found.is_symlink())
                else {
                    change.after = After::Stored(None);
                    continue;
                };
                let list = if found.is_file()
                    && self.checkout.git.disk.call(&file, || Ok(access(&file, Access::READ_OK)))? == Err(Errno::ACCESS)
                {
                    &mut unread.forbidden
                } else if found.size() > HUGE_BYTES && purpose != Purpose::Apply && change.staged.is_none() {
                    &mut unread.huge
                } else {
                    files.push((relative, change));
                    continue;
                };
                list.push(path.clone());
                // On a screen, a few bytes that are not text stand for it.
                let stand_in = || {
                    // A review has to notice when it changes.
                    let stamp = if purpose == Purpose::Count { 0 } else { found.mtime() ^ found.mtime_nsec() };
                    let content = [b"\0", path.as_os_str().as_bytes(), &stamp.to_le_bytes()].concat();
                    anyhow::Ok(TreeEntry::new("100644", &self.store(&content)?))
                };
                change.after =
                    After::Stored(if purpose == Purpose::Apply { change.before.clone() } else { stand_in()? });
            }
            self.read_files(checkout, files, purpose)?;
        }
        scan.changes.retain(|_, change| change.differs());
        Ok(unread)
    }

    /// `None` if nothing differs.
    pub fn write_trees(&self, scan: &Scan) -> anyhow::Result<Option<[String; 2]>> {
        if scan.changes.is_empty() {
            return Ok(None);
        }
        let sides = |change: &'_ Change| {
            [change.before.clone(), if let After::Stored(after) = &change.after { after.clone() } else { None }]
        };
        for (number, (_, checkout)) in scan.checkouts.iter().enumerate() {
            let entries = scan.changes.values().filter(|change| change.checkout == number).flat_map(sides).flatten();
            self.fetch_missing(checkout, entries.filter(|entry| !entry.is_submodule()).map(|entry| entry.id))?;
        }
        let write = |side: usize| {
            self.fill_index(
                scan.changes.iter().filter_map(|(path, change)| Some(sides(change)[side].as_ref()?.line(path))),
            )?;
            self.run(&["write-tree"])?.text()
        };
        let trees = [write(0)?, write(1)?];
        // git would read attributes from it.
        fs::remove_file(self.folder()?.join("index"))?;
        Ok(Some(trees))
    }

    /// The tree of `commit`, with these files as they are on disk.
    pub fn tree_with(
        &self,
        checkout: &Checkout<'a>,
        commit: &str,
        files: &[UncommittedFile],
    ) -> anyhow::Result<String> {
        let files: Vec<_> = files.iter().filter(|file| !file.is_repository()).collect();
        let change = |file: &UncommittedFile| Change {
            checkout: 0,
            before: None,
            staged: file.staged.clone(),
            after: After::OnDisk,
        };
        let changes = files.iter().map(|file| (file.path.clone(), change(file))).collect();
        let mut scan = Scan { checkouts: vec![(PathBuf::new(), checkout.clone())], changes };
        self.store_files(&mut scan, Purpose::Count, |_| true)?;

        let deleted = TreeEntry { mode: "0".into(), id: "0".repeat(commit.len()) };
        let line = |file: &&UncommittedFile| match scan.changes.get(&file.path).map(|change| &change.after) {
            Some(After::Stored(Some(entry))) => entry.line(&file.path),
            _ => deleted.line(&file.path),
        };
        self.run(&["read-tree", commit])?.bytes()?;
        self.run(&["update-index", "-z", "--index-info"])?
            .input(files.iter().flat_map(line).collect::<Vec<_>>())
            .bytes()?;
        let tree = self.run(&["write-tree", "--missing-ok"])?.text()?;
        fs::remove_file(self.folder()?.join("index"))?;
        Ok(tree)
    }

    /// The first file, with the change from the second to the third. `None` if they are binary.
    pub fn merge(&self, checkout: &Checkout, ids: [&str; 3]) -> anyhow::Result<Option<String>> {
        self.fetch_missing(checkout, ids.into_iter().map(String::from))?;
        let names = ["file", "old", "new"];
        for (name, id) in names.into_iter().zip(ids) {
            fs::write(self.folder()?.join(name), self.run(&["cat-file", "blob", id])?.bytes()?)?;
        }
        let merged = self.run(&["merge-file", "--stdout", "--theirs"])?.args(names).bytes();
        self.checkout.git.check_wanted()?;
        merged.ok().map(|content| self.store(&content)).transpose()
    }

    /// Gets what a partial clone lacks, and returns true; or returns false if it is not one.
    pub fn fetch(&self, checkout: &Checkout, ids: &[impl AsRef<str>]) -> anyhow::Result<bool> {
        let Some(remote) = checkout.promisor()? else { return Ok(false) };
        ensure!(
            self.checkout.git.runs_filters,
            "this partial clone lacks files of the base, and an agent in a sandbox could have set what a fetch runs; \
            check `git config --local --list`, and run `git diff` with the base to fetch them"
        );
        ensure!(
            self.checkout.git.is_for_person,
            "this partial clone lacks files of the base; run `pictl diff` on its machine, which fetches them"
        );
        let options = [
            "--quiet",
            "--no-tags",
            "--no-write-fetch-head",
            "--no-auto-gc",
            "--recurse-submodules=no",
            "--filter=blob:none",
        ];
        let fetch =
            self.checkout.git.run_as_typed(&checkout.top, "git", &["-c", "fetch.negotiationAlgorithm=noop", "fetch"]);
        let fetched = fetch.args(options).args(["--stdin", "--", remote]).lines_in(ids).bytes();
        fetched.with_context(|| {
            format!("this partial clone lacks files of the base, and cannot fetch them from {remote}")
        })?;
        Ok(true)
    }

    fn fetch_missing(&self, checkout: &Checkout, ids: impl Iterator<Item = String>) -> anyhow::Result<()> {
        if checkout.promisor()?.is_none() {
            return Ok(());
        }
        let answers = self.run(&["cat-file", "--batch-check"])?.lines_in(ids).text()?;
        let missing: Vec<_> = answers.lines().filter_map(|line| line.strip_suffix(" missing")).collect();
        if missing.is_empty() { Ok(()) } else { self.fetch(checkout, &missing).map(drop) }
    }

    /// Only this step has the user's settings, for their filters and line endings.
    fn read_files(
        &self,
        checkout: &Checkout,
        files: Vec<(&Path, &mut Change)>,
        purpose: Purpose,
    ) -> anyhow::Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        // What the index has decides a file's mode and line endings, on some systems.
        self.fill_index(files.iter().filter_map(|(path, change)| Some(change.staged.as_ref()?.line(path))))?;
        let folder = self.folder()?;
        let paths: Vec<u8> = files.iter().flat_map(|(path, _)| [path.as_os_str().as_bytes(), b"\0"].concat()).collect();
        let mut options = checkout.without_hooks()?;
        if purpose == Purpose::Apply {
            check_need_no_untrusted_filter(checkout, &paths)?;
        } else {
            // git-lfs keeps each version that it is shown. Only a patch needs that.
            options.extend(["-c".into(), format!("lfs.storage={}/lfs", folder.display())]);
        }
        let read = || {
            // A git that died of a signal has left its lock.
            let _ = fs::remove_file(folder.join("index.lock"));
            let git = checkout.run_on_files(&["-c", "core.sparseCheckout=false", "-c", "core.looseCompression=0"])?;
            let git =
                git.env("GIT_INDEX_FILE", folder.join("index")).env("GIT_OBJECT_DIRECTORY", folder.join("objects"));
            git.args(&options).args(READ_FILES).input(paths.clone()).bytes()
        };
        let has_vanished = |error: &anyhow::Error| Cause::of(error) == Some(Cause::FileVanished);
        (1..MAX_READS)
            .map(|_| read())
            .find(|outcome| !outcome.as_ref().is_err_and(has_vanished))
            .unwrap_or_else(read)?;

        let index = self.run(&["ls-files", "-z", "-v", "--stage"])?.bytes()?;
        let stored: HashMap<_, _> = list_index(&index).map(|listed| (listed.path, listed.entry())).collect();
        for (path, change) in files {
            change.after = After::Stored(stored.get(path).cloned().flatten());
        }
        Ok(())
    }

    fn fill_index(&self, lines: impl Iterator<Item = Vec<u8>>) -> anyhow::Result<()> {
        // There is none at first.
        let _ = fs::remove_file(self.folder()?.join("index"));
        self.run(&["update-index", "-z", "--index-info"])?.input(lines.flatten().collect::<Vec<_>>()).bytes().map(drop)
    }

    fn store(&self, content: &[u8]) -> anyhow::Result<String> {
        self.run(&["hash-object", "-w", "--stdin"])?.input(content).text()
    }

    pub fn folder(&self) -> anyhow::Result<PathBuf> {
        if let Some(folder) = &*self.folder.borrow() {
            return Ok(folder.clone());
        }
        let is_sha_256 = self.checkout.run(&["rev-parse", "--show-object-format"]).text()? == "sha256";
        let folder = self.checkout.git.temporary_path()?.to_owned();
        let create = || {
            DirBuilder::new().mode(0o700).create(&folder)?;
            self.folder.replace(Some(folder.clone()));
            ["refs", "objects/info"].iter().try_for_each(|name| fs::create_dir_all(folder.join(name)))?;
            fs::write(folder.join("HEAD"), "ref: refs/heads/none\n")?;
            fs::write(folder.join("config"), [SETTINGS, if is_sha_256 { SHA_256 } else { "" }].concat())?;
            // A shallow clone lacks the parents of these commits.
            let shallow = self.checkout.git.read(&self.checkout.common_dir.join("shallow"), MAX_LIST_BYTES)?;
            if !shallow.is_empty() {
                fs::write(folder.join("shallow"), shallow)?;
            }
            self.write_alternates(&folder)
        };
        create().with_context(|| format!("cannot make the temporary folder {}; check TMPDIR", folder.display()))?;
        Ok(folder)
    }

    fn write_alternates(&self, folder: &Path) -> anyhow::Result<()> {
        let quote = |path: &PathBuf| {
            let escaped: String = path.as_os_str().as_bytes().iter().map(|byte| format!("\\{byte:03o}")).collect();
            format!("\"{escaped}\"\n")
        };
        Ok(fs::write(
            folder.join("objects/info/alternates"),
            self.borrowed.borrow().iter().map(quote).collect::<String>(),
        )?)
    }
}

/// A patch of a file that has missed its filter would apply wrongly. Each of `paths` ends with a NUL.
fn check_need_no_untrusted_filter(checkout: &Checkout, paths: &[u8]) -> anyhow::Result<()> {
    let untrusted = checkout.untrusted_filters()?;
    if untrusted.is_empty() {
        return Ok(());
    }
    let listing = checkout.run(&["check-attr", "-z", "--stdin", "filter"]).input(paths).bytes()?;
    let fields: Vec<_> = fields(&listing).collect();
    let is_untrusted = |filter: &[u8]| untrusted.iter().any(|name| name.as_bytes() == filter);
    let files = fields.as_chunks().0.iter().filter(|[_, _, filter]| is_untrusted(filter));
    let files: Vec<_> = files.map(|[path, _, _]| path_of(path)).collect();
    ensure!(
        files.is_empty(),
        "a patch of {} needs a filter, and an agent in a sandbox could have set that; have the agent commit its work",
        some_of(&files)
    );
    Ok(())
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        let _ = self.folder.take().map(fs::remove_dir_all);
    }
}
