"""Post-quantum key exchange from lattices. The code has not been audited.

>>> kem = Kem("X25519MLKEM768")
>>> secret, public = kem.generate()
>>> ciphertext, sent = kem.encapsulate(public)
>>> received = secret.decapsulate(ciphertext)
>>> sent == received
True

A shared secret is not yet a key:

>>> len(kem.derive_key(received, public, ciphertext, b"my protocol v1"))
32

To encrypt a message to a key that lasts, seal it:

>>> key = PrivateKey.generate()
>>> sealed = key.public_key().seal(b"text", info=b"my protocol v1")
>>> key.open(sealed, info=b"my protocol v1")
b'text'

Nothing here authenticates the peer.

An argument of bytes may be any bytes-like object, contiguous or not. One that is not `bytes` is copied first, so
changing it later does no harm. No class but the exceptions can be subclassed, and secrets cannot be pickled or copied.
That stops accidents, not hostile code in the same process.
"""

from ._errors import (
    Error,
    InvalidKeyError,
    InvalidMessageError,
    InvalidValueError,
    UnknownSchemeError,
    UnsupportedError,
)
from ._latkex import Kem, PrivateKey, PublicKey, Secret, SharedSecret, __version__, backend, derive_key

__all__ = [
    "Error",
    "InvalidKeyError",
    "InvalidMessageError",
    "InvalidValueError",
    "Kem",
    "PrivateKey",
    "PublicKey",
    "Secret",
    "SharedSecret",
    "UnknownSchemeError",
    "UnsupportedError",
    "__version__",
    "backend",
    "derive_key",
]
