//! What a case is given: a way to take a step on secret randomness, and a place to say which results are secret and
//! which public.

use std::fmt::{Debug, Write};
use std::ops::Range;

use latkex::Kem;
use latkex::keys::{MlKem768, ParameterSet};
use latkex_kernels::checker::is_classified;
use latkex_kernels::secret::{SecretVec, declassify_choice, equal};

use crate::{Seeded, Source};

/// A check that watches each step of a case.
pub trait Observer: Send {
    /// Calls `work` once.
    fn watch(&mut self, step: &'static str, work: &mut dyn FnMut());
}

/// One run of one case.
pub struct Session<'a> {
    /// Tells the runs of a case apart. A case may take it to choose what must not show, such as whether to alter a
    /// ciphertext.
    pub run: usize,
    /// Every message sent so far, end to end.
    pub sent: Vec<u8>,
    /// The lattice public keys among them: the scheme, and the place in `sent`.
    pub keys: Vec<(Kem, Range<usize>)>,
    /// Every secret result so far, end to end.
    pub results: Vec<u8>,
    /// The places among them of those that were compared, every part of which is secret.
    compared: Vec<Range<usize>>,
    /// The length of the first of them.
    first_result_len: Option<usize>,
    /// A line for each step that was refused: its name and its error.
    pub refusals: String,
    fails_each_draw: bool,
    /// Away only during a step.
    source: Option<Source>,
    observer: Option<&'a mut dyn Observer>,
}

impl<'a> Session<'a> {
    /// A run that nobody watches.
    pub fn new(run: usize) -> Self {
        Self::with(run, Source::new(run as u64), None)
    }

    /// The room for the notes is taken here, so that it does not count as a case's own memory.
    pub fn with(run: usize, source: Source, observer: Option<&'a mut dyn Observer>) -> Self {
        let [sent, results] = [(); 2].map(|()| Vec::with_capacity(1 << 18));
        Self {
            run,
            sent,
            keys: Vec::with_capacity(64),
            results,
            compared: Vec::with_capacity(256),
            first_result_len: None,
            refusals: String::with_capacity(1 << 14),
            fails_each_draw: false,
            source: Some(source),
            observer,
        }
    }

    /// The same run, in which the generator fails once at every draw of every step.
    pub fn failing_each_draw(self) -> Self {
        // Only there is `getrandom` ours.
        Self { fails_each_draw: cfg!(target_os = "linux"), ..self }
    }

    /// Runs one public operation, where the observer sees it. One that draws needs [`Session::drawing`].
    pub fn step<R>(&mut self, name: &'static str, operation: impl FnOnce() -> R) -> R {
        let draws_before = self.source().draw_count();
        let result = self.watch(name, operation);
        let drew = self.source().draw_count() > draws_before;
        assert!(!(drew && self.fails_each_draw), "{name} draws, so its case must let the generator fail");
        result
    }

    /// A step that may draw, and must succeed. Under [`Session::failing_each_draw`], it is first refused at each draw.
    pub fn drawing<T, E: Debug>(&mut self, name: &'static str, mut operation: impl FnMut() -> Result<T, E>) -> T {
        for draws_granted in 0.. {
            let (start, failing_draw) = (self.source().rng.clone(), self.source().draw_count() + draws_granted);
            self.source_mut().failing_draw = self.fails_each_draw.then_some(failing_draw);
            let result = self.watch(name, &mut operation);
            let was_failed =
                self.source_mut().failing_draw.take().is_some() && self.source().draw_count() > failing_draw;
            if !was_failed {
                return result.unwrap_or_else(|error| panic!("{name} was refused: {error:?}"));
            }
            self.note_refusal(name, "", result, start);
        }
        unreachable!("no step draws for ever")
    }

    /// A step that must be refused, with an error whose `Debug` form holds the text `expected`.
    pub fn refused<T, E: Debug>(
        &mut self,
        name: &'static str,
        expected: &str,
        operation: impl FnOnce() -> Result<T, E>,
    ) {
        let start = self.source().rng.clone();
        let result = self.watch(name, operation);
        self.note_refusal(name, expected, result, start);
    }

    /// The next step draws the same bytes again. So if this one dropped half a message, that one can send it, and show
    /// it to be public.
    fn note_refusal<T, E: Debug>(&mut self, name: &str, expected: &str, result: Result<T, E>, start: Seeded) {
        let Err(error) = result else { panic!("{name} was not refused") };
        let line_start = self.refusals.len();
        writeln!(self.refusals, "{name}: {error:?}").expect("a string takes any text");
        let line = &self.refusals[line_start..];
        assert!(line[name.len()..].contains(expected), "expected {expected} of {line}");
        self.draw_again_from(start);
    }

    pub(crate) fn draw_again_from(&mut self, start: Seeded) {
        self.source_mut().rng = start;
    }

    fn watch<R>(&mut self, name: &'static str, operation: impl FnOnce() -> R) -> R {
        let (mut operation, mut result) = (Some(operation), None);
        let mut work = || result = operation.take().map(|operation| operation());
        let source = self.source.take().expect("steps do not nest");
        self.source = Some(source.supply(|| match &mut self.observer {
            Some(observer) => observer.watch(name, &mut work),
            None => work(),
        }));
        result.expect("the observer ran the step")
    }

    /// Prepares for a step, with this run's randomness.
    pub fn unwatched<R>(&mut self, work: impl FnOnce() -> R) -> R {
        let mut result = None;
        let source = self.source.take().expect("this is not inside a step");
        self.source = Some(source.supply(|| result = Some(work())));
        result.expect("the work was done")
    }

    /// Secret bytes of the case's own, such as a message to encrypt.
    pub fn draw(&mut self, length: usize) -> SecretVec {
        let mut bytes = SecretVec::zeroed(length);
        self.unwatched(|| getrandom::fill(&mut bytes)).expect("the source fails only in a step");
        bytes
    }

    /// All that was drawn so far.
    pub fn source(&self) -> &Source {
        self.source.as_ref().expect("this is not inside a step")
    }

    fn source_mut(&mut self) -> &mut Source {
        self.source.as_mut().expect("this is not inside a step")
    }

    /// The message with one bit flipped, in a place that depends on the run, noted as sent.
    pub fn alter(&mut self, message: &[u8]) -> Vec<u8> {
        let mut altered = message.to_vec();
        altered[message.len() / 2 + self.run] ^= 0x80;
        self.send(&altered);
        altered
    }

    /// Notes a message that the peer sees. The library must have declared it public.
    pub fn send(&mut self, message: &[u8]) {
        assert_ne!(is_classified(message), Some(true), "a message is still secret to Valgrind");
        self.sent.extend_from_slice(message);
    }

    /// [`Session::send`] for a public key of `kem`.
    pub fn send_key(&mut self, kem: &Kem, public: &[u8]) {
        let (lattice, before) = match kem.hybrid() {
            Some(hybrid) => (hybrid.lattice, if hybrid.curve_first { hybrid.curve.share_len() } else { 0 }),
            None if *kem == Kem::default_for_stored_keys() => (MlKem768::kem(), 0),
            None => (kem.clone(), 0),
        };
        let start = self.sent.len() + before;
        let place = start..start + lattice.public_key_len();
        self.keys.push((lattice, place));
        self.send(public);
    }

    /// Notes a result that no step may leave behind.
    pub fn keep_secret(&mut self, secret: &[u8]) {
        self.results.extend_from_slice(secret);
        self.first_result_len.get_or_insert(secret.len());
    }

    /// The first secret result, which in an exchange is the shared secret.
    pub fn first_result(&self) -> Option<&[u8]> {
        self.first_result_len.map(|length| &self.results[..length])
    }

    /// Our copies of the results that [`Session::same`] was given, for a check that cannot be asked about them there.
    pub fn compared(&self) -> impl Iterator<Item = &[u8]> {
        self.compared.iter().map(|place| &self.results[place.clone()])
    }

    /// Notes two secret results, and tells whether they are equal.
    ///
    /// Both must still be secret to Valgrind, or its silence would prove nothing.
    pub fn same(&mut self, ours: &[u8], theirs: &[u8]) -> bool {
        for result in [ours, theirs] {
            self.compared.push(self.results.len()..self.results.len() + result.len());
            self.keep_secret(result);
        }
        for part in ours.chunks(8).chain(theirs.chunks(8)) {
            assert_ne!(is_classified(part), Some(false), "a secret was declared public on its way here");
        }
        declassify_choice(equal(ours, theirs))
    }
}
