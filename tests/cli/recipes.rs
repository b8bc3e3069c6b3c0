//! Runs each recipe of the docs in a shell, and compares what it prints with the page.

use std::process::Command;

use crate::support::{Scratch, binary, read_text};

/// The commands and the output in the `console` blocks of a section.
fn transcript(section: &str) -> (String, String) {
    let (mut script, mut output, mut continues) = (String::new(), String::new(), false);
    let blocks =
        section.split("```console\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    for line in blocks.flat_map(str::lines) {
        let in_here_document = line.strip_prefix("> ").or((line == ">").then_some(""));
        match line.strip_prefix("$ ").or(in_here_document).or(continues.then_some(line)) {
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
#[ignore = "needs the commands `dig`, `duckdb`, `jq`, `ldns-signzone`, `nsd`, `openssl`, `parallel`, `python3`, `sqlite3` and `ssh-keygen`"]
fn every_recipe_prints_what_the_page_shows() {
    let [recipes, data] = ["docs/recipes.md", "docs/data.md"].map(read_text);
    let among_data = data.split("\n## ").filter(|section| section.contains("```console"));
    let bin = Scratch::new();
    std::os::unix::fs::symlink(binary(), bin.path("ecbv")).unwrap();
    let path = format!("{}:{}", bin.path("").display(), std::env::var("PATH").unwrap());
    for section in recipes.split("\n## ").skip(1).chain(among_data) {
        let (title, (script, expected)) = (section.lines().next().unwrap(), transcript(section));
        assert!(!expected.is_empty(), "{title}");
        let scratch = Scratch::new();
        let mut shell = Command::new("bash");
        shell.args(["-euo", "pipefail", "-c", &script]).current_dir(scratch.path(""));
        let run = shell.env("PATH", &path).env("HOME", scratch.path("")).output().unwrap();
        let [stdout, stderr] = [&run.stdout, &run.stderr].map(|text| String::from_utf8_lossy(text));
        assert!(run.status.success(), "{title}\n{stdout}{stderr}");
        assert_eq!(without_algorithms(&stdout), without_algorithms(&expected), "{title}\n{stderr}");
    }
}
