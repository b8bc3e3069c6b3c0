//! The names of trusted keys.

use ecbv::engine::admission::{Among, Purpose, Selection, Trust, When};
use ecbv::engine::format::keys::KeyDefaults;
use ecbv::engine::verify::{Input, load_trust};

fn selection(among: Among) -> Selection<'static> {
    Selection { among, suite: None, purpose: Purpose::Plain(None), when: When::Any }
}

fn load(files: &[Input]) -> Trust {
    load_trust(files, KeyDefaults::default(), None, &mut |warning| panic!("{warning}")).unwrap()
}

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
    let named = |trust: &Trust, name: &str| -> Vec<_> {
        let Some(number) = trust.name_number(name) else { return Vec::new() };
        let mut keys = Vec::new();
        for candidate in trust.select(&selection(Among::Name(number))) {
            assert_eq!(trust.name_of(candidate.signer), name);
            keys.push(trust.key_of(candidate.signer));
        }
        keys.sort();
        keys
    };

    let trust = load(&files);
    let names = ["old", "both", "new", "list", "a/b", "web.v2", "!not", "no-pty"];
    let expected: [&[u32]; 8] = [&[0], &[0, 1], &[1], &[1], &[2], &[], &[], &[]];
    assert_eq!(names.map(|name| named(&trust, name)), expected);
    let all = selection(Among::All);
    let second = trust.pick(1, &all).unwrap();
    assert_eq!(trust.name_of(trust.find(second.key, &all).unwrap().signer), "both");

    let trust = load(&[folder.path().into()]);
    let expected: [&[u32]; 8] = [&[], &[], &[], &[0, 1], &[], &[2], &[], &[]];
    assert_eq!(names.map(|name| named(&trust, name)), expected);
}
