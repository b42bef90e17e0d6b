"""Copies the libraries that an installed tandem needs out of the build's environment, so that it needs none.

The copies get names of their own. A process that has loaded an older libstdc++ or another protobuf already, as Python
has once NumPy or onnx is imported, would otherwise give tandem that one.
"""

import argparse
import json
import shutil
import struct
import subprocess
from pathlib import Path

# A process must have one unwinder, so this stays the system's.
SHARED = {"libgcc_s.so.1"}


def private_name(library: str) -> str:
    return library.replace(".so", "-tandem.so", 1)


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def make_unique_symbols_weak(path: Path) -> None:
    """The loader merges GNU_UNIQUE symbols across the whole process, which would cross-wire two libstdc++."""
    dynamic_symbols, unique, weak, symbol_size, info_offset = 11, 10, 2, 24, 4
    elf = bytearray(path.read_bytes())
    table, entry_size, entries = struct.unpack_from("<40xQ10xHH", elf)
    for header in range(table, table + entry_size * entries, entry_size):
        kind, start, size = struct.unpack_from("<4xI16xQQ", elf, header)
        if kind == dynamic_symbols:
            for info in range(start + info_offset, start + size, symbol_size):
                if elf[info] >> 4 == unique:
                    elf[info] = weak << 4 | elf[info] & 0xF
    path.write_bytes(elf)


class Vendor:
    def __init__(self, environment: Path, folder: Path) -> None:
        self.environment = environment
        self.folder = folder
        self.copied: set[str] = set()

    def patchelf(self, path: Path, *arguments: str) -> str:
        command: list[Path | str] = [self.environment / "bin/patchelf", *arguments, path]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()

    def adopt(self, path: Path) -> None:
        """Leads a file to private copies of what it needs from the environment."""
        needed = [name for name in self.patchelf(path, "--print-needed").split() if self.provides(name)]
        for name in needed:
            self.copy(name)
        renames = [word for name in needed for word in ("--replace-needed", name, private_name(name))]
        if renames:
            self.patchelf(path, *renames)
        folders = self.patchelf(path, "--print-rpath").split(":")
        kept = [folder for folder in folders if folder and not (Path(folder) / "../conda-meta").exists()]
        self.patchelf(path, "--set-rpath", ":".join(kept or ["$ORIGIN"]))
        make_unique_symbols_weak(path)

    def provides(self, name: str) -> bool:
        return name not in SHARED and (self.environment / "lib" / name).exists()

    def copy(self, name: str) -> None:
        if name in self.copied:
            return
        self.copied.add(name)
        target = self.folder / private_name(name)
        target.unlink(missing_ok=True)
        shutil.copyfile(self.environment / "lib" / name, target)
        subprocess.run([next(self.environment.glob("bin/*-gnu-strip")), "--strip-debug", target], check=True)
        self.patchelf(target, "--set-soname", target.name, "--remove-rpath")
        self.adopt(target)

    def credits(self) -> str:
        files = {f"lib/{name}" for name in self.copied}
        packages = [json.loads(path.read_text()) for path in sorted(self.environment.glob("conda-meta/*.json"))]
        used = [package for package in packages if files.intersection(package["files"])]
        lines = [f"{package['name']} {package['version']}: {package['license']}\n" for package in used]
        return "lib/tandem holds libraries from these packages of conda-forge:\n\n" + "".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment", type=Path)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("installed", type=Path, nargs="+")
    options = parser.parse_args()

    vendor = Vendor(options.environment, options.prefix / "lib/tandem")
    for path in filter(is_elf, options.installed):
        vendor.adopt(path)
    (options.prefix / "share/tandem/THIRD_PARTY.txt").write_text(vendor.credits())


if __name__ == "__main__":
    main()
