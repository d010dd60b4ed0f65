//! The one way in which latkex reads its `LATKEX_*` variables.

use std::ffi::OsString;

/// The value of an environment variable, unless the program has more privilege than whoever set its environment.
pub fn variable(name: &str) -> Option<OsString> {
    if is_privileged() { None } else { std::env::var_os(name) }
}

/// The kernel sets `AT_SECURE` for setuid, setgid, file capabilities and security modules' transitions. It stays set
/// when the program changes its ids, and reading it takes no system call.
#[cfg(any(target_os = "linux", target_os = "android"))]
#[allow(unsafe_code, reason = "a C boundary")]
fn is_privileged() -> bool {
    use core::ffi::c_ulong;

    const AT_SECURE: c_ulong = 23;
    // SAFETY: this is getauxval(3)'s signature, and it takes any number.
    unsafe extern "C" {
        safe fn getauxval(kind: c_ulong) -> c_ulong;
    }
    getauxval(AT_SECURE) != 0
}

#[cfg(not(any(target_os = "linux", target_os = "android")))]
#[allow(unsafe_code, reason = "a C boundary")]
fn is_privileged() -> bool {
    #[cfg(any(target_vendor = "apple", target_os = "freebsd", target_os = "netbsd", target_os = "openbsd"))]
    {
        // SAFETY: this is issetugid(2)'s signature, and it cannot fail.
        unsafe extern "C" {
            safe fn issetugid() -> core::ffi::c_int;
        }
        issetugid() != 0
    }
    // On any other Unix we can't tell, and so trust no variable.
    #[cfg(not(any(target_vendor = "apple", target_os = "freebsd", target_os = "netbsd", target_os = "openbsd")))]
    {
        cfg!(unix)
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::variable;

    #[test]
    fn an_ordinary_program_reads_its_variables() {
        assert_eq!(variable("PATH"), Some(std::env::var_os("PATH").unwrap()));
        assert_eq!(variable("LATKEX_NO_SUCH_VARIABLE"), None);
    }
}
