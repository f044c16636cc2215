//! A process's arguments, as macOS gives them for `KERN_PROCARGS2`.

/// The block has their number, the program's path, zeros for padding, the arguments, and then the environment.
pub fn parse(block: &[u8]) -> Vec<String> {
    let Some((count, strings)) = block.split_first_chunk() else { return Vec::new() };
    let count = i32::from_ne_bytes(*count).try_into().unwrap_or(0);
    let after_path = strings.split(|&byte| byte == 0).skip(1);
    let arguments = after_path.skip_while(|padding| padding.is_empty()).take(count);
    arguments.map(|argument| String::from_utf8_lossy(argument).into_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_path_the_padding_and_the_environment_are_left_out() {
        let block = |count: i32, strings: &[u8]| [&count.to_ne_bytes(), strings].concat();
        assert_eq!(parse(&block(3, b"/opt/bin/node\0\0\0pi\0\0-c\0HOME=/Users/u\0")), ["pi", "", "-c"]);
        assert_eq!(parse(&block(-1, b"/bin/sh\0sh\0")), [""; 0]);
        assert_eq!(parse(b"\x01\0"), [""; 0]);
    }
}
