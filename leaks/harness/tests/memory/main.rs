//! Every operation, on every back end, fits 512 KiB of heap, and leaves no secret on the heap.

mod allocator;
mod residue;

use std::hint::black_box;

use latkex::Kem;
use leak_harness::{Case, Scope, Session, cases};

use residue::{Run, secrets_left};

const HEAP: isize = 512 * 1024;

/// All that is wrong with a case's use of the heap.
fn faults(name: &str, case: &(dyn Fn(&mut Session) + Sync), heap_limit: isize) -> Vec<String> {
    let runs = [1, 2].map(|seed| Run::new(case, seed));
    let (mut faults, heap) = (secrets_left(&runs), &runs[1].heap);
    if heap.peak > heap_limit {
        faults.push(format!("took {} bytes of heap", heap.peak));
    }
    if heap.live != 0 {
        faults.push(format!("never freed {} bytes", heap.live));
    }
    faults.into_iter().map(|fault| format!("{name}: {fault}")).collect()
}

#[test]
fn every_operation_fits_and_wipes() -> anyhow::Result<()> {
    lab::backends::on_each(|backend| {
        let of_case = |case: Case| faults(&case.name, &*case.run, if case.caches() { isize::MAX } else { HEAP });
        let all: Vec<String> = cases(backend, Scope::Library).into_iter().flat_map(of_case).collect();
        anyhow::ensure!(all.is_empty(), "{}", all.join("\n"));
        Ok(())
    })
}

/// The faults of an exchange that also hands its shared secret to an injected fault.
fn faults_with(injection: fn(&[u8])) -> Vec<String> {
    let kem = Kem::default();
    let case = |session: &mut Session| {
        let (_, public) = session.drawing("generate", || kem.generate());
        session.send_key(&kem, public.as_ref());
        let (ciphertext, shared) = session.drawing("encapsulate", || kem.encapsulate(public.as_ref()));
        session.send(ciphertext.as_ref());
        injection(shared.as_ref());
    };
    faults("injection", &case, HEAP)
}

fn assert_caught(expected: &str, injection: fn(&[u8])) {
    let faults = faults_with(injection);
    assert!(matches!(&faults[..], [only] if only.contains(expected)), "{faults:?}");
}

#[test]
fn injected_faults_are_caught() {
    assert_eq!(faults_with(|_| ()), [""; 0]);
    assert_caught("of 64 bytes, held secrets", |secret| drop(black_box(secret.to_vec())));
    assert_caught("of 128 bytes, held secrets", |secret| {
        let as_noise = secret.iter().map(|byte| i16::from(byte & 1) - i16::from(byte >> 7));
        drop(black_box(as_noise.collect::<Vec<_>>()));
    });
    assert_caught("never freed 64 bytes", |secret| std::mem::forget(black_box(secret.to_vec())));
    assert_caught("bytes of heap", |_| drop(black_box(vec![0_u8; HEAP as usize])));
}

#[test]
#[cfg(target_os = "linux")]
fn a_draw_that_is_wiped_only_if_it_succeeds_is_caught() {
    let case = |session: &mut Session| {
        session.drawing("injection", || {
            let mut seed = black_box(vec![0; 40]);
            getrandom::fill(&mut seed).map(|()| latkex_kernels::secret::wipe(&mut seed))
        });
    };
    let faults = faults("injection", &case, HEAP);
    assert!(matches!(&faults[..], [only] if only.contains("of 40 bytes, held secrets")), "{faults:?}");
}
