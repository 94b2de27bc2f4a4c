//! A script runs the same with any line ends, and with a byte order mark.

use crate::runner::{RUNTIME_ERROR, prompt, script};

const MARK: &str = "\u{feff}";
const LINE_ENDS: [&str; 3] = ["\n", "\r\n", "\r"];

#[test]
fn a_comment_a_string_and_a_line_number_read_as_in_the_clean_script() {
    for line_end in LINE_ENDS {
        let plain = "// Greet.\nprint \"caf\u{e9}\nopen\";\n\nnil();\n".replace('\n', line_end);
        let marked = format!("{MARK}{plain}");
        let little = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for form in [plain.into_bytes(), marked.into_bytes(), little, big] {
            let run = script(&form, &[]);
            assert_eq!(
                (run.code, run.printed()),
                (RUNTIME_ERROR, "caf\u{e9}\nopen\n"),
                "{form:?}"
            );
            assert!(run.stderr.ends_with("[line 5] in script\n"), "{form:?}");
        }
    }
}

#[test]
fn a_mark_leaves_the_bytes_of_strings_alone() {
    assert_eq!(
        script(b"\xef\xbb\xbfprint \"\xff\";", &[]).stdout,
        b"\xff\n"
    );
}

#[test]
fn the_prompt_reads_each_line_as_a_clean_one() {
    for line_end in LINE_ENDS {
        let lines = format!("{MARK}print 1; // One.\n\nprint\nprint 2;\n").replace('\n', line_end);
        let run = prompt(&lines, &[]);
        assert_eq!(run.printed(), "> 1\n> > > 2\n> \n", "{line_end:?}");
        assert_eq!(run.stderr, "[line 1] Error at end: Expect expression.\n");
    }
}
