//! The names of trusted keys.

use ecbv::engine::format::keys::{KeyDefaults, Purpose};
use ecbv::engine::verify::{Input, Trust};

const PLAIN: Purpose = Purpose::Plain(None);

#[test]
fn a_key_has_its_files_names_but_in_a_directory_only_the_stem() {
    let a = include_str!("../../fixtures/tools/ssh-keygen/P-256.pub");
    let b = include_str!("../../fixtures/tools/ssh-keygen/Ed25519.pub");
    let jwk = include_str!("../../fixtures/tools/node/P-256.jwk");
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: String| {
        std::fs::write(folder.path().join(name), text).unwrap();
        Input::from(folder.path().join(name))
    };
    let files = [
        write("list.txt", format!("old,both,!not {a}both {a}\"both,new\" {b}no-pty {b}")),
        write("web.v2.json", jwk.replacen('{', r#"{"kid":"a\/b","#, 1)),
    ];
    let named = |trust: &Trust, name| -> Vec<_> {
        trust.named(name, PLAIN).iter().map(|key| key.index).collect()
    };

    let trust = Trust::load(&files, KeyDefaults::default()).unwrap().unwrap();
    let names = ["old", "both", "new", "list", "a/b", "web.v2", "!not", "no-pty"];
    let expected: [&[usize]; 8] = [&[0], &[0, 1], &[1], &[1], &[2], &[], &[], &[]];
    assert_eq!(names.map(|name| named(&trust, name)), expected);
    assert_eq!(trust.named("new", PLAIN)[0].name, "new");
    let (suite, bytes) = &trust.keys()[1];
    assert_eq!(trust.find(*suite, bytes, PLAIN).unwrap().name, "both");

    let trust = Trust::load(&[folder.path().into()], KeyDefaults::default()).unwrap().unwrap();
    let expected: [&[usize]; 8] = [&[], &[], &[], &[0, 1], &[], &[2], &[], &[]];
    assert_eq!(names.map(|name| named(&trust, name)), expected);
}
