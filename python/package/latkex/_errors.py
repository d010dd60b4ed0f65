"""The family of exceptions. They are written in Python, because some have two bases."""


class Error(Exception):
    """Whatever latkex refuses, except an argument of the wrong type."""


class InvalidValueError(Error, ValueError):
    """An argument has the right type, but was refused."""


class UnknownSchemeError(InvalidValueError):
    """No scheme has this name, or these parameters."""


class InvalidMessageError(InvalidValueError):
    """A peer's raw public key, ciphertext or sealed message was refused."""


class InvalidKeyError(InvalidValueError):
    """A key file, a seed or a raw secret key was refused."""


class UnsupportedError(InvalidValueError):
    """The scheme does not offer this operation, or latkex lacks this KDF or AEAD."""


# Tracebacks and pickles give the public name.
for _class in (Error, InvalidValueError, UnknownSchemeError, InvalidMessageError, InvalidKeyError, UnsupportedError):
    _class.__module__ = "latkex"
