//! Running the binary, and building and reading its records.

use std::ffi::OsStr;
use std::path::Path;

use serde_json::Value;

pub const CURVES: [&str; 16] = [
    "P-192", "P-224", "P-256", "P-384", "P-521", "K-163", "K-233", "K-283", "K-409", "K-571",
    "B-163", "B-233", "B-283", "B-409", "B-571", "Ed25519",
];

/// What [`Ecbv::verdicts`] gives for a valid record. An invalid one gives its reason.
pub const VALID: &str = "valid";

/// A command that has not run yet.
#[must_use]
pub struct Ecbv {
    command: assert_cmd::Command,
    /// The command line, for failure messages.
    line: String,
}

/// A command that has ended.
#[derive(Debug, PartialEq, Eq)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// `ecbv` with these space-separated arguments, in the project's root, with an empty stdin.
pub fn ecbv(arguments: &str) -> Ecbv {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_ecbv"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).env_remove("ECBV_CPU").write_stdin("");
    command.args(arguments.split_whitespace());
    Ecbv { command, line: format!("ecbv {arguments}") }
}

impl Ecbv {
    /// One more argument, which may hold spaces.
    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.line += &format!(" {}", argument.as_ref().display());
        self.command.arg(argument);
        self
    }

    pub fn stdin(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.command.write_stdin(bytes);
        self
    }

    /// A batch on stdin.
    pub fn batch(self, records: &[Value]) -> Self {
        self.stdin(to_lines(records))
    }

    pub fn run(mut self) -> Run {
        let output = self.command.output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let code = output.status.code().unwrap_or_else(|| panic!("{}: killed", self.line));
        Run { code, stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Requires this exit status.
    #[track_caller]
    pub fn exits(self, code: i32) -> Run {
        let (line, run) = (self.line.clone(), self.run());
        assert_eq!(run.code, code, "{line}\n{:.2000}{}", run.stdout, run.stderr);
        run
    }

    /// The stdout of a command that succeeds with nothing on stderr.
    #[track_caller]
    pub fn ok(self) -> String {
        let run = self.exits(0);
        assert_eq!(run.stderr, "");
        run.stdout
    }

    /// The JSON Lines that a command prints.
    #[track_caller]
    pub fn records(self) -> Vec<Value> {
        from_lines(&self.ok())
    }

    /// The JSON document of a command that gives an answer.
    #[track_caller]
    pub fn json(self) -> Value {
        let run = self.arg("--format=json").answer();
        let document: Value = serde_json::from_str(&run.stdout).unwrap();
        if let Some(invalid) = document["invalid"].as_array() {
            assert_eq!(run.code, i32::from(!invalid.is_empty()));
        }
        document
    }

    /// [`VALID`] or the reason, for each record given to `verify`.
    #[track_caller]
    pub fn verdicts(self) -> Vec<String> {
        let run = self.arg("--format=jsonl").answer();
        let verdict = |(index, line): (usize, &Value)| {
            assert_eq!(line["index"], index);
            assert_eq!(line["valid"], line["reason"].is_null());
            line["reason"].as_str().unwrap_or(VALID).to_owned()
        };
        let verdicts: Vec<_> = from_lines(&run.stdout).iter().enumerate().map(verdict).collect();
        assert_eq!(run.code, i32::from(verdicts.iter().any(|verdict| verdict != VALID)));
        verdicts
    }

    #[track_caller]
    fn answer(self) -> Run {
        let (line, run) = (self.line.clone(), self.run());
        assert!(matches!(run.code, 0 | 1), "{line}: exit {}\n{}", run.code, run.stderr);
        run
    }
}

pub fn from_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn to_lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// The records of a file; a relative path starts from the project's root.
pub fn read_records(path: impl AsRef<Path>) -> Vec<Value> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    from_lines(&std::fs::read_to_string(path).unwrap())
}
