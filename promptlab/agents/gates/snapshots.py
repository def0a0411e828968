"""A project's files at one moment, each known by the id that git would give its content.

A file is read only when its size or times have changed. What the repository has committed is left
there, and the rest is copied with its secrets masked. Files of credentials are never copied.
"""

import contextlib
import functools
import hashlib
import json
import os
import time
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from promptlab.agents.gates.masked_copies import masked_copy, unmasked
from promptlab.agents.gates.walk import project_files
from promptlab.agents.git import checkout_of, git_paths, read_blobs
from promptlab.agents.state_files import DamagedState, load, replace_file, save
from promptlab.core.integrity import files
from promptlab.core.text import unix_newlines
from promptlab.core.text.encoding import stream_encoding

Tree = dict[str, str]  # path -> digest

_UNREAD = "-"  # begins the digest of a file that is too large, or cannot be read
_MAX_BYTES = 2_000_000
# A file written this recently could be written again without its times changing.
_SETTLED_NS = 2_000_000_000
_GRACE_SECONDS = 3600


def digest_of(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


def is_exact(digest: str) -> bool:
    """Whether it stands for a file's content, and not only for its size and times."""
    return not digest.startswith(_UNREAD)


class Snapshots:
    def __init__(self, root: Path, folder: Path) -> None:
        self._root = root
        self._blobs = folder / "blobs"
        self._cache = folder / "digests.json"
        self._trees: dict[str, Tree] = {}

    def take(self, globs: Collection[str] = (), also: Iterable[str] = ()) -> str:
        """The id of the project as it is now; equal projects have equal ids.

        From now on it has the hidden folders that `globs` name, and the files in `also`.
        """
        cached = load(self._cache) or {}
        known: dict[str, list[str]] = cached.get("files", {})
        # Once a hidden folder has been named, every snapshot must list it alike.
        named = {part for glob in globs for part in glob.split("/") if part.startswith(".")}
        hidden = sorted((named - {".", "..", ".git"}).union(cached.get("hidden", ())))
        watched = {path for path, row in known.items() if row[2]}.union(also)
        committed = functools.cache(self._committed)
        if not cached:
            # Tools keep their state in hidden folders, so only committed files count there.
            paths = (path for same in committed().values() for path in same)
            watched.update(path for path in paths if "/." in f"/{files.folder_of(path)}")
        seen = {}
        settled = time.time_ns() - _SETTLED_NS
        for path, status in project_files(self._root, watched, hidden):
            stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            row = known.get(path)
            if row is None or row[0] != stamp:
                data = self._on_disk(path) if status.st_size <= _MAX_BYTES else None
                digest = f"{_UNREAD}{stamp}" if data is None else digest_of(data)
                is_new = row is None or row[1] != digest
                if data is not None and is_new and digest not in committed():
                    self._copy(path, digest, data)
                is_settled = status.st_ctime_ns < settled
                is_watched = path in watched or files.may_matter(path)
                row = [stamp if is_settled else "", digest, "watched" if is_watched else ""]
            seen[path] = row
        if {"files": seen, "hidden": hidden} != cached:
            save(self._cache, {"files": seen, "hidden": hidden})
        return self.add({path: row[1] for path, row in seen.items()})

    def add(self, tree: Tree) -> str:
        tree_id = self.put(json.dumps(tree, sort_keys=True).encode())
        self._trees[tree_id] = tree
        return tree_id

    def tree(self, tree_id: str) -> Tree:
        if tree_id not in self._trees:
            self._trees[tree_id] = json.loads(self.get(tree_id))
        return self._trees[tree_id]

    def changed_paths(self, old_id: str, new_id: str) -> list[str]:
        if old_id == new_id:
            return []
        return sorted({path for path, _ in self.tree(old_id).items() ^ self.tree(new_id).items()})

    def with_files(self, tree_id: str, digests: Mapping[str, str]) -> str:
        """The tree with other versions of some files. An empty digest removes its file."""
        merged = {**self.tree(tree_id), **digests}
        return self.add({path: digest for path, digest in merged.items() if digest})

    def contents(self, digests: Mapping[str, str]) -> dict[str, bytes]:
        """By path. A file that cannot be had byte for byte is left out."""
        found = self._best_contents(digests)
        return {path: data for path, data in found.items() if digest_of(data) == digests[path]}

    def texts(self, tree_id: str, paths: Iterable[str]) -> dict[str, str]:
        """Of those that exist. The text is empty for a file that is not text, or was not kept."""
        tree = self.tree(tree_id)
        digests = {path: tree[path] for path in paths if path in tree}
        found = self._best_contents(digests)
        for path in digests.keys() - found.keys():
            is_code = files.language(path) and not self._is_credential(path)
            was_kept = is_code and is_exact(digests[path])
            if was_kept:
                raise DamagedState(str(self._blobs / digests[path]))
        return {path: _as_text(found.get(path, b"")) for path in digests}

    def keep(self, path: str, data: bytes) -> str:
        """The digest of a version of a file that is neither on disk nor in git."""
        self._copy(path, digest_of(data), data)
        return digest_of(data)

    def put(self, data: bytes, name: str = "") -> str:
        path = self._blobs / (name or digest_of(data))
        try:
            os.utime(path)
        except FileNotFoundError:
            replace_file(path, zlib.compress(data, 1))
        return path.name

    def get(self, blob_id: str) -> bytes:
        try:
            return zlib.decompress((self._blobs / blob_id).read_bytes())
        except (OSError, zlib.error):
            raise DamagedState(str(self._blobs / blob_id)) from None

    def prune(self, trees: Iterable[str], blobs: Iterable[str]) -> None:
        """Delete what none of these needs, sparing what a running process may be about to name."""
        needed = {row[1] for row in (load(self._cache) or {}).get("files", {}).values()}
        needed.update(blobs)
        for tree_id in set(trees) - {""}:
            needed.update([tree_id, *self.tree(tree_id).values()])
        for path in self._blobs.glob("*"):
            with contextlib.suppress(OSError):
                if path.name not in needed and path.stat().st_mtime < time.time() - _GRACE_SECONDS:
                    path.unlink()

    def _best_contents(self, digests: Mapping[str, str]) -> dict[str, bytes]:
        found = {}
        for path, digest in digests.items():
            current = self._on_disk(path) or b""
            if digest_of(current) == digest:
                found[path] = current
            elif (self._blobs / digest).is_file():
                found[path] = unmasked(self.get(digest), current)
        inexact = {p: d for p, d in digests.items() if p not in found or digest_of(found[p]) != d}
        in_git = read_blobs(self._root, set(filter(is_exact, inexact.values())))
        return found | {path: in_git[d] for path, d in inexact.items() if d in in_git}

    def _on_disk(self, path: str) -> bytes | None:
        try:
            # A Path would cost as much as the read.
            with open(f"{self._root}/{path}", "rb", buffering=0) as file:  # noqa: PTH123
                # `read` allocates all that it is asked for, so ask for no more than there is.
                return file.read(min(os.fstat(file.fileno()).st_size, _MAX_BYTES) + 1)
        except OSError:
            return None

    def _committed(self) -> dict[str, list[str]]:
        """The paths of each blob."""
        listed = git_paths(self._root, "ls-tree", "-rz", "HEAD") if checkout_of(self._root) else []
        paths = defaultdict(list)
        for entry in listed:
            header, _, path = entry.partition("\t")
            paths[header.rpartition(" ")[2]].append(path)
        return paths

    def _copy(self, path: str, digest: str, data: bytes) -> None:
        name = files.base_name(path)
        # Tools keep their keys in files with a leading dot, or with no suffix.
        has_a_plain_name = "." in name[1:] and not name.startswith(".")
        is_known = files.is_config(path) or files.is_only_tests(path) or data.startswith(b"#!")
        is_plain = is_known or has_a_plain_name or bool(files.language(path))
        is_wanted = is_plain and not self._is_credential(path)
        if is_wanted and (b"\0" not in data[:4096] or files.may_matter(path)):
            self.put(masked_copy(data), name=digest)

    def _is_credential(self, path: str) -> bool:
        file = self._root / path
        target = file.resolve().name if file.is_symlink() else ""
        return files.is_credential(path) or files.is_credential(target)


def _as_text(data: bytes) -> str:
    text = data.decode(stream_encoding(data), "replace")
    return "" if "\0" in text else unix_newlines(text)
