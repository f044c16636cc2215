//! A diff as text that fits in an answer, and with `colour`, is safe to draw.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Context;
use pictl_protocol::home::Home;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{Diff, DiffBase, GetDiff};
use pictl_protocol::task_file::{StoredTask, TaskFile};
use pictl_protocol::text::sanitize_lines;
use pictl_protocol::time::Timestamp;
use regex::Regex;

use super::{Beginning, Purpose, Request, Work};
use crate::run::Run;
use crate::tasks::{LeftOut, Refs};
use crate::{Checkout, Git};

/// An answer has to fit in a line that another machine's daemon will read.
const MAX_BYTES: usize = 6 * 1024 * 1024;
const MAX_REVIEWED_BYTES: usize = 128 * 1024 * 1024;
const MAX_LEFT_OUT: usize = 1000;
/// A patch's remarks begin with a backslash.
const CUT_MARK: &str = "\\ The diff is cut here. Of the later files, only those that fit follow.\n";

static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new("\x1b\\[[0-9;]*m").expect("the pattern is valid"));

/// The work of an agent of this machine. With `Purpose::Apply` the text goes to standard output, whole.
pub fn show(git: &Git, home: &Home, row: &Instance, request: &GetDiff, purpose: Purpose) -> anyhow::Result<Diff> {
    let beginning = Beginning::stored(home, &row.id)?.or(row.started_at.map(Beginning::at));
    let mut beginning = beginning.context("the daemon does not say when it began; run `pictl setup` to update it")?;
    let cwd = row.cwd.as_deref().context("its folder is not known")?;
    let checkout =
        Checkout::containing(git, Path::new(cwd)).with_context(|| format!("git finds nothing to compare in {cwd}"))?;
    let launch_base = row.launch.as_ref().and_then(|launch| launch.base.as_deref());
    let work = Work::of(&checkout, &mut beginning, &wanted(request, purpose, launch_base));
    let diff = work.and_then(|work| work.diff_for(&row.id, row.shares_checkout, request, purpose));
    diff.with_context(|| format!("git cannot compare {}", checkout.top.display()))
}

/// As [`show`], for a task of this machine, with or without a worktree.
pub fn show_task(
    git: &Git,
    file: &TaskFile,
    task: &StoredTask,
    request: &GetDiff,
    purpose: Purpose,
) -> anyhow::Result<Diff> {
    let (main, id) = (Checkout::of_tasks(git, file), task.id.as_str().into());
    let compare = || {
        if task.has_folder {
            let worktree = main.worktree_of(task)?;
            let wanted = wanted(request, purpose, Some(&task.base));
            let work = Work::of(&worktree, &mut Beginning::at(Timestamp::now()), &wanted)?;
            return work.diff_for(&id, false, request, purpose);
        }
        let refs = Refs::of(&main, file)?;
        let (tip, base) = (refs.tip(&task.name)?, refs.base(&main, &task.base, &task.name)?);
        let left_out = if request.all { LeftOut::default() } else { LeftOut::of(&main, task, tip, &base)? };
        let start = main.run(&["merge-base", tip]).args(base.tips().chain(left_out.commits())).text()?;
        Work::between(&main, &start, tip)?.diff_for(&id, false, request, purpose)
    };
    compare().with_context(|| format!("git cannot compare {}", task.name))
}

fn wanted<'a>(request: &GetDiff, purpose: Purpose, launch_base: Option<&'a str>) -> Request<'a> {
    Request {
        purpose: if request.stat { Purpose::Read } else { purpose },
        all: request.all,
        launch_base,
        max_files: request.max_files,
    }
}

impl Work<'_> {
    fn diff_for(&self, id: &InstanceId, is_shared: bool, request: &GetDiff, purpose: Purpose) -> anyhow::Result<Diff> {
        let mut files = None;
        let (text, truncated) = match purpose {
            Purpose::Apply => self.print(request).map(|()| Default::default())?,
            _ if request.by_file => {
                let limit = if purpose == Purpose::Review { MAX_REVIEWED_BYTES } else { MAX_BYTES };
                (String::new(), self.list_files(request, limit, files.insert(Vec::new()))?)
            }
            _ => self.text(request)?,
        };
        let left_out = self.left_out.iter().take(MAX_LEFT_OUT).map(|path| path.to_string_lossy().into()).collect();
        let compared = DiffBase { folder: self.checkout.top.to_string_lossy().into(), base: self.base.clone() };
        let (notes, paths, truncated) = (self.notes(is_shared), request.paths.clone(), truncated || self.is_partial);
        Ok(Diff { id: id.clone(), host: None, compared, text, truncated, left_out, notes, paths, files })
    }

    /// Returns the diff, and whether it was cut.
    fn text(&self, request: &GetDiff) -> anyhow::Result<(String, bool)> {
        if self.trees.is_none() {
            return Ok(Default::default());
        }
        let stat = request.width.map_or("--stat".into(), |width| format!("--stat={width}"));
        let format = if request.stat { &stat } else { "--patch" };
        let plain = self.written("patch", &[], &[format, "--no-color"], request)?;
        let in_colour = || {
            let colours =
                self.checkout.settings("color.")?.flat_map(|(key, value)| ["-c".into(), format!("{key}={value}")]);
            self.written("coloured", &colours.collect::<Vec<_>>(), &[format, "--color"], request).map(lines_of)
        };
        let mut coloured = request.colour.then(in_colour).transpose()?;

        let mut page = Page { room: request.max_bytes.unwrap_or(MAX_BYTES).min(MAX_BYTES), ..Page::default() };
        for line in lines_of(plain) {
            let (line, coloured) = (line?, coloured.as_mut().and_then(Iterator::next).transpose()?);
            if line.starts_with("diff --git ") {
                page.begin_file();
            }
            if !page.skips_file {
                page.add(&coloured.map(|coloured| safe_line(&coloured, &line)).unwrap_or(line));
            }
        }
        Ok(page.finish())
    }

    /// Has git write the diff to a file, because it may be of any size, and only parts of it are wanted.
    pub(super) fn written(
        &self,
        name: &str,
        settings: &[String],
        options: &[&str],
        request: &GetDiff,
    ) -> anyhow::Result<File> {
        let output = format!("--output={name}");
        self.diff(settings, &[options, &[&output]].concat(), request)?.map(Run::bytes).transpose()?;
        Ok(File::open(self.scratch.folder()?.join(name))?)
    }
}

/// The lines of a diff up to the first that does not fit, and then each later file that fits whole.
#[derive(Default)]
struct Page {
    text: String,
    /// In bytes of JSON.
    room: usize,
    cut_at: Option<usize>,
    /// The length and the room before the present file.
    before_file: (usize, usize),
    skips_file: bool,
}

impl Page {
    fn begin_file(&mut self) {
        (self.before_file, self.skips_file) = ((self.text.len(), self.room), false);
    }

    fn add(&mut self, line: &str) {
        if take(&mut self.room, json_length(line)) {
            return self.text.push_str(line);
        }
        self.skips_file = true;
        if self.cut_at.is_some() {
            self.text.truncate(self.before_file.0);
            self.room = self.before_file.1;
        } else {
            self.cut_at = Some(self.text.len());
            self.room = self.room.saturating_sub(json_length(CUT_MARK));
        }
    }

    fn finish(mut self) -> (String, bool) {
        if let Some(at) = self.cut_at.filter(|at| *at < self.text.len()) {
            self.text.insert_str(at, CUT_MARK);
        }
        (self.text, self.cut_at.is_some())
    }
}

/// Each has its line break.
fn lines_of(file: File) -> impl Iterator<Item = io::Result<String>> {
    BufReader::new(file).split(b'\n').map(|line| Ok(String::from_utf8_lossy(&line?).into_owned() + "\n"))
}

/// Keeps git's colours and no others. An escape in a file must not hide that file's text, nor the lines after it.
fn safe_line(coloured: &str, plain: &str) -> String {
    if plain.contains('\x1b') { sanitize_lines(plain) } else { sanitize_between_colours(coloured) }
}

/// Unlike a terminal's parser, this hides nothing.
pub fn sanitize_between_colours(coloured: &str) -> String {
    let colours = COLOUR.find_iter(coloured).map(|colour| colour.as_str()).chain([""]);
    COLOUR.split(coloured).zip(colours).map(|(between, colour)| sanitize_lines(between) + colour).collect()
}

pub(super) fn take(room: &mut usize, bytes: usize) -> bool {
    room.checked_sub(bytes).map(|left| *room = left).is_some()
}

pub(super) fn json_length(text: &str) -> usize {
    let length = |byte| match byte {
        b'"' | b'\\' | b'\n' | b'\t' | b'\r' => 2,
        ..b' ' => 6,
        _ => 1,
    };
    text.bytes().map(length).sum()
}
