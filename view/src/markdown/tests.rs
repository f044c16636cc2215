use super::*;

fn shown(text: &str, width: usize) -> String {
    lines(text, width).iter().map(Cell::text).collect::<Vec<_>>().join("\n")
}

#[test]
fn marks_give_way_to_what_they_mean() {
    for (text, expected) in [
        ("## What changed\n\nIt is **now** *much* _faster_.", "What changed\n\nIt is now much faster."),
        ("***Both*** and **`code`**: 这是**重点**内容", "Both and code: 这是重点内容"),
        ("- **src/**: moved\n  * ``a`b``\n\n3. three\n3. again", "• src/: moved\n  • a`b\n\n3. three\n3. again"),
        (
            "Run:\n```sh\nnpm test\n\n\n\techo **x**\n```\nThen stop.",
            "Run:\nsh\n  npm test\n\n\n      echo **x**\nThen stop.",
        ),
        ("1. Run:\n   ```\n   make\n   ```\n2. Stop", "1. Run:\n     make\n2. Stop"),
        ("````\n```\n````\r\nend", "  ```\nend"),
        ("> One\n>\n> > two", "│ One\n│\n│ │ two"),
        ("See [the **docs**](https://a.example/b \"Title\").", "See the docs (https://a.example/b \"Title\")."),
        ("a\n\n---\n\nb", "a\n\n────────\n\nb"),
        ("Cut:\n```rust\nfn main() {\n    # `x`", "Cut:\nrust\n  fn main() {\n      # `x`"),
        ("a\x1b[2J **b**", "a\u{fffd}[2J b"),
    ] {
        assert_eq!(shown(text, 80), expected, "{text}");
    }
}

#[test]
fn what_only_looks_like_a_mark_stays() {
    for text in [
        "Edit __init__.py, then __main__ and snake_case_name.",
        "2 * 3, 2*3*4, a lone * and x**2 + y**2",
        "Match src/*/lib/*.rs, **/*.ts, **/*.js and *.{a,b}*",
        "<div class=\"a\">\n<!-- note -->\n</div>\n\nVec<String> and <br>",
        r"C:\_temp\*, \\server and &amp; or &#35;",
        "handlers[0](event) and [a] and [b][1]\n\n[1]: https://a.example\n[unused]: https://b.example",
        "one\ntwo  \nthree\\\nfour\n\n\n    indented",
        ">= 3\n\n>>> print(1)\n\n+ added\n\n#12 and ~5 to ~~6~~\n\n#\n\n*",
        "an `unclosed span, and ![a picture](a.png)",
    ] {
        assert_eq!(shown(text, 80), text);
    }
}

#[test]
fn headings_emphasis_code_and_addresses_have_their_styles() {
    let expected = [
        Cell::new("Title", ACCENT.bold()),
        Cell::new("a ", PLAIN).and("b", BOLD).and(" ", PLAIN).and("c", ACCENT).and(" d", PLAIN).and(" (e)", MUTED),
        Cell::new("  ", MUTED).and("f", ACCENT),
    ];
    assert!(lines("# Title\na **b** `c` [d](e)\n```\nf\n```", 80) == expected);
}

#[test]
fn a_table_is_lined_up_if_it_fits_and_keeps_every_cell() {
    let table = "Sizes:\n| File | 行数 |\n|:--|--:|\n| `upload.js` | 7 | extra |\n| | a \\| b |\n\nDone.";
    let wide = "Sizes:\nFile      │ 行数\n──────────┼────────┼──────\nupload.js │ 7      │ extra\n          │ a \\| b\n\nDone.";
    assert_eq!(shown(table, 26), wide);
    assert_eq!(shown(table, 12), "Sizes:\nFile │ 行数\n────────────\nupload.js │ 7 │ extra\n │ a \\| b\n\nDone.");
}

#[test]
fn no_mixture_of_marks_loses_a_letter() {
    let parts = "é|a|1.|*|**|_|`|```|~~~|#|# |> |- |[|](|)|<|\\|\n|\n|\n\n|\r\n|\r| |\t|    |---|=|: ".split('|');
    let parts: Vec<_> = parts.chain(["|", "\na|é\n-|-\n"]).collect();
    let letters = |text: &str| text.matches(char::is_alphanumeric).collect::<String>();
    let mut seed = 1_u64;
    for _ in 0..10_000 {
        let part = |_| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            parts[(seed >> 33) as usize % parts.len()]
        };
        let text: String = (0..12).map(part).collect();
        assert_eq!(letters(&shown(&text, 40)), letters(&text), "{text:?}");
    }
}
