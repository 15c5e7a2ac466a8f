"""Builds the command into a wheel, and puts its Go source into a source archive. Set GOOS and GOARCH to build for another machine."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The command is static, so one file serves glibc and musl. Go 1.26 needs macOS 12.
PLATFORMS = {
    ("linux", "amd64"): "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    ("linux", "arm64"): "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    ("darwin", "amd64"): "macosx_12_0_x86_64",
    ("darwin", "arm64"): "macosx_12_0_arm64",
    ("windows", "amd64"): "win_amd64",
    ("windows", "arm64"): "win_arm64",
}
ARCHIVED_MODULE = "go"  # the folder of a source archive that holds the Go module


class CommandHook(BuildHookInterface):
    scratch = None

    def initialize(self, version, build_data):
        module = self.find_module()
        if self.target_name == "sdist":
            for path in sources(module):
                build_data["force_include"][str(path)] = f"{ARCHIVED_MODULE}/{path.relative_to(module).as_posix()}"
            return
        system, processor = go(module, "env", "GOOS", "GOARCH").split()
        name = "epsnet.exe" if system == "windows" else "epsnet"
        if version == "editable":
            command = Path(self.root, "src", "epsnet", "bin", name)
        else:
            self.scratch = tempfile.TemporaryDirectory()
            command = Path(self.scratch.name, name)
            build_data["force_include"][str(command)] = f"epsnet/bin/{name}"
        # Git may refuse to describe a clone that belongs to another user, which would fail the build.
        go(module, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", str(command), "./cmd/epsnet")
        build_data["pure_python"] = False
        if (system, processor) in PLATFORMS:
            build_data["tag"] = "py3-none-" + PLATFORMS[system, processor]
        else:
            build_data["infer_tag"] = True

    def finalize(self, version, build_data, artifact_path):
        if self.scratch:
            self.scratch.cleanup()

    def find_module(self):
        for folder in Path(self.root, ARCHIVED_MODULE), Path(self.root).parent:
            if (folder / "cmd" / "epsnet").is_dir():
                return folder
        raise RuntimeError("the Go source is not beside this folder: install from a whole clone of epsnet, or from a wheel")


def go(module, *arguments):
    if not shutil.which("go"):
        raise RuntimeError("building epsnet needs Go 1.26 on the path: get it from https://go.dev/dl, or install a wheel of epsnet")
    environment = {**os.environ, "CGO_ENABLED": "0", "GOWORK": "off"}
    return subprocess.run(["go", *arguments], cwd=module, env=environment, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def sources(module):
    """Lists the files that the command is built from, on any machine."""
    template = "{{if and .Module .Module.Main}}{{.Dir}}{{range .EmbedFiles}}\t{{.}}{{end}}{{end}}"
    paths = []
    for line in filter(None, go(module, "list", "-deps", "-f", template, "./cmd/epsnet").splitlines()):
        folder, *embedded = line.split("\t")
        paths += [*Path(folder).iterdir(), *(Path(folder, name) for name in embedded)]
    return [path for path in paths if path.is_file() and not path.name.endswith("_test.go") and is_source(path, module)]


def is_source(path, module):
    """The module's own folder may hold a user's files too. In the others, any file may be embedded."""
    return path.parent != module or path.suffix == ".go" or path.name in ("go.mod", "go.sum")
