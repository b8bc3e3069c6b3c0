//! The relay's promises: order, overlap, its bound, pauses and errors.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::channel;
use std::time::Duration;

use super::relay::MOST_BYTES;
use super::*;

fn on_threads<T: Send>(count: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(work)
}

fn small(chunk: Option<usize>, outlook: Outlook) -> Reading<usize> {
    Reading { chunk, bytes: 1, outlook }
}

/// Work of uneven length, with maps inside maps.
fn uneven(chunk: usize) -> usize {
    let inputs = vec![1; chunk * 7919 % 23];
    std::hint::black_box(map(&inputs, |_| map(&inputs, |_| std::thread::yield_now())));
    chunk
}

#[test]
fn chunks_are_written_in_order_and_few_are_in_flight() {
    for (threads, most, bytes, bound) in [
        (1, 16, 1, 2),
        (2, 16, 1, 3),
        (8, 1, 1, 1),
        (8, 3, 1, 3),
        (24, 100, 1, MOST_IN_FLIGHT),
        (24, 16, MOST_BYTES / 2, 2),
        (24, 16, MOST_BYTES * 2, 1),
    ] {
        let (mut count, written) = (0, AtomicUsize::new(0));
        let read = &mut || {
            assert!(count - written.load(SeqCst) < bound);
            count += 1;
            let outlook = if count < 300 { Outlook::Flowing } else { Outlook::Ended };
            Reading { chunk: Some(count - 1), bytes, outlook }
        };
        let write = &mut |chunk| match written.fetch_add(1, SeqCst) {
            turn if turn == chunk => Ok(()),
            turn => Err((chunk, turn)),
        };
        assert_eq!(on_threads(threads, || relay(most, read, &uneven, write)), Ok(()));
        assert_eq!(written.into_inner(), 300);
    }
}

#[test]
fn a_chunk_begins_before_the_one_ahead_of_it_ends() {
    let (sender, receiver) = channel();
    let receiver = Mutex::new(receiver);
    let mut chunks = [small(Some(0), Outlook::Flowing), small(Some(1), Outlook::Ended)].into_iter();
    // The time limit only turns a hang into a failure.
    let work = |chunk| match chunk {
        0 => lock(&receiver).recv_timeout(Duration::from_secs(120)).is_ok(),
        _ => sender.send(()).is_ok(),
    };
    let write = &mut |has_met: bool| has_met.then_some(()).ok_or(());
    assert_eq!(on_threads(2, || relay(2, &mut || chunks.next().unwrap(), &work, write)), Ok(()));
}

#[test]
fn after_a_pause_nothing_is_read_until_all_is_written() {
    let (mut readings, mut count, written) = (0, 0, AtomicUsize::new(0));
    let mut outlook = Outlook::Flowing;
    let read = &mut || {
        assert!(outlook == Outlook::Flowing || written.load(SeqCst) == count);
        readings += 1;
        outlook = match readings {
            400 => Outlook::Ended,
            _ if readings % 5 < 2 => Outlook::Paused,
            _ => Outlook::Flowing,
        };
        let chunk = Some(count).filter(|_| readings % 3 > 0);
        count += usize::from(chunk.is_some());
        small(chunk, outlook)
    };
    let write = &mut |_| {
        written.fetch_add(1, SeqCst);
        Ok::<_, ()>(())
    };
    on_threads(6, || relay(16, read, &uneven, write)).unwrap();
    assert_eq!((readings, written.into_inner()), (400, count));
}

#[test]
fn an_error_ends_an_endless_input_and_nothing_is_written_after_it() {
    let (mut chunks, mut written) = (0.., Vec::new());
    let write = &mut |chunk| {
        written.push(chunk);
        if chunk == 40 { Err(chunk) } else { Ok(()) }
    };
    let read = &mut || small(chunks.next(), Outlook::Flowing);
    assert_eq!(on_threads(6, || relay(16, read, &uneven, write)), Err(40));
    assert_eq!(written, Vec::from_iter(0..=40));
}

#[test]
fn inputs_are_awaited_on_the_calling_thread_and_keep_their_order() {
    for threads in [1, 2, 8] {
        let results = on_threads(threads, || {
            let caller = std::thread::current().id();
            let inputs = (0..500).inspect(|_| assert_eq!(std::thread::current().id(), caller));
            map_as_they_come(inputs, uneven)
        });
        assert_eq!(results, Vec::from_iter(0..500));
    }
}
