//! A branch's name, made of the first telling words of a prompt.

use pictl_protocol::task::numbered;

use crate::filter::fold;

const MAX_WORDS: usize = 4;
const MAX_CHARACTERS: usize = 32;
const FILLERS: &str = "a an the to of in on at for and or is are be it its this that these with from by as so we i \
    you my our me please can could would should want need like lets do does when all some";

/// `None` for an empty prompt. It is none of the branches that are `taken`.
pub fn suggest(prompt: &str, taken: &[String]) -> Option<String> {
    let first_line = prompt.lines().find(|line| !line.trim().is_empty())?;
    let plain = fold(&format!("{first_line:.500}")).replace(['\'', '’'], "");
    // A branch is shown and pushed, and a long word with digits in it may be a key.
    let may_be_secret = |word: &&str| word.len() > 16 && word.contains(|c: char| c.is_ascii_digit());
    let words = plain.split_whitespace().filter(|word| !may_be_secret(word));
    let words = words.flat_map(|word| word.split(|c: char| !c.is_alphanumeric()));
    let mut name = String::new();
    for word in
        words.filter(|word| !word.is_empty() && !FILLERS.split(' ').any(|filler| filler == *word)).take(MAX_WORDS)
    {
        if name.is_empty() {
            name = format!("{word:.MAX_CHARACTERS$}");
        } else if name.chars().count() + word.chars().count() < MAX_CHARACTERS {
            name = format!("{name}-{word}");
        } else {
            break;
        }
    }
    numbered(if name.is_empty() { "task" } else { &name }).find(|name| !taken.contains(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_the_telling_words_and_is_a_new_one() {
        let taken = ["fix-upload".into(), "fix-upload-2".into()];
        for (prompt, name) in [
            ("Please add refunds to the ledger, and keep the tests green", "add-refunds-ledger-keep"),
            ("\n  Fix the upload\nIt fails on slow networks", "fix-upload-3"),
            ("Don't crash in `src/api.ts`", "dont-crash-src-api"),
            ("use sk-ant-4f9a8b7c6d5e4f3a2b1c for the sync", "use-sync"),
            ("internationalisation documentation everywhere", "internationalisation"),
            ("修复上传", "修复上传"),
            ("../.. @{-1} ~^:", "1"),
            ("?!", "task"),
        ] {
            assert_eq!(suggest(prompt, &taken).as_deref(), Some(name));
        }
        assert_eq!(suggest(" \n", &[]), None);
    }
}
