//! A folder of its own to run the binary in.

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_hashgrove");

pub type Outcome = Result<(), hashgrove_tests::trial::Missing>;

pub struct Sandbox(TempDir);

pub struct Ran {
    pub status: i32,
    pub bytes: Vec<u8>,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `key` and `key.pub` from the seed 00 01 … 2f, and `hello`.
    pub fn with_key() -> Self {
        let sandbox = Self::new();
        sandbox.run(&format!("keygen slh-dsa-sha2-128f --out key --seed {}", seed())).succeeds();
        sandbox.write("hello", "hello\n");
        sandbox
    }

    /// With a copy of each folder of other programs' files, which lie beside the public vectors.
    pub fn with_inputs() -> Result<Self, hashgrove_tests::trial::Missing> {
        let (sandbox, inputs) = (Self::new(), hashgrove_tests::vectors::path("../inputs")?);
        for file in
            walkdir::WalkDir::new(&inputs).into_iter().flatten().filter(|entry| entry.path().is_file())
        {
            sandbox.write(
                file.path().strip_prefix(&inputs).unwrap().to_str().unwrap(),
                fs::read(file.path()).unwrap(),
            );
        }
        Ok(sandbox)
    }

    /// As [`run`](Self::run), with some `more` arguments that may have spaces.
    pub fn run_with(&self, arguments: &str, more: &[&str]) -> Ran {
        Ran::of(self.command(BINARY, arguments).args(more))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// `program`, with `arguments` split at spaces.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.0)
            .env("HASHGROVE_HOME", self.path(".home"))
            .args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.pipe(arguments, "")
    }

    pub fn pipe(&self, arguments: &str, input: impl Into<Vec<u8>>) -> Ran {
        Ran::of(self.command(BINARY, arguments).write_stdin(input))
    }

    /// Runs a shell `script` in which `hashgrove` is the binary, and is stopped if it hangs.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Ran {
        let script = format!("hashgrove() {{ \"$0\" \"$@\"; }}; {script}");
        Ran::of(self.command("sh", "-c").args([&script, BINARY]).timeout(std::time::Duration::from_secs(240)))
    }

    /// Builds the C++ `source` as a library, and gives the variable that preloads it.
    #[cfg(unix)]
    pub fn preload(&self, source: &str) -> Result<String, hashgrove_tests::trial::Missing> {
        self.write("mock/mock.cpp", source);
        let mut build = hashgrove_tests::host_build::compiler();
        let built = build
            .args(["-shared", "-fPIC", "mock.cpp", "-o", "mock.so"])
            .current_dir(self.path("mock"))
            .output();
        match built {
            Ok(built) if cfg!(target_os = "linux") => {
                assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
                Ok(format!("LD_PRELOAD={}", self.path("mock/mock.so").display()))
            }
            _ => Err(hashgrove_tests::trial::Missing::Tool(
                "a preloaded mock needs Linux and a C++ compiler".into(),
            )),
        }
    }

    /// The names in `folder`, in order.
    pub fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().unwrap();
        let mut names =
            Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().to_string_lossy().into_owned()));
        names.sort();
        names
    }

    /// The result of each.
    pub fn jobs(&self, jobs: &[Value]) -> Vec<Value> {
        let results = self.pipe("batch -", lines(jobs)).json();
        assert_eq!(results.len(), jobs.len());
        results
    }

    /// With each of these changes, `good` fails with that cause, and the job after it succeeds.
    #[track_caller]
    pub fn each_fails_alone(&self, good: &Value, mistakes: &[(Value, &str)]) {
        let jobs = mistakes.iter().flat_map(|(change, _)| [with(good.clone(), change.clone()), good.clone()]);
        for ((_, cause), [bad, next]) in mistakes.iter().zip(self.jobs(&Vec::from_iter(jobs)).as_chunks().0) {
            let is_named = bad["error"]["message"].as_str().is_some_and(|message| message.contains(cause));
            assert!(
                is_named && bad["error"]["kind"] == "input" && next["ok"] == true,
                "wanted {cause:?}: {bad}"
            );
        }
    }
}

pub fn lines(jobs: &[Value]) -> String {
    jobs.iter().map(|job| format!("{job}\n")).collect()
}

/// `job`, with `more` fields.
pub fn with(mut job: Value, more: Value) -> Value {
    job.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    job
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] =
            [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        Self { status: output.status.code().unwrap_or(-1), bytes: output.stdout, out, err }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0, "")
    }

    /// `said` must be on standard output or standard error.
    #[track_caller]
    pub fn exits(self, status: i32, said: &str) -> Self {
        let as_expected = self.status == status && (self.out.contains(said) || self.err.contains(said));
        assert!(
            as_expected,
            "wanted {status} and {said:?}, got {}:\n{:.2000}\n{}",
            self.status, self.out, self.err
        );
        self
    }

    pub fn json(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

pub fn seed() -> String {
    hex::encode(Vec::from_iter(0..48))
}

/// Whether this is OpenSSL's deterministic signature of `hello` under the key of [`Sandbox::with_key`].
pub fn is_known_signature(signature: &[u8]) -> bool {
    use sha2::Digest;
    hex::encode(sha2::Sha256::digest(signature))
        == "e34f003baf4390d655690495ac9f8106d1b55fa440e531dae54b827f4737ffb2"
}

/// `text` as Windows saves it: in UTF-16, with a byte-order mark and CRLF.
pub fn as_windows_saves(text: &str) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
}
