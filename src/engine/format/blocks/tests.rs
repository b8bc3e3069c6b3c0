use std::io::{Read, Write};

use super::*;

fn lines_of(text: &[u8]) -> Vec<(u64, Vec<u8>)> {
    let (mut blocks, mut lines) =
        (Blocks::new(Stream::file(text), Box::new(Lines::All)), Vec::new());
    while let Some(block) = blocks.wait().unwrap() {
        lines.extend(block.frames().map(|frame| (frame.line, frame.text.to_vec())));
    }
    lines
}

#[test]
fn lines_survive_every_position_of_a_block_boundary() {
    for len in [0, 1, BLOCK - 2, BLOCK - 1, BLOCK, BLOCK + 1, 3 * BLOCK] {
        let lines = [vec![b'a'; len], vec![], vec![b'b'; BLOCK - 1], b"c".to_vec()];
        let expected: Vec<_> = (1..).zip(lines.clone()).collect();
        let mut text = lines.join(&b'\n');
        assert_eq!(lines_of(&text), expected);
        text.push(b'\n');
        assert_eq!(lines_of(&text), expected);
    }
    assert_eq!(lines_of(b""), []);
}

#[test]
fn short_lines_after_a_long_one_come_in_small_blocks() {
    let short_lines = 40 * MAX_RECORDS;
    let text = [vec![b'a'; 64 * BLOCK], b"\nb".repeat(short_lines)].concat();
    let (mut blocks, mut lines) = (Blocks::new(Stream::file(&text[..]), Box::new(Lines::All)), 0);
    while let Some(block) = blocks.wait().unwrap() {
        assert!(block.frames().len() <= MAX_RECORDS, "{}", block.frames().len());
        // Only the long line's block may hold on to the room that was needed to read it.
        assert!(lines == 0 || block.text.capacity() <= 4 * BLOCK, "{}", block.text.capacity());
        for frame in block.frames() {
            lines += 1;
            assert!(frame.line == lines && (frame.text == b"b") == (lines > 1));
        }
    }
    assert_eq!(lines, short_lines as u64 + 1);
}

#[test]
fn an_endless_line_is_refused() {
    let mut blocks = Blocks::new(Stream::file(io::repeat(b'a')), Box::new(Lines::All));
    assert!(matches!(blocks.wait(), Err(LineError::TooLong)));
}

#[test]
fn a_long_line_can_cost_only_itself() {
    let text = io::repeat(b'a').take(MAX_LINE as u64 + 3 * BLOCK as u64).chain(&b"\nnext\n"[..]);
    let mut blocks = Blocks::new(Stream::file(text), Box::new(Lines::All));
    blocks.takes_long_lines = true;
    assert!(blocks.wait().unwrap().unwrap().frames().map(|frame| frame.is_too_long).eq([true]));
    let block = blocks.wait().unwrap().unwrap();
    assert!(block.frames().map(|frame| (frame.line, frame.bytes)).eq([(2, &b"next\n"[..])]));
}

#[test]
fn a_pipe_gives_whole_lines_and_then_pauses() {
    let (reader, mut writer) = io::pipe().unwrap();
    let mut blocks = Blocks::new(Stream::pipe(|| Ok(reader)).unwrap(), Box::new(Lines::All));
    writer.write_all(b"one\ntw").unwrap();
    assert_eq!(blocks.wait().unwrap().unwrap().text, b"one\n");
    assert!(matches!(blocks.read(Patience::of(Duration::ZERO)), Ok(Next::Paused)));
    writer.write_all(b"o").unwrap();
    drop(writer);
    assert_eq!(blocks.wait().unwrap().unwrap().text, b"two");
    assert!(blocks.wait().unwrap().is_none());
}
