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

Nothing here authenticates the peer. For a key that lasts, see PrivateKey and PublicKey.
"""

from ._latkex import (
    Error,
    InvalidKeyError,
    InvalidMessageError,
    Kem,
    PrivateKey,
    PublicKey,
    Secret,
    SharedSecret,
    UnknownSchemeError,
    UnsupportedError,
    __version__,
    backend,
    derive_key,
)

__all__ = [
    "Error",
    "InvalidKeyError",
    "InvalidMessageError",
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
