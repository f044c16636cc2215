//! One walk through all that is in a worktree, whatever git makes of it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use rustix::fs::{Access, access};
use rustix::process::geteuid;

use crate::Git;

/// The start of a file that is searched for what marks a conversation.
const HEAD_BYTES: u64 = 64 * 1024;
/// Pi's file begins with a `session` line and Codex's with a `session_meta`, and most of Claude Code's lines have a `sessionId`.
const CONVERSATION_MARKS: [&str; 3] = [r#"{"type":"session","#, r#""type":"session_meta""#, r#""sessionId":""#];
/// OpenCode keeps all its conversations in a few files whose names begin so.
const CONVERSATION_DATABASE: &str = "opencode.db";

/// What a worktree holds, by paths that are relative to it.
#[derive(Default)]
pub struct Contents {
    /// A checksum of every path, size and time, which changes if any file does.
    pub checksum: u64,
    /// The folders that have a `.git` of their own.
    pub repositories: Vec<PathBuf>,
    /// The files whose names are like those of saved conversations.
    transcripts: Vec<PathBuf>,
}

impl Contents {
    /// Fails if some of it could not be deleted, or would be deleted elsewhere too.
    pub fn of(git: &Git, top: &Path) -> anyhow::Result<Self> {
        let device = git.disk.find_entry(top)?.context("it has gone")?.dev();
        let mut contents = Self::default();
        git.walk(top, |entry| {
            let (path, relative) = (entry.path(), entry.path().strip_prefix(top)?);
            let Some(found) = git.disk.find_entry(path)?.filter(|_| entry.depth() > 0) else { return Ok(true) };
            let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one((
                relative,
                found.size(),
                found.mtime(),
                found.mtime_nsec(),
            ));
            contents.checksum = contents.checksum.wrapping_add(hash);
            let name = entry.file_name().to_string_lossy();
            if name == ".git" && entry.depth() > 1 {
                contents.repositories.extend(relative.parent().map(PathBuf::from));
            }
            if found.is_dir() {
                ensure!(found.dev() == device, "another disk is mounted at {}; unmount it", path.display());
                let may_empty = found.uid() == geteuid().as_raw()
                    || git.disk.call(path, || Ok(access(path, Access::WRITE_OK).is_ok()))?;
                ensure!(
                    may_empty || !git.has_entries(path)?,
                    "{} belongs to another user; delete it first",
                    path.display()
                );
            } else if found.is_file() && (name.ends_with(".jsonl") || name.starts_with(CONVERSATION_DATABASE)) {
                contents.transcripts.push(relative.into());
            }
            Ok(true)
        })?;
        Ok(contents)
    }

    /// The saved conversations among the `ignored` files of the worktree, or of the `repository` inside it.
    pub fn conversations_among(
        &self,
        git: &Git,
        top: &Path,
        ignored: &[PathBuf],
        repository: &Path,
    ) -> anyhow::Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        for path in &self.transcripts {
            let owner = self.repositories.iter().filter(|folder| path.starts_with(folder)).max();
            // Packages come with conversations for their tests.
            let is_installed = path.iter().any(|part| part == "node_modules");
            if is_installed
                || owner.map_or(Path::new(""), PathBuf::as_path) != repository
                || !ignored.iter().any(|above| path.starts_with(above))
            {
                continue;
            }
            let head = String::from_utf8_lossy(&git.read(&top.join(path), HEAD_BYTES)?).into_owned();
            if path.extension().is_none_or(|ending| ending != "jsonl")
                || CONVERSATION_MARKS.iter().any(|mark| head.contains(mark))
            {
                found.push(path.clone());
            }
        }
        Ok(found)
    }
}
