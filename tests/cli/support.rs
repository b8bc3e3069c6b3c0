//! Running the binary, and building and reading its records.

use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

pub const CURVES: [&str; 20] = [
    "P-192",
    "P-224",
    "P-256",
    "P-384",
    "P-521",
    "K-163",
    "K-233",
    "K-283",
    "K-409",
    "K-571",
    "B-163",
    "B-233",
    "B-283",
    "B-409",
    "B-571",
    "Ed25519",
    "brainpoolP256r1",
    "brainpoolP384r1",
    "brainpoolP512r1",
    "secp256k1",
];

/// NIST's curves and Ed25519, which have published vectors.
pub const PUBLISHED: &[&str] = CURVES.split_at(16).0;

/// What [`Ecbv::verdicts`] gives for a valid record. An invalid one gives its reason.
pub const VALID: &str = "valid";

#[derive(Clone, Copy, Debug)]
pub enum Cpu {
    Tuned,
    Avx2,
    Portable,
}

impl Cpu {
    pub const BOTH: [Self; 2] = [Self::Tuned, Self::Portable];

    /// Every setting under which this CPU verifies many records on `curve` with different code.
    pub fn all_for(curve: &str) -> Vec<Self> {
        static HAS_IFMA: LazyLock<bool> = LazyLock::new(|| ecbv("--version").ok().contains("ifma"));
        let is_binary = curve.starts_with(['K', 'B']);
        Self::BOTH.into_iter().chain((*HAS_IFMA && !is_binary).then_some(Self::Avx2)).collect()
    }
}

/// A command that has not run yet.
#[must_use]
pub struct Ecbv {
    command: Command,
    /// What comes through a pipe, unless stdin is a file.
    piped: Vec<u8>,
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

/// The binary under test: the one that `ECBV_BINARY` names, or else the one that cargo built.
pub fn binary() -> &'static str {
    static BINARY: LazyLock<String> = LazyLock::new(|| match std::env::var_os("ECBV_BINARY") {
        Some(path) => std::path::absolute(path).unwrap().display().to_string(),
        None => env!("CARGO_BIN_EXE_ecbv").into(),
    });
    &BINARY
}

/// `ecbv` with these space-separated arguments, in the project's root, with an empty stdin.
pub fn ecbv(arguments: &str) -> Ecbv {
    let mut command = Command::new(binary());
    command.current_dir(env!("CARGO_MANIFEST_DIR")).env_remove("ECBV_CPU");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.args(arguments.split_whitespace());
    Ecbv { command, piped: Vec::new(), line: format!("ecbv {arguments}") }
}

/// [`ecbv`], run among the files that the four tools made.
pub fn with_tools(arguments: &str) -> Ecbv {
    let mut ecbv = ecbv(arguments);
    ecbv.command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/tools"));
    ecbv
}

impl Ecbv {
    /// One more argument, which may hold spaces.
    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.line += &format!(" {}", argument.as_ref().display());
        self.command.arg(argument);
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.line = format!("{name}={value} {}", self.line);
        self.command.env(name, value);
        self
    }

    pub fn cpu(self, cpu: Cpu) -> Self {
        match cpu {
            Cpu::Tuned => self,
            Cpu::Avx2 => self.env("ECBV_CPU", "avx2"),
            Cpu::Portable => self.env("ECBV_CPU", "portable"),
        }
    }

    /// Through a pipe.
    pub fn stdin(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.piped = bytes.into();
        self
    }

    /// A batch on stdin, from a file, so that no pause of a pipe decides where its chunks end.
    pub fn batch(mut self, records: &[Value]) -> Self {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(to_lines(records).as_bytes()).and_then(|()| file.rewind()).unwrap();
        self.command.stdin(file);
        self
    }

    /// Starts the command, with pipes for its streams.
    pub fn spawn(&mut self) -> Child {
        self.command.spawn().unwrap()
    }

    fn output(&mut self) -> Output {
        let mut child = self.spawn();
        let (stdin, piped) = (child.stdin.take(), &self.piped);
        std::thread::scope(|scope| {
            // The command may end before it has read everything.
            scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(piped)));
            child.wait_with_output().unwrap()
        })
    }

    /// The stdout of a command that succeeds, where that is not text.
    #[track_caller]
    pub fn bytes(mut self) -> Vec<u8> {
        let Output { status, stdout, stderr } = self.output();
        assert!(status.success(), "{}\n{}", self.line, stderr.escape_ascii());
        stdout
    }

    pub fn run(mut self) -> Run {
        let output = self.output();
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

    /// Requires exit status 2, and an error that starts with `cause` and hints at `hint`.
    #[track_caller]
    pub fn fails(self, cause: &str, hint: &str) -> Run {
        let run = self.exits(2);
        let (first, second) = run.stderr.split_once("\nhint: ").unwrap_or((&run.stderr, ""));
        let fits = first.starts_with(&format!("ecbv: {cause}")) && second.contains(hint);
        assert!(fits, "expected {cause:?} and the hint {hint:?}, not:\n{}", run.stderr);
        run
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
    from_lines(&read_text(path))
}

pub fn read_text(path: impl AsRef<Path>) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// A file that one of the four tools made.
pub fn tool_file(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/tools").join(name)).unwrap()
}

pub fn tool_text(name: &str) -> String {
    String::from_utf8(tool_file(name)).unwrap()
}

pub fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

/// The text as editors and shells on Windows save it.
pub fn windows_forms(text: &str) -> [Vec<u8>; 3] {
    let text = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    [utf16(&text, u16::to_le_bytes), utf16(&text, u16::to_be_bytes), text.into()]
}

/// The records of `ecbv gen` with these flags and a fixed seed.
pub fn generate(flags: &str) -> Vec<Value> {
    ecbv(&format!("gen --seed 1 {flags}")).records()
}

/// The flags of each combination that is safe, or unsafe, for this `--curve` or `--scheme`.
pub fn combinations(suite: &str, safe: bool) -> Vec<String> {
    let listing = ecbv(&format!("list combinations {suite}")).json();
    let items = listing["items"].as_array().unwrap().iter().filter(|item| item["safe"] == safe);
    let flags = |item: &Value| {
        let [algorithm, randomizer] =
            ["algorithm", "randomizer"].map(|f| item[f].as_str().unwrap());
        format!("--algorithm {algorithm} --randomizer {randomizer}")
    };
    items.map(flags).collect()
}

pub fn without(records: &[Value], fields: &[&str]) -> Vec<Value> {
    let mut records = records.to_vec();
    for record in &mut records {
        record.as_object_mut().unwrap().retain(|name, _| !fields.contains(&name.as_str()));
    }
    records
}

/// A copy of the record with one field set.
pub fn with(record: &Value, field: &str, value: impl Into<Value>) -> Value {
    let mut record = record.clone();
    record[field] = value.into();
    record
}

/// The indices of the invalid records in a JSON report.
pub fn invalid_indices(report: &Value) -> Vec<u64> {
    report["invalid"].as_array().unwrap().iter().map(|i| i["index"].as_u64().unwrap()).collect()
}

/// A temporary working directory.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// One that holds the curve's fixture keys, as `key.pem` and `pub.pem`.
    pub fn with_keys(curve: &str) -> Self {
        let scratch = Self::new();
        scratch.write("key.pem", read_text(format!("fixtures/keys/{curve}.pem")));
        scratch.write("pub.pem", read_text(format!("fixtures/keys/{curve}.pub.pem")));
        scratch
    }

    /// [`ecbv`], run in this directory.
    pub fn ecbv(&self, arguments: &str) -> Ecbv {
        let mut ecbv = ecbv(arguments);
        ecbv.command.current_dir(self.0.path());
        ecbv
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// The names in the directory, sorted.
    pub fn names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names: Vec<_> =
            entries.map(|e| e.unwrap().file_name().display().to_string()).collect();
        names.sort();
        names
    }
}
