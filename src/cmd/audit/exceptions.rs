//! Tells an uncaught exception from a rejection. Python, Java and Node all end one with exit
//! status 1, so only their words on stderr show it.

use memchr::memmem;

/// What each runtime prints when an exception reaches the top, with carriage returns left out.
const MARKS: [(&str, &[u8]); 3] = [
    ("Python", b"Traceback (most recent call last):\n"),
    ("Java", b"Exception in thread \""),
    ("Node", b"\n\nNode.js v"),
];
/// More bytes than any mark has.
const OVERLAP: usize = 64;

/// Looks for a mark in a stream of any length, piece by piece.
#[derive(Default)]
pub struct ExceptionWatch {
    /// The end of the last piece, where a mark may have begun.
    window: Vec<u8>,
    /// The runtime whose mark was seen.
    pub runtime: Option<&'static str>,
}

impl ExceptionWatch {
    pub fn read(&mut self, piece: &[u8]) {
        self.window.drain(..self.window.len().saturating_sub(OVERLAP));
        self.window.extend(piece.iter().filter(|&&byte| byte != b'\r'));
        let seen = MARKS.iter().find(|(_, mark)| memmem::find(&self.window, mark).is_some());
        self.runtime = self.runtime.or(seen.map(|(runtime, _)| *runtime));
    }
}

#[cfg(test)]
mod tests {
    use super::ExceptionWatch;

    #[test]
    fn a_mark_is_seen_wherever_the_stream_is_cut() {
        for (stderr, runtime) in [
            ("log\r\nTraceback (most recent call last):\r\n  File", Some("Python")),
            ("  + Exception Group Traceback (most recent call last):\n", Some("Python")),
            ("Exception in thread \"main\" java.lang.Error\n\tat A.main", Some("Java")),
            ("Error: bad\n    at f (a.js:1:1)\n\nNode.js v20.20.2\n", Some("Node")),
            ("running on\nNode.js v20.20.2\nException: record 3 is invalid\n", None),
        ] {
            for size in 1..=stderr.len() {
                let mut watch = ExceptionWatch::default();
                stderr.as_bytes().chunks(size).for_each(|piece| watch.read(piece));
                assert_eq!(watch.runtime, runtime, "{stderr:?} in pieces of {size}");
            }
        }
    }
}
