//! What an exchange must reach, and what we aim for, in X.

/// Each pair is the figure to reach, and then the aim.
struct Targets {
    scheme: &'static str,
    /// Set on an AMD Zen 3.
    avx2: (f64, f64),
    /// Set on an AMD Zen 5.
    avx512: (f64, f64),
}

const TARGETS: [Targets; 16] = [
    Targets { scheme: "X25519MLKEM768", avx2: (1.14, 1.00), avx512: (0.80, 0.68) },
    Targets { scheme: "SecP256r1MLKEM768", avx2: (2.13, 2.0), avx512: (1.60, 1.06) },
    Targets { scheme: "SecP384r1MLKEM1024", avx2: (6.8, 6.4), avx512: (5.0, 3.4) },
    Targets { scheme: "ML-KEM-512", avx2: (0.24, 0.20), avx512: (0.19, 0.165) },
    Targets { scheme: "ML-KEM-768", avx2: (0.335, 0.29), avx512: (0.245, 0.215) },
    Targets { scheme: "ML-KEM-1024", avx2: (0.465, 0.41), avx512: (0.325, 0.285) },
    Targets { scheme: "bcns15", avx2: (0.89, 0.6), avx512: (0.70, 0.5) },
    Targets { scheme: "newhope2015", avx2: (0.29, 0.26), avx512: (0.255, 0.22) },
    Targets { scheme: "newhope2016", avx2: (0.26, 0.23), avx512: (0.23, 0.19) },
    Targets { scheme: "frodo-recommended", avx2: (3.05, 2.5), avx512: (1.9, 1.6) },
    Targets { scheme: "frodo-paranoid", avx2: (3.95, 3.3), avx512: (2.4, 2.1) },
    Targets { scheme: "ees443ep1", avx2: (0.39, 0.30), avx512: (0.34, 0.25) },
    Targets { scheme: "ees743ep1", avx2: (0.60, 0.50), avx512: (0.62, 0.45) },
    Targets { scheme: "FrodoKEM-640-AES", avx2: (5.7, 5.2), avx512: (4.5, 4.0) },
    Targets { scheme: "FrodoKEM-976-AES", avx2: (11.9, 11.0), avx512: (9.1, 7.5) },
    Targets { scheme: "FrodoKEM-640-SHAKE", avx2: (29.6, 28.0), avx512: (13.5, 11.5) },
];

/// The figure to reach and the aim, if they were set for this scheme and back end.
pub fn of(scheme: &str, backend: &str) -> Option<(f64, f64)> {
    let targets = TARGETS.iter().find(|targets| targets.scheme == scheme)?;
    match backend {
        "avx2-vaes" => Some(targets.avx2),
        "avx512" => Some(targets.avx512),
        _ => None,
    }
}
