#!/bin/sh
# Installs pylibfreenect2 into PYTHON's environment, against the libfreenect2 that is installed under PREFIX.
set -eu

fail() {
    echo "Error: $1" >&2
    echo "docs/sensors.md says what libfreenect2 must have." >&2
    exit 2
}

[ $# -eq 2 ] || fail "usage: $0 PYTHON PREFIX"
python=$1
config=$2/include/libfreenect2/config.h

has() {
    grep -q "^#define LIBFREENECT2_$1" "$config"
}

[ -f "$config" ] || fail "no libfreenect2 under $2 ($config is missing); set LIBFREENECT2_PREFIX"
prefix=$(cd "$2" && pwd)
[ -e "$prefix/lib/libfreenect2.so" ] || [ -e "$prefix/lib/libfreenect2.dylib" ] ||
    fail "$prefix/lib has no shared libfreenect2"
has THREADING_STDLIB ||
    fail "this libfreenect2 lacks C++11 threads (ENABLE_CXX11), so waiting for a lost sensor would hang for ever"
has WITH_OPENCL_SUPPORT || has WITH_CUDA_SUPPORT ||
    echo "Warning: this libfreenect2 has neither OpenCL nor CUDA, and will manage about 5 frames a second." >&2

# The binding dates from 2020 and builds only with these tools, so they get an environment of their own.
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
"$python" -m venv "$build/env"
"$build/env/bin/pip" install --quiet "Cython==0.29.37" "numpy>=2,<2.5" "setuptools<82" wheel
LIBFREENECT2_INSTALL_PREFIX=$prefix LDFLAGS="-Wl,-rpath,$prefix/lib ${LDFLAGS:-}" "$build/env/bin/pip" wheel \
    --no-build-isolation --no-cache-dir --no-deps --wheel-dir "$build" "pylibfreenect2==0.1.4"

# It imports pkg_resources, which setuptools 82 removed.
"$python" -m pip install --quiet "setuptools<82"
"$python" -m pip install --quiet --force-reinstall --no-deps "$build"/pylibfreenect2-*.whl
"$python" -W ignore -c "import pylibfreenect2"
echo "pylibfreenect2 is installed. Next: depthid doctor"
