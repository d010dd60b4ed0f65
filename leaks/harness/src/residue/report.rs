//! What one run tells the process that compares the runs.

use std::collections::HashMap;
use std::io::{self, BufRead, BufWriter, Write};

use super::words::Word;

#[derive(Default)]
pub struct Report {
    pub faults: Vec<String>,
    /// All that is public, end to end.
    pub transcript: Vec<u8>,
    /// Each word that is neither zero nor paint, by its place, and whether it is a word of the transcript.
    words: HashMap<String, (Word, bool)>,
}

impl Report {
    pub fn note(&mut self, place: String, word: Word, is_public: bool) {
        self.words.insert(place, (word, is_public));
    }

    pub fn places(&self) -> impl Iterator<Item = &String> {
        self.words.keys()
    }

    pub fn word(&self, place: &str) -> Word {
        self.words.get(place).map_or([0; 8], |&(word, _)| word)
    }

    pub fn is_public(&self, place: &str) -> bool {
        self.words.get(place).is_some_and(|&(_, is_public)| is_public)
    }

    /// A line for each fault and each word, an empty line, and the transcript.
    pub fn write(&self, output: impl Write) -> io::Result<()> {
        let mut output = BufWriter::new(output);
        for fault in &self.faults {
            writeln!(output, "{fault}")?;
        }
        for (place, (word, is_public)) in &self.words {
            writeln!(output, "{place}={}={is_public}", u64::from_le_bytes(*word))?;
        }
        writeln!(output)?;
        output.write_all(&self.transcript)?;
        output.flush()
    }

    pub fn read(input: &mut impl BufRead) -> io::Result<Self> {
        let mut report = Self::default();
        for line in input.lines() {
            match line?.split('=').collect::<Vec<_>>()[..] {
                [""] => break,
                [place, word, is_public] => {
                    let word = word.parse().map(u64::to_le_bytes).map_err(io::Error::other)?;
                    report.note(place.into(), word, is_public == "true");
                }
                ref fault => report.faults.push(fault.concat()),
            }
        }
        input.read_to_end(&mut report.transcript)?;
        Ok(report)
    }
}
