//! Checking a peer's share without multiplying it.

use super::{Curve, UNCOMPRESSED};

/// The high 128 bits of p = 2²⁵⁵ − 19, and the low ones.
const P_HIGH: u128 = u128::MAX >> 1;
const P_LOW: u128 = u128::MAX - 18;

/// Each u below 2²⁵⁵ of a point of small order, as its high and low halves. The curve has a cyclic group of eight such
/// points and its twist one of four. That makes five values mod p, of which two can also be written with p added.
const SMALL_ORDER: [(u128, u128); 7] = [
    (0, 0),
    (0, 1),
    (0x00b8495f16056286fdb1329ceb8d09da, 0x6ac49ff1fae35616aeb8413b7c7aebe0),
    (0x57119fd0dd4e22d8868e1c58c45c4404, 0x5bef839c55b1d0b1248c50a3bc959c5f),
    (P_HIGH, P_LOW - 1),
    (P_HIGH, P_LOW),
    (P_HIGH, P_LOW + 1),
];

impl Curve {
    /// Whether [`Curve::agree`] would accept this share, which is public.
    #[must_use]
    pub fn is_usable_share_vartime(self, share: &[u8]) -> bool {
        assert!(share.len() == self.share_len());
        match self {
            Self::X25519 => !has_small_order(share),
            Self::P256 => share[0] == UNCOMPRESSED && p256::PublicKey::from_sec1_bytes(share).is_ok(),
            Self::P384 => share[0] == UNCOMPRESSED && p384::PublicKey::from_sec1_bytes(share).is_ok(),
        }
    }
}

pub(super) fn has_small_order(share: &[u8]) -> bool {
    let halves = share.as_chunks().0;
    let low = u128::from_le_bytes(halves[0]);
    // RFC 7748 ignores the top bit.
    let high = u128::from_le_bytes(halves[1]) & (u128::MAX >> 1);
    SMALL_ORDER.contains(&(high, low))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Backend;
    use std::{collections::BTreeSet, vec, vec::Vec};

    /// The check's verdict, which must be that of every back end's multiplication.
    fn is_usable(curve: Curve, share: &[u8]) -> bool {
        let verdict = curve.is_usable_share_vartime(share);
        let secret = vec![7; curve.secret_len()];
        for backend in Backend::available() {
            let agreed = curve.agree(backend, &secret, share, &mut vec![0; curve.secret_len()]);
            assert_eq!(agreed, verdict, "{curve:?} on {backend:?}: {share:02x?}");
        }
        verdict
    }

    /// There are only seven such values, so seven different ones that multiplication refuses are all of them.
    #[test]
    fn x25519_refuses_every_spelling_of_small_order_and_no_neighbour() {
        assert_eq!(BTreeSet::from(SMALL_ORDER).len(), 7);
        let share = |high: u128, low: u128| -> Vec<u8> { [low.to_le_bytes(), high.to_le_bytes()].concat() };
        for (high, low) in SMALL_ORDER {
            assert!(!is_usable(Curve::X25519, &share(high, low)));
            assert!(!is_usable(Curve::X25519, &share(high | 1 << 127, low)));
            assert!(is_usable(Curve::X25519, &share(high ^ 1, low)));
            assert!(is_usable(Curve::X25519, &share(high, low ^ 1 << 64)));
        }
    }

    #[test]
    fn a_nist_share_is_an_uncompressed_point_of_its_curve() {
        for curve in [Curve::P256, Curve::P384] {
            let mut sound = vec![0; curve.share_len()];
            assert!(curve.public_key(Backend::current(), &vec![3; curve.secret_len()], &mut sound));
            assert!(is_usable(curve, &sound));
            for bit in 0..8 * sound.len() {
                let mut altered = sound.clone();
                altered[bit / 8] ^= 1 << (bit % 8);
                assert!(!is_usable(curve, &altered));
            }
        }
    }

    /// (0, √b) is on P-256, and so would (p, √b) be if coordinates were reduced.
    #[test]
    fn a_coordinate_of_p_is_not_zero() {
        use p256::elliptic_curve::point::AffineCoordinates;

        let compressed = [&[2][..], &[0; 32]].concat();
        let y = p256::PublicKey::from_sec1_bytes(&compressed).unwrap().as_affine().y();
        let one = num_bigint::BigUint::from(1_u8);
        let p = (&one << 256_u32) - (&one << 224_u32) + (&one << 192_u32) + (&one << 96_u32) - &one;
        assert!(is_usable(Curve::P256, &[&[UNCOMPRESSED][..], &[0; 32], &y].concat()));
        assert!(!is_usable(Curve::P256, &[&[UNCOMPRESSED][..], &p.to_bytes_be(), &y].concat()));
    }
}
