//! Files of leaves that could be misread. Each gives the root of its clean form, or a refusal that names the cause.

use hashgrove_tests::trial::{Trial, trial};
use hashgrove_tests::trials;

use crate::sandbox::{Outcome, Sandbox};

const WORD: &str = "0000000000000000000000000000000000000000000000000100000000000000";
const FIELD: &str = "poseidon2-plonky3";
const LINES: &str = "rfc6962 --format lines";

pub fn tests() -> Vec<Trial> {
    let npy =
        [b"\x93NUMPY\x01\0\x76\0", format!("{:117}\n", "{'descr': '<u8'}").as_bytes(), &[1; 64]].concat();
    let refusals: [(&str, &str, Vec<u8>, &str); 20] = [
        ("commas_between_tabs", FIELD, "1,200\t2,500\n".into(), "one kind of separator"),
        ("spaces_between_semicolons", FIELD, "1 200;2 500\n".into(), "do not group"),
        ("spaces_between_commas", FIELD, "1 200,2 500\n".into(), "do not group"),
        ("unbreakable_spaces", FIELD, "1\u{a0}200 2\u{202f}500\n".into(), "do not group"),
        ("spaces_in_quotes", FIELD, "\"1 200\",\"2 500\"\n".into(), "do not group"),
        ("commas_between_commas", FIELD, "1,200, 2,500\n".into(), "\"1,200\" may be one number or two"),
        (
            "thousands_in_one_column",
            FIELD,
            "7,500\n1,000\n".into(),
            "line 2: \"1,000\" may be one number or two",
        ),
        ("thousands_between_spaces", FIELD, "1 000 2 000\n".into(), "may be one number or two"),
        ("a_word_of_four", "poseidon2-miden", format!("0x{WORD}\n").into(), "--format hex"),
        ("a_bare_word_of_four", "poseidon2-miden", format!("{WORD}\n").into(), "--format hex"),
        ("an_empty_row", FIELD, "1,2\n,\n3,4\n".into(), "line 2: its cells are empty"),
        ("an_empty_row_of_tabs", FIELD, "1\t2\r\n\t\r\n3\t4\r\n".into(), "line 2: its cells are empty"),
        ("an_empty_row_of_hex", "rfc6962", "00,\n,\n01,\n".into(), "line 2: its cells are empty"),
        ("an_empty_cell_of_hex", "rfc6962", "00\n\"\"\n01\n".into(), "an empty leaf is 0x"),
        ("numpy", "ssz --format binary --leaf-bytes 32", npy, "--format npy"),
        (
            "too_short_a_list",
            "ssz --height 32 --mix-length 3",
            format!("{WORD}\n").repeat(5).into(),
            "cannot have 5 chunks",
        ),
        ("cr_alone", LINES, "a\rb\rc\r".into(), "CR alone"),
        ("cr_twice", LINES, "a\r\r\nb\r\r\n".into(), "CR CR LF"),
        ("utf_16_unmarked", LINES, utf_16("alice\nbob\n", u16::to_le_bytes), "UTF-16 without"),
        ("utf_16_broken", LINES, b"\xff\xfea\0\0\xd8\n\0".into(), "not valid UTF-16"),
    ];
    let refusals = refusals.map(|(name, tree, contents, cause)| {
        trial(format!("ambiguous_leaves_are_refused::{name}"), move || {
            assert_eq!(Sandbox::new().pipe(&format!("tree root {tree} -"), contents).exits(2, cause).out, "");
            Ok(())
        })
    });
    let others = trials![lines_with_a_byte_order_mark_read_as_utf_8, what_only_looks_grouped_is_read];
    refusals.into_iter().chain(others).collect()
}

fn utf_16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn root(tree: &str, contents: impl Into<Vec<u8>>) -> String {
    Sandbox::new().pipe(&format!("tree root {tree} -"), contents).succeeds().out
}

fn lines_with_a_byte_order_mark_read_as_utf_8() -> Outcome {
    let (expected, marked) = (root(LINES, "zoë\n\n日本\n"), "\u{feff}zoë\r\n\r\n日本\r\n");
    for contents in [marked.into(), utf_16(marked, u16::to_le_bytes), utf_16(marked, u16::to_be_bytes)] {
        assert_eq!(root(LINES, contents), expected);
    }
    assert_eq!(root(LINES, "a\rb\nc\n"), root("rfc6962", "610d62\n63\n"));
    Ok(())
}

fn what_only_looks_grouped_is_read() -> Outcome {
    let expected = root(FIELD, "1;200\n100;7\n");
    for text in [
        "1,200\n100,7\n",
        "1, 200\n100, 007\n",
        "001,200\n100,007\n",
        "  1 200\n100   7\n",
        "1\t200\n100\t007\n\t\n",
    ] {
        assert_eq!(root(FIELD, text), expected, "{text:?}");
    }
    Ok(())
}
