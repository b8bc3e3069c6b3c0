//! Runs each recipe of docs/recipes.md in a shell, and compares what it prints with the page.

use std::path::Path;
use std::process::Command;

use crate::support::{Scratch, read_text, skip};

/// The commands and the output in the `console` blocks of a section.
fn transcript(section: &str) -> (String, String) {
    let (mut script, mut output, mut continues) = (String::new(), String::new(), false);
    let blocks =
        section.split("```console\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    for line in blocks.flat_map(str::lines) {
        match line.strip_prefix("$ ").or(continues.then_some(line)) {
            Some(command) => script.extend([command, "\n"]),
            None => output.extend([line, "\n"]),
        }
        continues = line.ends_with(['\\', '|']);
    }
    (script, output)
}

/// `auto` may choose differently on another CPU, and the summary names its choice.
fn without_algorithms(output: &str) -> Vec<&str> {
    let is_summary = |line: &str| line.contains(" valid, ");
    output
        .lines()
        .map(|line| line.split(" (").next().filter(|_| is_summary(line)).unwrap_or(line))
        .collect()
}

#[test]
fn every_recipe_prints_what_the_page_shows() {
    let page = read_text("docs/recipes.md");
    let bin = Path::new(env!("CARGO_BIN_EXE_ecbv")).parent().unwrap();
    let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
    for section in page.split("\n## ").skip(1) {
        let (title, (script, expected)) = (section.lines().next().unwrap(), transcript(section));
        assert!(!expected.is_empty(), "{title}");
        let is_missing = |tool: &&str| {
            script.contains(tool) && Command::new(tool).arg("--help").output().is_err()
        };
        if let Some(tool) = ["jq", "openssl", "parallel", "ssh-keygen"].into_iter().find(is_missing)
        {
            assert!(std::env::var_os("CI").is_none(), "{title}: there is no `{tool}`");
            skip(&format!("{title}: there is no `{tool}`"));
            continue;
        }
        let scratch = Scratch::new();
        let mut shell = Command::new("bash");
        shell.args(["-euo", "pipefail", "-c", &script]).current_dir(scratch.path(""));
        let run = shell.env("PATH", &path).env("HOME", scratch.path("")).output().unwrap();
        let [stdout, stderr] = [&run.stdout, &run.stderr].map(|text| String::from_utf8_lossy(text));
        assert!(run.status.success(), "{title}\n{stdout}{stderr}");
        assert_eq!(without_algorithms(&stdout), without_algorithms(&expected), "{title}\n{stderr}");
    }
}
