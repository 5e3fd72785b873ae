#!/usr/bin/env bash
# Run the kernels' tests on an emulated Arm processor. It needs Debian 12 or later on x86-64, and no root.
#
# Usage: scripts/test_on_arm.sh FOLDER [arguments of pytest]
#
# FOLDER keeps the emulator, Debian's arm64 Python, its packages and its compiled kernels for the next run.
# FOLDER/python runs that Python. An emulator does not show Arm's weaker ordering of memory, nor its speed.
set -euo pipefail
[ $# -ge 1 ] || { echo "usage: $0 FOLDER [arguments of pytest]" >&2 && exit 2; }
command -v apt-get >/dev/null || { echo "$0: error: apt-get is not on the path; run this on Debian" >&2 && exit 1; }
mkdir -p "$1"
folder=$(realpath "$1")
shift
cd "$(dirname -- "$(realpath -- "$0")")/.."

# unpack ARCHITECTURE PACKAGE...: with lists of its own, apt fetches all that they need, and installs nothing.
unpack() {
    local state=$folder/apt-$1 root=$folder/$1
    [ -d "$root" ] && return
    mkdir -p "$state"/{lists,archives}/partial
    touch "$state/status"
    local apt=(apt-get -qq -o "APT::Architecture=$1" -o "APT::Architectures=$1" -o Debug::NoLocking=1
        -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state")
    "${apt[@]}" update
    "${apt[@]}" install --yes --download-only --no-install-recommends "${@:2}"
    for package in "$state"/archives/*.deb; do dpkg-deb --extract "$package" "$root.partial"; done
    mv "$root.partial" "$root"
    rm -r "$state"
}
unpack amd64 qemu-user-static
unpack arm64 python3 libstdc++6

version=$(readlink "$folder/arm64/usr/bin/python3")
if ! cmp -s setup.cfg "$folder/setup.cfg"; then
    # uv can choose wheels for another system; pip would follow this one's markers.
    python3 -m venv "$folder/uv"
    "$folder/uv/bin/pip" install --quiet --disable-pip-version-check uv
    "$folder/uv/bin/uv" pip install --quiet --python-platform aarch64-manylinux_2_28 --python-version "${version#python}" \
        --python "$folder/uv" --target "$folder/packages" --requirements setup.cfg pytest hypothesis
    cp setup.cfg "$folder/setup.cfg"
fi

cat >"$folder/python" <<END
#!/usr/bin/env bash
export PYTHONHOME=${folder@Q}/arm64/usr PYTHONPATH=${PWD@Q}:${folder@Q}/packages NUMBA_CACHE_DIR=${folder@Q}/kernels
export NUMBA_CPU_NAME=neoverse-n1 NUMBA_CPU_FEATURES=  # LLVM would read the host's /proc/cpuinfo.
# With this script for its name, Python starts its children in the emulator too.
exec ${folder@Q}/amd64/usr/bin/qemu-aarch64-static -cpu neoverse-n1 -L ${folder@Q}/arm64 -0 "\$0" \\
    ${folder@Q}/arm64/usr/bin/python3 "\$@"
END
chmod +x "$folder/python"

[ $# -ge 1 ] || set -- tests/native/test_{simd,octets}.py tests/factorization/test_{cpu,panels}.py \
    tests/counting/test_engine.py tests/training/test_{update,minibatches,glove}.py
exec "$folder/python" -m pytest "$@"
