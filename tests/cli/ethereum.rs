//! The schemes `ethereum` and `eip191`, against eth-account's signatures and libsecp256k1's recovery.

use serde_json::{Value, json};

use crate::support::{
    Cpu, Ecbv, Scratch, VALID, combinations, ecbv, generate, read_records, tool_text, with,
    with_tools, without,
};

const VOTES: &str =
    "--scheme eip191 --field pub=address --field text=message --field sig=signature";
const SENT: &str = "--scheme ethereum --field id=hash --field pub=from --field digest=signed \
                    --field r=r --field s=s --field v=v";

/// The first six are by `alice.pem`.
fn votes() -> Vec<Value> {
    read_records("fixtures/tools/ethereum/votes.jsonl")
}

fn verify_votes(flags: &str) -> Ecbv {
    with_tools(&format!("verify {VOTES} {flags}"))
}

fn text<'a>(record: &'a Value, field: &str) -> &'a str {
    record[field].as_str().unwrap()
}

/// The record with its signature's bytes changed.
fn resigned(record: &Value, field: &str, change: impl FnOnce(&mut Vec<u8>)) -> Value {
    let mut signature = const_hex::decode(text(record, field)).unwrap();
    change(&mut signature);
    with(record, field, const_hex::encode(signature))
}

#[test]
fn eth_accounts_signatures_are_valid_and_give_their_senders() {
    assert_eq!(verify_votes("ethereum/votes.jsonl").verdicts(), [VALID; 12]);
    let verify = format!("verify {SENT} ethereum/sent.csv");
    assert_eq!(with_tools(&format!("{verify} --allow-digest --low-s")).verdicts(), [VALID; 12]);
    with_tools(&verify).fails("ethereum/sent.csv:2: a `digest` record proves", "--allow-digest");

    let table = tool_text("ethereum/sent.csv");
    let moved = |row: &str, keeps_sender: bool| {
        let mut cells: Vec<_> = row.split(',').collect();
        let sender = cells.remove(1);
        cells.extend(keeps_sender.then_some(sender));
        cells.join(",") + "\n"
    };
    let [bare, expected] =
        [false, true].map(|keeps| table.lines().map(|row| moved(row, keeps)).collect::<String>());
    assert_eq!(ecbv(&format!("recover {SENT}")).stdin(bare).ok(), expected);
}

#[test]
fn signing_gives_eth_accounts_bytes() {
    for vote in &votes()[..6] {
        let sign = with_tools("sign --key ethereum/alice.pem --scheme eip191");
        let record = &sign.stdin(text(vote, "message")).records()[0];
        assert_eq!(text(record, "pub"), text(vote, "address").to_lowercase());
        assert_eq!(text(record, "sig"), &text(vote, "signature")[2..]);
    }
}

/// The key is 1, so the address is that of G.
#[test]
fn a_wallets_digits_make_a_key_as_the_manual_says() {
    let scratch = Scratch::new();
    scratch.write("proposal.md", "yes");
    let sign = scratch.ecbv("sign --key - --scheme eip191 proposal.md");
    let signed = sign.stdin(format!("302e0201010420{:064x}a00706052b8104000a", 1)).records();
    assert_eq!(signed[0]["pub"], "0x7e5f4552091a69125d5dfcb7b8c2659029395bdf");
}

/// A record that has no key is claimed for the address of O's would-be encoding, or for zeros.
#[test]
fn edge_cases_are_valid_just_where_libsecp256k1_recovers_their_address() {
    let (mut records, mut expected) = (Vec::new(), Vec::new());
    let nobody = ["3f17f1962b36e491b30a40b2405849e597ba5fb5".into(), "00".repeat(20)];
    for edge in read_records("fixtures/tools/ethereum/edges.jsonl") {
        let Some(v @ 0..=1) = edge["recid"].as_u64() else { continue };
        let record = resigned(&edge, "sig", |signature| signature.push(v as u8));
        let signers = ["address", "key"].map(|field| edge[field].as_str());
        for (signer, nobody) in signers.into_iter().zip(&nobody) {
            records.push(with(&record, "pub", signer.unwrap_or(nobody)));
            expected.push(signer.is_some());
        }
    }
    assert!(expected.contains(&true) && expected.contains(&false));
    let (records, expected) = ([&records[..]; 3].concat(), expected.repeat(3));
    let verify = |flags: &str| ecbv(&format!("verify --scheme ethereum --allow-digest {flags}"));
    let verdicts = verify("--algorithm single").batch(&records).verdicts();
    assert_eq!(verdicts.iter().map(|verdict| verdict == VALID).collect::<Vec<_>>(), expected);
    for cpu in Cpu::BOTH {
        assert_eq!(verify("").cpu(cpu).batch(&records).verdicts(), verdicts);
    }
}

/// Each sender also has true records, so that the false ones meet a known key.
#[test]
fn every_safe_setting_refuses_the_other_parity() {
    let mut records = generate("--scheme ethereum --count 48 --signers 3");
    let mut expected = vec![VALID; records.len()];
    for index in [4, 23, 47] {
        records[index] = resigned(&records[index], "sig", |signature| signature[64] ^= 7);
        expected[index] = "equation";
    }
    let settings = combinations("--scheme ethereum", true);
    assert!(settings.len() > 20);
    for flags in settings {
        assert_eq!(
            ecbv(&format!("verify {flags}")).batch(&records).verdicts(),
            expected,
            "{flags}"
        );
    }
}

#[test]
fn v_has_the_forms_that_wallets_give_it() {
    for (scheme, from_35_up) in [("ethereum", VALID), ("eip191", "range")] {
        for record in generate(&format!("--scheme {scheme} --count 8")) {
            let with_v = |first: u8| resigned(&record, "sig", |sig| sig[64] = sig[64] - 27 + first);
            let compact = resigned(&record, "sig", |sig| sig[32] |= (sig.pop().unwrap() - 27) << 7);
            let long = resigned(&record, "sig", |signature| signature.push(0));
            let batch = [compact, with_v(0), with_v(37), with_v(253), with_v(2), with_v(29), long];
            let expected = [VALID, VALID, from_35_up, from_35_up, "range", "range", "signature"];
            assert_eq!(ecbv("verify").batch(&batch).verdicts(), expected);
        }
    }
}

/// No flag names the scheme of `ethereum`, and a key of plain ECDSA is trusted too.
#[test]
fn a_table_may_have_v_in_decimal() {
    for (scheme, flag) in [("ethereum", ""), ("eip191", "--scheme eip191")] {
        let (mut table, mut addresses) = ("pub,msg,r,s,v\n".to_owned(), String::new());
        for record in generate(&format!("--scheme {scheme} --count 8 --signers all")) {
            let [address, message, sig] = ["pub", "msg", "sig"].map(|field| text(&record, field));
            let v = u8::from_str_radix(&sig[128..], 16).unwrap();
            table += &format!("{address},{message},{},{},{v}\n", &sig[..64], &sig[64..128]);
            addresses += &format!(" --key 0x{}", address.trim_start_matches("0x"));
        }
        let flags = format!("{flag} --field r=r --field s=s --field v=v --key ethereum/alice.pem");
        let verify = with_tools(&format!("verify {flags}{addresses}"));
        assert_eq!(verify.stdin(table).verdicts(), [VALID; 8]);
    }
}

#[test]
fn a_senders_key_is_recovered_once_and_a_flood_is_only_recovered() {
    let records = generate("--scheme eip191 --count 1000 --signers 50");
    let plan = ecbv("verify --verbose").batch(&records).exits(0).stderr;
    assert!(plan.contains(" 50 records whose keys were recovered"), "{plan}");

    let flood: Vec<_> = records.iter().map(|r| with(r, "pub", "11".repeat(20))).collect();
    let report = ecbv("verify").batch(&flood).json();
    assert_eq!(report["invalid"].as_array().unwrap().len(), 1000);
    let plan = ecbv("verify --verbose").batch(&flood).exits(1).stderr;
    assert!(plan.contains(" 1000 records whose keys") && !plan.contains("records for"), "{plan}");
}

#[test]
fn addresses_and_keys_are_trusted_for_each_other() {
    let (votes, scratch) = (votes(), Scratch::new());
    let alice = text(&votes[0], "address");
    let only_alice = [[VALID; 6], ["untrusted-key"; 6]].concat();
    let list = format!("# The board\r\n0x{}\r\n\r\n{alice}\r\n", "AB".repeat(20));
    let table = format!("kid,pub\nalice,{alice}\n");
    scratch.write("list.txt", list);
    scratch.write("table.csv", table);
    let files = ["list.txt", "table.csv"].map(|name| scratch.path(name).display().to_string());
    let [lower, upper] = [alice.to_lowercase(), alice.to_uppercase()];
    for key in [alice, &lower, &upper, "ethereum/alice.pem", &files[0], &files[1]] {
        assert_eq!(verify_votes("--key").arg(key).batch(&votes).verdicts(), only_alice, "{key}");
    }

    let signed = with_tools("sign --key ethereum/alice.pem").stdin("hello").records();
    let under_key = with(&votes[1], "address", signed[0]["pub"].clone());
    assert_eq!(verify_votes("--key").arg(alice).batch(&[under_key]).verdicts(), [VALID]);
    // An address vouches for no signature of plain ECDSA, and is no key there.
    assert_eq!(ecbv("verify --key").arg(alice).batch(&signed).verdicts(), ["untrusted-key"]);
    let by_address = with(&signed[0], "pub", alice);
    let verify = with_tools("verify --key ethereum/alice.pem");
    assert_eq!(verify.batch(&[by_address]).verdicts(), ["untrusted-key"]);
}

#[test]
fn a_trusted_address_in_mixed_case_needs_its_checksum() {
    // The first is an example of EIP-55.
    let (good, bad) = (
        "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed",
        "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAeD",
    );
    verify_votes("ethereum/votes.jsonl --key").arg(good).exits(1);
    let scratch = Scratch::new();
    scratch.write("list.txt", format!("{good}\n{bad}\n"));
    scratch.write("table.csv", format!("kid,pub\na,{bad}\n"));
    scratch.write("short.txt", format!("{good}\n{}\n", &good[..40]));
    scratch.write("noted.txt", format!("{good} # the treasurer\n"));
    let verify = |key: &str| scratch.ecbv(&format!("verify {VOTES} --key {key}"));
    verify("noted.txt").fails("noted.txt:1: the line is no Ethereum address", "line of its own");
    verify(bad).fails(&format!("{bad}: the address is in mixed case"), "copy it again");
    verify("list.txt").fails("list.txt:2: the address is in mixed case", "copy it again");
    verify("table.csv").fails("table.csv:2: the address is in mixed case", "copy it again");
    verify("short.txt").fails("short.txt:2: the line is no Ethereum address", "40 hex digits");
}

#[test]
fn a_detached_signature_is_found_among_many_addresses() {
    let scratch = Scratch::new();
    scratch.write("alice.pem", tool_text("ethereum/alice.pem"));
    scratch.write("long.txt", "a long file\n".repeat(10_000));
    scratch.ecbv("sign --key alice.pem --scheme eip191 --detached long.txt").ok();
    let others: String = (10..60).map(|i| format!("0x{}\n", i.to_string().repeat(20))).collect();
    let verify = || scratch.ecbv("verify --scheme eip191 --key all.txt --detached long.txt");
    scratch.write("all.txt", &others);
    assert_eq!(verify().verdicts(), ["equation"]);
    scratch.write("all.txt", others + text(&votes()[0], "address"));
    assert_eq!(verify().verdicts(), [VALID]);
}

#[test]
fn the_usual_mistakes_are_explained() {
    let [plain, personal] = ["ethereum", "eip191"]
        .map(|name| generate(&format!("--scheme {name} --count 1")).remove(0));
    let ecdsa =
        |hash| generate(&format!("--curve secp256k1 --count 1 --sig-format raw --hash {hash}"));
    let [by_sha3, by_keccak] = ["SHA3-256", "Keccak-256"].map(|hash| ecdsa(hash).remove(0));
    let with_v = |v| with(&resigned(&by_sha3, "sig", |sig| sig.push(v)), "scheme", "ethereum");
    for (record, why) in [
        (with(&plain, "scheme", "eip191"), "left out the prefix of personal_sign"),
        (with(&personal, "scheme", "ethereum"), "(--scheme eip191), which puts the prefix"),
        (
            without(std::slice::from_ref(&personal), &["scheme"]).remove(0),
            "`pub` may be an address",
        ),
        (with(&by_keccak, "hash", "SHA3-256"), "with the hash Keccak-256"),
        (with_v(27), "hashed with SHA3-256"),
        (with_v(28), "hashed with SHA3-256"),
        (resigned(&personal, "sig", |signature| signature[64] ^= 7), "with v = 2"),
        (resigned(&personal, "sig", |signature| signature.rotate_right(1)), "v after r and s"),
        (json!({"curve": "secp256k1", "pub": plain["pub"], "msg": "", "sig": ""}), "an address"),
    ] {
        let report = ecbv("verify --explain").batch(&[record]).exits(1).stdout;
        assert!(report.contains(why), "{why}: {report}");
    }
}

#[test]
fn other_commands_take_the_schemes_or_say_why_not() {
    let records = generate("--scheme ethereum --count 3");
    assert_eq!(ecbv("hint --as recid").batch(&records).records(), records);
    let flags = "--scheme ethereum,eip191 --count 64 --signers 4 --invalid 1 --time 1e-9";
    ecbv(&format!("bench {flags}")).exits(0);
    let forged = ecbv("forge --scheme ethereum --attack honest").exits(2);
    assert!(forged.stderr.contains("no attacks on Ethereum's schemes"), "{}", forged.stderr);
}

#[test]
fn a_seed_repeats_a_run() {
    let corrupt = (0..400).step_by(7).map(|index| index.to_string()).collect::<Vec<_>>().join(",");
    let records =
        generate(&format!("--scheme ethereum --count 400 --signers 20 --corrupt {corrupt}"));
    let flags = "verify --verbose --unsafe --seed 1 --algorithm n-prime --batch-size 8 --threads 1";
    let plans = [(); 4].map(|()| ecbv(flags).batch(&records).exits(1).stderr);
    assert!(
        plans[0].contains("n-prime") && plans.iter().all(|plan| *plan == plans[0]),
        "{plans:?}"
    );
}
