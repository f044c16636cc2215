//! A diff file by file, in which a generated, binary or huge one is folded, and so hides no other.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use anyhow::Context;
use pictl_protocol::methods::instances::{DiffFile, FileVersion, Fold, GetDiff};

use super::text::{json_length, take};
use super::{Work, generated, names};
use crate::listings::TreeEntry;

const HUGE_LINES: u64 = 2000;
const HUGE_BYTES: u64 = 256 * 1024;
/// A file takes no more than this as JSON, without its names and its hunks.
const ENTRY_BYTES: usize = 350;

impl Work<'_> {
    /// Fills `files` with no more than `limit` bytes of JSON. Returns whether there were too many even to name.
    pub(super) fn list_files(
        &self,
        request: &GetDiff,
        limit: usize,
        files: &mut Vec<DiffFile>,
    ) -> anyhow::Result<bool> {
        if self.trees.is_none() {
            return Ok(false);
        }
        let patch = self.written("patch", &[], &["-z", "--raw", "--patch", "--no-color"], request)?;
        let mut reader = BufReader::with_capacity(64 * 1024, &patch);
        let (mut listed, start) = read_list(&mut reader)?;
        let places = measure(&mut reader, start, &mut listed)?;
        let are_generated = generated::among(self.checkout, &listed)?;
        for ((file, place), is_generated) in listed.iter_mut().zip(&places).zip(are_generated) {
            let is_huge = file.added + file.removed > HUGE_LINES || !request.whole_files && size(place) > HUGE_BYTES;
            file.fold = file.fold.or(is_generated.then_some(Fold::Generated)).or(is_huge.then_some(Fold::Huge));
        }

        // What has to be left out is folded already, or else the largest.
        let mut order: Vec<_> = listed.into_iter().zip(places).collect();
        order.sort_by_key(|(file, place)| (file.fold.is_some(), size(place)));
        let (count, mut room) = (order.len(), limit);
        order.retain(|(file, _)| {
            take(&mut room, ENTRY_BYTES + 2 * (file.path.len() + file.old_path.as_ref().map_or(0, String::len)))
        });
        room = room.min(request.max_bytes.unwrap_or(limit));
        for (file, place) in &mut order {
            if file.fold.is_none_or(|fold| request.unfold && fold != Fold::Binary) {
                let hunks = (size(place) <= room as u64).then(|| read_text(&patch, place)).transpose()?;
                file.hunks = hunks.filter(|hunks| take(&mut room, json_length(hunks)));
                file.fold = file.fold.or(file.hunks.is_none().then_some(Fold::NoRoom));
            }
        }
        files.extend(order.into_iter().map(|(file, _)| file));
        names::sort(files, |file| &file.path);
        Ok(files.len() < count)
    }
}

/// Each is `:MODE MODE ID ID STATUS` and a path, or two for a rename. Also returns how many bytes the list has.
fn read_list(reader: &mut impl BufRead) -> anyhow::Result<(Vec<DiffFile>, u64)> {
    let (mut files, mut length) = (Vec::new(), 0);
    let mut field = || {
        let mut bytes = Vec::new();
        length += reader.read_until(0, &mut bytes)? as u64;
        bytes.pop();
        io::Result::Ok(names::written(&bytes))
    };
    while let Some(header) = field()?.strip_prefix(':') {
        let words: Vec<_> = header.split(' ').collect();
        let [old_mode, new_mode, old_id, new_id, status] = *words.first_chunk().context("git's list is cut short")?;
        let version = |mode, id| TreeEntry::new(mode, id).map(|TreeEntry { mode, id }| FileVersion { mode, id });
        let old_path = status.starts_with('R').then(&mut field).transpose()?;
        let (before, after) = (version(old_mode, old_id), version(new_mode, new_id));
        files.push(DiffFile { path: field()?, old_path, before, after, ..DiffFile::default() });
    }
    Ok((files, length))
}

/// Counts each file's lines, and returns where its hunks are. The patches come in the order of the list.
fn measure(reader: &mut impl BufRead, mut offset: u64, files: &mut [DiffFile]) -> io::Result<Vec<Vec<Range<u64>>>> {
    let mut line = Vec::new();
    offset += reader.read_until(b'\n', &mut line)? as u64;
    let mut measure_one = |file: &mut DiffFile| {
        let mut start = None;
        loop {
            line.clear();
            let at = offset;
            offset += reader.read_until(b'\n', &mut line)? as u64;
            match line.first() {
                None => return io::Result::Ok(start.unwrap_or(at)..at),
                _ if line.starts_with(b"diff --git ") => return Ok(start.unwrap_or(at)..at),
                Some(b'@') => start = start.or(Some(at)),
                Some(b'+') if start.is_some() => file.added += 1,
                Some(b'-') if start.is_some() => file.removed += 1,
                _ if line.starts_with(b"Binary files ") => file.fold = Some(Fold::Binary),
                _ => {}
            }
        }
    };
    files.iter_mut().map(|file| (0..patches_of(file)).map(|_| measure_one(file)).collect()).collect()
}

/// git deletes and adds a file that has become a link or a submodule, or the other way round.
fn patches_of(file: &DiffFile) -> usize {
    let sides = file.before.as_ref().zip(file.after.as_ref());
    if sides.is_some_and(|(before, after)| before.mode.get(..2) != after.mode.get(..2)) { 2 } else { 1 }
}

fn size(place: &[Range<u64>]) -> u64 {
    place.iter().map(|part| part.end - part.start).sum()
}

/// With one sign for every byte that is not UTF-8, a change from one such byte to another could not be seen.
fn read_text(patch: &File, place: &[Range<u64>]) -> io::Result<String> {
    let mut bytes = Vec::new();
    for part in place {
        let start = bytes.len();
        bytes.resize(start + (part.end - part.start) as usize, 0);
        patch.read_exact_at(&mut bytes[start..], part.start)?;
    }
    Ok(String::from_utf8(bytes).unwrap_or_else(|error| {
        let spell = |bytes: &[u8]| bytes.iter().map(|byte| format!("<{byte:02X}>")).collect::<String>();
        error.as_bytes().utf8_chunks().map(|chunk| chunk.valid().to_owned() + &spell(chunk.invalid())).collect()
    }))
}
