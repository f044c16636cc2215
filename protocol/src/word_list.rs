//! Long lists of names, which are written as one text with spaces between them.

/// Whether `word` is one of the names in `list`.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}
