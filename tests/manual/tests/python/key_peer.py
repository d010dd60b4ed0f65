"""The commands of `latkex key`, on the Python package. For tests only: it takes no care of its secrets."""

import sys
from pathlib import Path

from latkex import PrivateKey, PublicKey


def main(command: str, subject: str, *options: str) -> None:
    values = dict(zip(options[::2], options[1::2]))
    files = {flag: Path(name) for flag, name in values.items()}
    if command == "generate":
        files["--out"].write_bytes(PrivateKey.generate(subject).to_pem())
    elif command == "public" and "--der" in options:
        files["--out"].write_bytes(PrivateKey.from_pem(Path(subject).read_bytes()).public_key().to_der())
    elif command == "public":
        sys.stdout.buffer.write(PrivateKey.from_pem(Path(subject).read_bytes()).public_key().to_pem())
    elif command == "encapsulate":
        key = PublicKey.from_file_contents(Path(subject).read_bytes(), kem=values.get("--scheme"))
        ciphertext, sent = key.encapsulate()
        files["--ciphertext"].write_bytes(ciphertext)
        files["--secret"].write_bytes(bytes(sent))
    elif command == "decapsulate":
        received = PrivateKey.from_pem(Path(subject).read_bytes()).decapsulate(files["--ciphertext"].read_bytes())
        files["--secret"].write_bytes(bytes(received))
    else:
        sys.exit(f"unknown command {command}")


if __name__ == "__main__":
    main(*sys.argv[2:])
