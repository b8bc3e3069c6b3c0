//! `--help`, the completions and the manual page.

use crate::support::ecbv;

fn subcommands() -> Vec<String> {
    let help = ecbv("--help").ok();
    let list = help.split_once("Commands:\n").unwrap().1.split_once("\n\n").unwrap().0;
    let names = list.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names: Vec<_> = names.filter(|name| !["", "help"].contains(name)).map(Into::into).collect();
    assert!(names.len() >= 12, "{help}");
    names
}

#[test]
fn every_subcommand_has_examples_whose_flags_it_takes() {
    for name in subcommands() {
        let help = ecbv(&name).arg("--help").ok().replace("\\\n", "");
        let examples: Vec<_> =
            help.lines().filter_map(|line| line.strip_prefix(&format!("  ecbv {name}"))).collect();
        assert!(!examples.is_empty(), "{help}");
        for example in examples {
            // Flags are checked in order, and --help ends the run before anything is opened.
            let words = shlex::split(example).unwrap();
            let own = words.iter().take_while(|word| !["|", ">", "--"].contains(&word.as_str()));
            own.fold(ecbv(&name), |run, word| run.arg(word)).arg("--help").ok();
        }
    }
}

#[test]
fn the_help_of_verify_starts_with_a_record_the_exit_codes_and_examples() {
    let help = ecbv("verify --help").ok();
    let marks = [
        r#"{"curve":"P-256""#,
        "Exit status: 0",
        "Examples:",
        "--field <",
        "--algorithm <",
        "Terms:",
    ];
    assert!(marks.map(|mark| help.find(mark).expect(mark)).is_sorted(), "{help}");
}

#[test]
fn completions_offer_commands_flags_and_curves() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = ecbv("completions").arg(shell).ok();
        assert!(subcommands().iter().all(|name| script.contains(name)), "{shell}");
        assert!(script.contains("allow-digest"), "{shell}");
    }
    #[cfg(target_os = "linux")]
    {
        let complete = "COMP_WORDS=(ecbv keygen --curve P-2) COMP_CWORD=3; _ecbv ecbv P-2 --curve";
        let script =
            format!("{}\n{complete}; echo ${{COMPREPLY[*]}}", ecbv("completions bash").ok());
        let scratch = crate::support::Scratch::new();
        scratch.write("script", script);
        let run = std::process::Command::new("bash").arg(scratch.path("script")).output().unwrap();
        assert_eq!(run.stdout, b"P-224 P-256\n");
    }
}

#[test]
fn the_manual_has_a_section_for_every_subcommand() {
    let page = ecbv("man").ok();
    assert_eq!(page.matches("\n.TH ecbv 1").count(), 1);
    for name in subcommands() {
        assert!(page.contains(&format!("\n.SH \"ECBV {}\"\n", name.to_uppercase())), "{name}");
    }
    assert!(page.contains(r"ecbv verify \-\-key jwks.json \-\-jwt tokens.txt"));
}
