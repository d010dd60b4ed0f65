//! The one place where the CPU is asked what it can do, and where a kernel is given its vector type.

/// An instruction set that this CPU is known to have. Only detection makes one, so holding it is the proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Backend(Isa);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Isa {
    Portable,
    /// AVX-512's shapes in plain Rust, so that this crate's tests run the wide kernels on any CPU.
    #[cfg(test)]
    Twin,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx2Vaes,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    Neon,
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    NeonAes,
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    NeonSha3,
}

/// Whether the CPU has all the features: asked at run time with `std`, and taken from the compiler's flags without.
#[allow(unused_macros)]
macro_rules! cpu_has {
    ($($feature:tt),+) => {{
        #[cfg(all(feature = "std", target_arch = "x86_64"))]
        let present = $(std::arch::is_x86_feature_detected!($feature))&&+;
        #[cfg(all(feature = "std", target_arch = "aarch64"))]
        let present = $(std::arch::is_aarch64_feature_detected!($feature))&&+;
        #[cfg(not(feature = "std"))]
        let present = cfg!(all($(target_feature = $feature),+));
        present
    }};
}

impl Isa {
    /// Slowest first.
    const ALL: &[Self] = &[
        Self::Portable,
        #[cfg(test)]
        Self::Twin,
        #[cfg(target_arch = "x86_64")]
        Self::Avx2,
        #[cfg(target_arch = "x86_64")]
        Self::Avx2Vaes,
        #[cfg(target_arch = "x86_64")]
        Self::Avx512,
        #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
        Self::Neon,
        #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
        Self::NeonAes,
        #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
        Self::NeonSha3,
    ];

    fn is_present(self) -> bool {
        match self {
            Self::Portable => true,
            #[cfg(test)]
            Self::Twin => true,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => cpu_has!("avx2", "bmi1", "bmi2", "popcnt", "aes", "pclmulqdq"),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2Vaes => Self::Avx2.is_present() && cpu_has!("vaes"),
            // VBMI2 also leaves out the first CPUs with AVX-512, which lower their clock to use it.
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => {
                Self::Avx2Vaes.is_present()
                    && cpu_has!("avx512f", "avx512bw", "avx512vl", "avx512vbmi2", "avx512bitalg")
            }
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Self::Neon => true,
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Self::NeonAes => cpu_has!("aes"),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Self::NeonSha3 => Self::NeonAes.is_present() && cpu_has!("sha3"),
        }
    }

    const fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            #[cfg(test)]
            Self::Twin => "twin",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2Vaes => "avx2-vaes",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => "avx512",
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Self::Neon => "neon",
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Self::NeonAes => "neon-aes",
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Self::NeonSha3 => "neon-sha3",
        }
    }
}

impl Backend {
    /// Plain Rust, for any CPU.
    pub const PORTABLE: Self = Self(Isa::Portable);

    /// The fastest back end that the CPU has and that `LATKEX_BACKEND` allows. The variable is read once.
    pub fn current() -> Self {
        #[cfg(feature = "std")]
        {
            static CURRENT: std::sync::OnceLock<Backend> = std::sync::OnceLock::new();
            let cap = || crate::environment::variable("LATKEX_BACKEND").unwrap_or_default();
            *CURRENT.get_or_init(|| Self::capped(&cap().to_string_lossy()))
        }
        #[cfg(not(feature = "std"))]
        Self::capped("")
    }

    /// Every back end that the CPU has, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Isa::ALL.iter().filter(|isa| isa.is_present()).map(|&isa| Self(isa))
    }

    /// The names of this architecture's back ends, whether or not the CPU has them.
    pub fn names() -> impl Iterator<Item = &'static str> {
        Isa::ALL.iter().map(|isa| isa.name())
    }

    /// The name by which `LATKEX_BACKEND` knows this back end.
    pub const fn name(self) -> &'static str {
        self.0.name()
    }

    /// The dispatch macros call this by its path, so that no other type with such a method can stand in for a
    /// `Backend`.
    pub(crate) const fn isa(self) -> Isa {
        self.0
    }

    /// Whether this is AVX-512, or its twin.
    #[cfg(any(target_arch = "x86_64", test))]
    pub(crate) const fn is_wide(self) -> bool {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 => true,
            #[cfg(test)]
            Isa::Twin => true,
            _ => false,
        }
    }

    /// Whether Keccak is our own for NEON. With the SHA-3 extension, the `keccak` crate's takes fewer instructions.
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    pub(crate) const fn runs_neon_keccak(self) -> bool {
        matches!(self.0, Isa::Neon | Isa::NeonAes)
    }

    #[cfg(target_arch = "x86_64")]
    pub(crate) fn has_ifma(self) -> bool {
        self.0 == Isa::Avx512 && cpu_has!("avx512ifma")
    }

    /// Whether Graviola's curves may run. It panics unless the CPU has all that any of its algorithms uses. On x86-64
    /// that is ADX and the features of our AVX2, among them BMI2, which its own check leaves out.
    #[cfg(all(feature = "std", any(target_arch = "x86_64", target_arch = "aarch64")))]
    pub(crate) fn runs_fast_curves(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        let present = cpu_has!("adx");
        #[cfg(target_arch = "aarch64")]
        let present = cpu_has!("neon", "aes", "pmull", "sha2");
        #[cfg(test)]
        let present = present && self.0 != Isa::Twin;
        present && self != Self::PORTABLE
    }

    /// An empty cap allows everything. One that names nothing allows the least: its author wanted some limit.
    fn capped(cap: &str) -> Self {
        let allowed = match cap.trim() {
            "" => Isa::ALL.len(),
            cap => Self::names().position(|name| name.eq_ignore_ascii_case(cap)).unwrap_or(0) + 1,
        };
        Isa::ALL[..allowed].iter().rfind(|isa| isa.is_present()).map_or(Self::PORTABLE, |&isa| Self(isa))
    }
}

/// Runs `$body` with `$V` naming the back end's [`Vector`](crate::simd::Vector) type, and `$W`, if given, its widest
/// [`Wide`](crate::simd::Wide) type.
///
/// A vector type that needs a CPU check can be written only inside these macros: `simd/checked.rs` says how. Whatever
/// the body calls with vectors must be `#[inline(always)]`, so that it is compiled with the CPU's features.
macro_rules! dispatch {
    ($backend:expr, |$($names:ident),+| $body:expr) => {
        match $crate::Backend::isa($backend) {
            $crate::backend::Isa::Portable => run_on!(portable::{Portable, Portable}, $($names),+; $body),
            #[cfg(test)]
            $crate::backend::Isa::Twin => run_on!(twin::{Ymm, Zmm}, $($names),+; $body),
            #[cfg(target_arch = "x86_64")]
            $crate::backend::Isa::Avx2 | $crate::backend::Isa::Avx2Vaes => {
                run_on!(unsafe avx2::{AVX2, Avx2, Avx2}, $($names),+; $body)
            }
            #[cfg(target_arch = "x86_64")]
            $crate::backend::Isa::Avx512 => run_on!(unsafe avx512::{AVX512, Avx512, Zmm}, $($names),+; $body),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            $crate::backend::Isa::Neon | $crate::backend::Isa::NeonAes | $crate::backend::Isa::NeonSha3 => {
                run_on!(neon::{Neon, Neon}, $($names),+; $body)
            }
        }
    };
}

/// Like `dispatch!`, with types that are also [`AesVector`](crate::simd::AesVector), and `$V` one that multiplies
/// without carries. Gives `None` if the back end has no AES.
macro_rules! dispatch_aes {
    ($backend:expr, |$($names:ident),+| $body:expr) => {
        match $crate::Backend::isa($backend) {
            #[cfg(any(test, target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon")))]
            $crate::backend::Isa::Portable => None,
            // As the only arm, it has no other to take its type from.
            #[cfg(not(any(test, target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon"))))]
            $crate::backend::Isa::Portable => None::<()>,
            #[cfg(test)]
            $crate::backend::Isa::Twin => Some(run_on!(twin::{Ymm, Zmm}, $($names),+; $body)),
            #[cfg(target_arch = "x86_64")]
            $crate::backend::Isa::Avx2 => Some(run_on!(unsafe avx2::{AVX2, Avx2, Avx2}, $($names),+; $body)),
            #[cfg(target_arch = "x86_64")]
            $crate::backend::Isa::Avx2Vaes => {
                Some(run_on!(unsafe avx2::{VAES, Avx2Vaes, Avx2Vaes}, $($names),+; $body))
            }
            #[cfg(target_arch = "x86_64")]
            $crate::backend::Isa::Avx512 => Some(run_on!(unsafe avx512::{AVX512, Avx512, Zmm}, $($names),+; $body)),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            $crate::backend::Isa::Neon => None,
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            $crate::backend::Isa::NeonAes | $crate::backend::Isa::NeonSha3 => {
                Some(run_on!(unsafe neon::{AES, Neon, Neon}, $($names),+; $body))
            }
        }
    };
}

/// Like `dispatch!`, for a kernel that exists for one instruction set only. The back end must include that.
#[cfg(any(target_arch = "x86_64", test))]
macro_rules! dispatch_on {
    (Avx2, $backend:expr, |$($names:ident),+| $body:expr) => {
        match $crate::Backend::isa($backend) {
            #[cfg(target_arch = "x86_64")]
            $crate::backend::Isa::Avx2 | $crate::backend::Isa::Avx2Vaes | $crate::backend::Isa::Avx512 => {
                run_on!(unsafe avx2::{AVX2, Avx2, Avx2}, $($names),+; $body)
            }
            #[cfg(test)]
            $crate::backend::Isa::Twin => run_on!(twin::{Ymm, Ymm}, $($names),+; $body),
            _ => unreachable!("this kernel needs AVX2"),
        }
    };
    (Avx512, $backend:expr, |$($names:ident),+| $body:expr) => {
        match $crate::Backend::isa($backend) {
            #[cfg(target_arch = "x86_64")]
            $crate::backend::Isa::Avx512 => run_on!(unsafe avx512::{AVX512, Avx512, Zmm}, $($names),+; $body),
            #[cfg(test)]
            $crate::backend::Isa::Twin => run_on!(twin::{Ymm, Zmm}, $($names),+; $body),
            _ => unreachable!("this kernel needs AVX-512"),
        }
    };
    (Ifma, $backend:expr, |$V:ident| $body:expr) => {
        match $crate::Backend::isa($backend) {
            $crate::backend::Isa::Avx512 if $crate::Backend::has_ifma($backend) => {
                run_on!(unsafe quad_x86::{IFMA, Ifma, Ifma}, $V; $body)
            }
            #[cfg(test)]
            $crate::backend::Isa::Twin => run_on!(quad_plain::{Plain, Plain}, $V; $body),
            _ => unreachable!("this kernel needs AVX-512 IFMA"),
        }
    };
}

/// Runs `$body` with `$R` naming the [`Radix`](crate::x25519::field::Radix) of X25519 that suits the back end, which
/// must have AVX2 or be the twin.
#[cfg(any(target_arch = "x86_64", test))]
macro_rules! dispatch_radix {
    ($backend:expr, |$R:ident| $body:expr) => {
        match $crate::Backend::isa($backend) {
            #[cfg(target_arch = "x86_64")]
            $crate::backend::Isa::Avx512 if $crate::Backend::has_ifma($backend) => {
                run_on!(unsafe quad_x86::{IFMA, Ifma, Ifma}, Q; { type $R = $crate::x25519::Radix51<Q>; $body })
            }
            #[cfg(target_arch = "x86_64")]
            $crate::backend::Isa::Avx2 | $crate::backend::Isa::Avx2Vaes | $crate::backend::Isa::Avx512 => {
                run_on!(unsafe quad_x86::{AVX2, Avx2, Avx2}, Q; { type $R = $crate::x25519::Radix26<Q>; $body })
            }
            #[cfg(test)]
            $crate::backend::Isa::Twin => {
                run_on!(quad_plain::{Plain, Plain}, Q; { type $R = $crate::x25519::Radix51<Q>; $body })
            }
            _ => unreachable!("this kernel needs AVX2"),
        }
    };
}

/// One arm of a dispatch: runs `$body` on two vector types of one module of `simd`.
///
/// The body is compiled into a function that is declared on the spot, so that its symbol tells a profiler which kernel
/// it is, and for which back end: `ml_kem::ntt::forward::avx512`.
///
/// The form with `unsafe` is for types that need a CPU check. Its caller must have matched on a [`Backend`] that
/// includes the features of `$level`.
macro_rules! run_on {
    ($module:ident::{$vector:ident, $wide:ident}, $($names:ident),+; $body:expr) => {{
        let kernel = closure_over!($crate::simd::$module::$vector, $crate::simd::$module::$wide, $($names),+; $body);
        // A block of its own, so that the function's name hides nothing from the body.
        {
            #[inline(never)]
            fn $module<R>(kernel: impl FnOnce() -> R) -> R {
                kernel()
            }
            $module(kernel)
        }
    }};
    (unsafe $module:ident::{$level:ident, $vector:ident, $wide:ident}, $($names:ident),+; $body:expr) => {{
        #[allow(dead_code)]
        #[derive(Clone, Copy)]
        enum ThisCpu {}
        #[allow(unsafe_code)]
        // SAFETY: only this block can name the type, and the caller has matched on a `Backend` with these features.
        unsafe impl $crate::simd::checked::Checked<{ $crate::simd::$module::$level }> for ThisCpu {}

        let kernel = closure_over!(
            $crate::simd::$module::$vector<ThisCpu>, $crate::simd::$module::$wide<ThisCpu>, $($names),+; $body
        );
        #[allow(unsafe_code)]
        // SAFETY: the caller has matched on a `Backend`, which exists only if the CPU has the features of `$level`.
        unsafe {
            with_features!($level, kernel)
        }
    }};
}

/// Calls the closure `$kernel` in a new function with the features of a level, which makes the call unsafe.
#[allow(unused_macros)]
macro_rules! with_features {
    (AVX2, $kernel:ident) => {
        with_features!(avx2, "avx2,bmi1,bmi2,popcnt,aes,pclmulqdq", $kernel)
    };
    (VAES, $kernel:ident) => {
        with_features!(avx2_vaes, "avx2,bmi1,bmi2,popcnt,aes,pclmulqdq,vaes", $kernel)
    };
    (AVX512, $kernel:ident) => {
        with_features!(
            avx512,
            "avx2,bmi1,bmi2,popcnt,aes,pclmulqdq,vaes,avx512f,avx512bw,avx512vl,avx512vbmi2,avx512bitalg",
            $kernel
        )
    };
    (IFMA, $kernel:ident) => {
        with_features!(avx512_ifma, "avx2,bmi1,bmi2,avx512f,avx512vl,avx512ifma", $kernel)
    };
    (AES, $kernel:ident) => {
        with_features!(neon_aes, "aes", $kernel)
    };
    ($name:ident, $features:literal, $kernel:ident) => {{
        #[target_feature(enable = $features)]
        fn $name<R>(kernel: impl FnOnce() -> R) -> R {
            #[cfg(target_arch = "x86_64")]
            $crate::simd::avx2::align_stack();
            kernel()
        }
        $name($kernel)
    }};
}

/// `$body` as a closure, in which `$V` and `$W` name the two types.
macro_rules! closure_over {
    ($vector:ty, $wide:ty, $V:ident $(, $W:ident)?; $body:expr) => {{
        #[allow(unused_imports)]
        use $crate::simd::{Wide as _, Vector as _};
        type $V = $vector;
        $(type $W = $wide;)?
        $crate::backend::once(
            #[inline(always)]
            || $body,
        )
    }};
}

/// Lets a closure take an attribute.
#[inline(always)]
pub(crate) fn once<R, F: FnOnce() -> R>(kernel: F) -> F {
    kernel
}

#[cfg(test)]
mod tests {
    use super::Backend;

    #[test]
    fn a_cap_selects_its_back_end_and_never_more() {
        for backend in Backend::available() {
            assert_eq!(Backend::capped(backend.name()), backend);
            assert_eq!(Backend::capped(&std::format!(" {}\r\n", backend.name().to_uppercase())), backend);
        }
        assert_eq!(Some(Backend::capped("")), Backend::available().last());
        assert_eq!(Backend::capped("avx1024"), Backend::PORTABLE);
    }

    /// Whoever sets a cap may have a CPU or an emulator on which the faster code fails.
    #[test]
    #[cfg(all(feature = "std", target_arch = "x86_64"))]
    fn the_curves_keep_to_the_cap() {
        assert!(!Backend::PORTABLE.runs_fast_curves());
        for backend in Backend::available().filter(|backend| backend.name() != "avx512") {
            assert!(!backend.has_ifma(), "{backend:?}");
        }
    }
}
