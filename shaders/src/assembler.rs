//! Joins `.wgsl` files into one program. A line that starts with `#` is one of:
//!
//! - `#include "path"`: that file, unless it is in already.
//! - `#include NAME`: the same, for the file that the kernel gives that name.
//! - `#define NAME NUMBER`: a `const` that the other directives can use too.
//! - `#if NUMBER`, `#else`, `#endif`: the first part unless the number is 0.
//! - `#for i in NUMBER..NUMBER`, `#endfor`: a block for each value, in which `i` is a `const`. naga guards every
//!   loop against running for ever, which keeps drivers from unrolling it.
//!
//! A number is a literal, a defined name, or a sum of those.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

pub struct Assembler<'a> {
    files: &'a [(&'a str, &'a str)],
    included: HashSet<&'a str>,
    numbers: HashMap<&'a str, u32>,
    named_files: HashMap<&'a str, String>,
    /// The program so far.
    pub text: String,
}

impl<'a> Assembler<'a> {
    pub fn new(files: &'a [(&'a str, &'a str)]) -> Self {
        Self {
            files,
            included: HashSet::new(),
            numbers: HashMap::new(),
            named_files: HashMap::new(),
            text: String::new(),
        }
    }

    pub fn define(&mut self, name: &'a str, value: u32) {
        self.numbers.insert(name, value);
        _ = writeln!(self.text, "const {name} = {value}u;");
    }

    pub fn name_file(&mut self, name: &'a str, path: String) {
        self.named_files.insert(name, path);
    }

    pub fn include(&mut self, path: &str) -> Result<(), String> {
        let &(path, text) =
            self.files.iter().find(|file| file.0 == path).ok_or(format!("there is no {path}"))?;
        if !self.included.insert(path) {
            return Ok(());
        }
        self.expand(&text.lines().collect::<Vec<_>>()).map_err(|cause| format!("{path}: {cause}"))
    }

    fn expand(&mut self, mut lines: &[&'a str]) -> Result<(), String> {
        while let Some(line) = lines.split_off_first() {
            let malformed = || format!("cannot read `{}`", line.trim());
            match directive(line) {
                None => _ = writeln!(self.text, "{line}"),
                Some(("include", name)) if let Some(path) = self.named_files.get(name) => {
                    self.include(&path.clone())?
                }
                Some(("include", path)) => self.include(path.trim_matches('"'))?,
                Some(("define", definition)) => {
                    let (name, value) = definition.split_once(' ').ok_or_else(malformed)?;
                    self.define(name, self.number(value)?);
                }
                Some(("if", condition)) => {
                    let mut body = take_until(&mut lines, "endif").ok_or_else(malformed)?;
                    let (then, otherwise) =
                        take_until(&mut body, "else").map_or((body, &[][..]), |then| (then, body));
                    self.expand(if self.number(condition)? != 0 { then } else { otherwise })?;
                }
                Some(("for", header)) => {
                    let (name, range) = header.split_once(" in ").ok_or_else(malformed)?;
                    let (first, end) = range.split_once("..").ok_or_else(malformed)?;
                    let body = take_until(&mut lines, "endfor").ok_or_else(malformed)?;
                    for value in self.number(first)?..self.number(end)? {
                        _ = writeln!(self.text, "{{ const {name} = {value}u;");
                        self.expand(body)?;
                        self.text.push_str("}\n");
                    }
                }
                Some(_) => return Err(malformed()),
            }
        }
        Ok(())
    }

    fn number(&self, sum: &str) -> Result<u32, String> {
        let term = |term: &str| {
            self.numbers.get(term).copied().or(term.parse().ok()).ok_or(format!("{term} is not defined"))
        };
        sum.split('+').map(str::trim).map(term).sum()
    }
}

/// The word after `#`, and the rest of the line.
fn directive(line: &str) -> Option<(&str, &str)> {
    let directive = line.trim().strip_prefix('#')?;
    Some(directive.split_once(' ').unwrap_or((directive, "")))
}

/// Takes the lines before the first `#end` that no inner block owns, and drops that line too.
fn take_until<'l, 'a>(lines: &mut &'l [&'a str], end: &str) -> Option<&'l [&'a str]> {
    let mut depth = 0;
    let at = lines.iter().position(|line| {
        match directive(line) {
            Some((word, _)) if word == end && depth == 0 => return true,
            Some(("if" | "for", _)) => depth += 1,
            Some(("endif" | "endfor", _)) => depth -= 1,
            _ => {}
        }
        false
    })?;
    let taken = &lines[..at];
    *lines = &lines[at + 1..];
    Some(taken)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assemble(main: &str) -> Result<String, String> {
        let files = [("main", main), ("other", "#define N 1 + 1\n#include \"main\"")];
        let mut assembler = Assembler::new(&files);
        assembler.include("main").map(|()| assembler.text.replace('\n', " "))
    }

    #[test]
    fn a_file_is_included_once() {
        assert_eq!(assemble("#include \"other\"\n#include \"other\"\nx").unwrap(), "const N = 2u; x ");
    }

    #[test]
    fn blocks_nest() {
        let main = "#for i in 1..3\n #if 1\n #if 0\na\n #else\nb\n #endif\n #else\nc\n #endif\n#endfor\nd";
        assert_eq!(assemble(main).unwrap(), "{ const i = 1u; b } { const i = 2u; b } d ");
    }

    #[test]
    fn mistakes_are_named() {
        assert_eq!(assemble("#if M\n#endif").unwrap_err(), "main: M is not defined");
        assert_eq!(assemble("#for i in 0..2\n#endif").unwrap_err(), "main: cannot read `#for i in 0..2`");
        assert_eq!(assemble("#else").unwrap_err(), "main: cannot read `#else`");
        assert_eq!(assemble("#include \"gone\"").unwrap_err(), "main: there is no gone");
    }
}
