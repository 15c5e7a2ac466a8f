#!/usr/bin/env bash
# Installs the package from a wheel and from a git URL, each into a new environment outside the checkout, and runs the README's
# Python example there with no Go on the path. The wheel is built from the source archive, which tests that too.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset EPSNET PYTHONPATH
export PIP_NO_INDEX=1 PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore PIP_QUIET=1
sed -n '/^```python$/,/^```$/{/^```/!p}' README.md >"$scratch/example.py"
grep -q 'epsnet.compile' "$scratch/example.py"

# A clone of the files as they stand, so that changes are tested before they are committed.
git init --quiet "$scratch/clone"
git --git-dir="$scratch/clone/.git" --work-tree=. add --all
git -C "$scratch/clone" -c user.name=CI -c user.email=ci@example.com -c commit.gpgsign=false commit --quiet --message=Snapshot

(cd python && "$EPSNET_BARE_PYTHON" -m hatchling build --target sdist --directory "$scratch")
cd "$scratch"
"$EPSNET_BARE_PYTHON" -m pip wheel --no-build-isolation --no-deps epsnet-*.tar.gz

# try NAME REQUIREMENT [COMMAND...] installs the requirement, with pip run through the command if there is one.
try() {
	local environment=$scratch/$1
	"$EPSNET_BARE_PYTHON" -m venv --system-site-packages --without-pip "$environment"
	"${@:3}" "$environment/bin/python" -m pip install --no-build-isolation "$2"
	mkdir "$environment/work"
	(
		cd "$environment/work"
		PATH=$environment/bin
		[[ $(python ../../example.py) == *" proved" ]]
		epsnet verify net.onnx
	)
}
try from-wheel epsnet-*.whl env PATH=
try from-git "git+file://$scratch/clone#subdirectory=python"
