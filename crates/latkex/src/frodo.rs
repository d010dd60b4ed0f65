//! Frodo's parameters, custom ones included.
//!
//! Frodo is from Bos, Costello, Ducas, Mironov, Naehrig, Nikolaenko, Raghunathan and Stebila, *Frodo: Take off the
//! ring! Practical, quantum-secure key exchange from LWE*. Custom parameters count as weak, because nothing here checks
//! their strength or their failure rate: `latkex estimate` does.
//!
//! The authors implemented neither unequal widths nor truncation, so those formats are ours. With `truncate` = t, an
//! entry x travels as ⌊(x + 2^(t−1)) / 2^t⌋, and the responder adds a uniform value from −2^(t−1) to 2^(t−1) − 1 to
//! each entry of the public key's matrix, as the security proof needs. A field that ends inside a byte is filled with
//! zero bits, and anything else there is refused.
//!
//! ```
//! // A responder with a slow uplink: a narrow answer, and one bit of each entry dropped.
//! let name = "frodo:n=752,logq=15,bits=4,nbar=16,mbar=4,truncate=1,table=1206/919/406/104/15/1";
//! let kem = latkex::Kem::by_name(name)?;
//! assert_eq!((kem.ciphertext_len(), kem.shared_secret_len()), (5272, 32));
//!
//! let parameters: latkex::frodo::Parameters = name.parse()?;
//! assert_eq!(parameters.table()[0], 1206);
//! assert_eq!(latkex::Kem::from(parameters), kem);
//! # Ok::<(), latkex::Error>(())
//! ```

pub use crate::contract::FrodoParameters as Parameters;
