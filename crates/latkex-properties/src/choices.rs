//! Bytes read as a series of choices, so that nearly every input gets past the checks of length and spelling.

use std::convert::Infallible;

use latkex::rand_core::{TryCryptoRng, TryRng};

/// What is left of an input. Past its end every byte is zero, and zero makes the plainest choice.
#[derive(Clone)]
pub struct Choices<'a>(pub &'a [u8]);

impl<'a> Choices<'a> {
    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn flag(&mut self) -> bool {
        self.byte() & 1 == 1
    }

    pub fn word(&mut self) -> u16 {
        u16::from_le_bytes([self.byte(), self.byte()])
    }

    /// `limit` is at most 2¹⁶.
    pub fn below(&mut self, limit: usize) -> usize {
        usize::from(if limit <= 256 { self.byte().into() } else { self.word() }) % limit
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    pub fn bytes(&mut self, most: usize) -> &'a [u8] {
        let len = self.below(most + 1).min(self.0.len());
        self.0.split_off(..len).expect("that many are left")
    }

    /// Up to `most` pieces. An ASCII byte stands for itself, 255 for the byte after it, and any other for a word.
    pub fn raw_text(&mut self, most: usize, words: &[&str]) -> Vec<u8> {
        let (mut pieces, mut text) = (Self(self.bytes(most)), Vec::new());
        while !pieces.0.is_empty() {
            match pieces.byte() {
                ascii @ ..128 => text.push(ascii),
                255 => text.push(pieces.byte()),
                index => text.extend(words[usize::from(index - 128) % words.len()].bytes()),
            }
        }
        text
    }

    pub fn text(&mut self, most: usize, words: &[&str]) -> String {
        String::from_utf8_lossy(&self.raw_text(most, words)).into_owned()
    }

    pub fn rng(&mut self) -> Seeded {
        Seeded(fastrand::Rng::with_seed(self.word().into()))
    }

    /// A sound message after up to three edits, few of which change its length.
    pub fn damage(&mut self, message: impl AsRef<[u8]>) -> Vec<u8> {
        let mut message = message.as_ref().to_vec();
        for _ in 0..self.below(4) {
            // Headers, seeds, curve shares and padding are all near an end.
            let (len, near) = (message.len(), message.len().min(128));
            let start = match self.below(4) {
                _ if len == 0 => break,
                0 => self.below(near),
                1 => len - 1 - self.below(near),
                _ => (usize::from(self.word()) * len) >> 16,
            };
            let tail = &mut message[start..];
            let span = self.pick(&[1, 2, 4, 32, 65, 400, len]).min(tail.len());
            match self.below(16) {
                0..5 => tail[0] ^= 1 << self.below(8),
                5..8 => tail.iter_mut().zip(self.bytes(100)).for_each(|(old, &new)| *old = new),
                8..10 => tail[..span].fill(self.pick(&[0, 0xff, 0x80, 0x7f])),
                10..12 => {
                    let pattern = self.bytes(14).iter().cycle();
                    tail[..span].iter_mut().zip(pattern).for_each(|(old, &new)| *old = new);
                }
                12..14 => self.rng().0.fill(&mut tail[..span]),
                14 => message.truncate(start),
                _ => message.extend(self.bytes(4)),
            }
        }
        message
    }
}

/// A repeatable generator, of no strength at all.
#[derive(Clone)]
pub struct Seeded(fastrand::Rng);

impl TryRng for Seeded {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(self.0.u32(..))
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.0.u64(..))
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.fill(bytes);
        Ok(())
    }
}

impl TryCryptoRng for Seeded {}
