"""A report's folder. Only what a report wrote is replaced, and all of it or none."""

import hashlib
import json
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from oddsmith.errors import BadInput
from oddsmith.files import PathLike, read_text

MANIFEST = ".oddsmith-report.json"
_OWN_NAME = re.compile(r"(charts/|data/)?[a-z0-9-]+\.(html|md|svg|csv|toml)")


class Folder:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).expanduser()

    def check(self, names: Iterable[str]) -> list[str]:
        """Refuse if writing these would cost the user a file. Else, the last report's files."""
        with self._writing():
            written = self._manifest()
            for name in dict.fromkeys([*written, *names]):
                self._check_file(self.path / name, written.get(name))
            nearest = next(p for p in (self.path, *self.path.absolute().parents) if p.exists())
            tempfile.TemporaryFile(dir=nearest).close()
            return [name for name in written if (self.path / name).exists()]

    def _check_file(self, file: Path, digest: str | None) -> None:
        for parent in file.parents:
            if parent.exists() and not parent.is_dir():
                raise BadInput(f"{parent}: is a file, not a folder. Choose another --out.")
        if not file.exists() and not file.is_symlink():
            return
        if digest is None or file.is_symlink() or not file.is_file():
            raise BadInput(
                f"{file}: is in the way, and no report wrote it. Move it, or choose another --out."
            )
        if _digest(file.read_bytes()) != digest:
            raise BadInput(
                f"{file}: has been edited since the report wrote it. "
                "Move it or delete it, or choose another --out."
            )

    def _manifest(self) -> dict[str, str]:
        file = self.path / MANIFEST
        if not file.exists():
            return {}
        with suppress(ValueError, RecursionError):
            written = json.loads(read_text(file))
            if isinstance(written, dict) and all(map(_OWN_NAME.fullmatch, written)):
                return written
        raise BadInput(
            f"{file}: is not a report's list of its files. Delete it, or choose another --out."
        )

    def replace_with(self, files: Mapping[str, bytes]) -> None:
        old = self.check(files)  # again, since the work took time
        digests = {name: _digest(content) for name, content in sorted(files.items())}
        files = {**files, MANIFEST: (json.dumps(digests, indent=1) + "\n").encode()}
        old += [MANIFEST] * (self.path / MANIFEST).exists()
        with self._writing():
            self.path.mkdir(parents=True, exist_ok=True)
            draft = Path(tempfile.mkdtemp(".part", ".", self.path))
            moves = [(self.path / name, draft / "old" / name) for name in old]
            moves += [(draft / "new" / name, self.path / name) for name in files]
            try:
                for name, content in files.items():
                    (draft / "new" / name).parent.mkdir(parents=True, exist_ok=True)
                    (draft / "new" / name).write_bytes(content)
                _move_all(moves)
            except BaseException:
                # If even the undoing failed, the draft holds the only copy of the old report.
                if not any(file.is_file() for file in (draft / "old").rglob("*")):
                    shutil.rmtree(draft)
                raise
            shutil.rmtree(draft)
        for emptied in {(self.path / name).parent for name in old} - {self.path}:
            with suppress(OSError):
                emptied.rmdir()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise BadInput(
                f"{self.path}: cannot be written ({error.strerror}). Choose another --out."
            ) from None


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """Every move, or after a fault or Ctrl-C, none."""
    begun = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            begun.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        raise


def _digest(content: bytes) -> str:
    # Git on Windows rewrites line ends, and that is no edit.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
