"""Masking's speed, on real text and on the texts that cost it most.

python -m benchmarks.masking ../shared
"""

import sys
import time
from pathlib import Path

from promptlab.core.secrets import mask

_SIZE = 20_000
# Each is repeated to fill the text.
_HARD = (
    *("password=", "password ", "DB_PASS=hunter42\n", 'key="', "://a:", "curl -", "Cookie: a=b;"),
    *("login Aa", "token a", "密码是", "-----BEGIN PRIVATE KEY-----", "mysql -", "eyJ"),
)


def seconds(text: str) -> float:
    started = time.process_time()
    mask(text)
    return time.process_time() - started


def main(corpus: Path) -> None:
    files = sorted((corpus / "data" / "audits").glob("*.jsonl"))
    lines = [line for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    started = time.process_time()
    for line in lines:
        mask(line)
    megabytes = sum(map(len, lines)) / 1e6
    print(f"Real replies: {megabytes / (time.process_time() - started):.0f} MB a second")

    for piece in _HARD:
        text = piece * (_SIZE // len(piece))
        seconds(text)  # compiles its patterns
        small, large = seconds(text), seconds(text * 10)
        print(f"{piece!r:32} {large:.2f} s for 200 kB, {large / small:.0f} times that of 20 kB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
