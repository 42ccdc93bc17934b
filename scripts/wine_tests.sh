#!/usr/bin/env bash
# Run the tests that need no browser on a Windows Python, under Wine.
#
#   scripts/wine_tests.sh [PYTEST ARGUMENTS]
#   scripts/wine_tests.sh --python manage.py ingest     runs that Python with other arguments
#
# It needs uv, micromamba, and Debian's wine, wine64 and gcc-mingw-w64-x86-64-win32.
# The set-up is kept for the next run in WINE_TESTS_DIR, by default a folder in the user's cache.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(realpath -m "${WINE_TESTS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/dshviz-wine}")
python_dir=$scratch/python
python_version=3.11 # Python 3.12 calls a function that Wine 8 lacks.
export WINEPREFIX=$scratch/prefix WINEDEBUG=-all
export WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=" # No offers to install .NET, and no menu entries.
random_dll=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll

for program in uv micromamba wine x86_64-w64-mingw32-gcc; do
  if ! command -v "$program" >/dev/null; then
    echo "$program is not installed. The top of $0 lists what is needed." >&2
    exit 2
  fi
done
mkdir -p "$scratch"

if [ ! -f "$python_dir/python.exe" ]; then
  micromamba create --quiet --yes --prefix "$python_dir" --platform win-64 --channel conda-forge "python=$python_version"
fi

# This runs every time, so that a new dependency is installed too.
uv pip install --quiet --python-platform x86_64-pc-windows-msvc --python-version "$python_version" \
  --target "$python_dir/Lib/site-packages" --requirements pyproject.toml --extra dev

if [ ! -f "$scratch/wine-is-ready" ]; then
  wine winecfg -v win10
  # Wheels that are built with Rust get random bytes from this library, which Wine 8 lacks.
  [ -f "$random_dll" ] || x86_64-w64-mingw32-gcc -shared -o "$random_dll" -x c - -ladvapi32 <<'C'
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID data, ULONG size);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return SystemFunction036(data, size); }
C
  touch "$scratch/wine-is-ready"
fi

if [ "${1:-}" = --python ]; then
  shift
else
  set -- -m pytest --numprocesses 0 --ignore tests/browser -o "cache_dir=Z:$scratch/pytest-cache" "$@"
fi

# Wine shows the root folder as drive Z.
export WINEPATH="Z:$python_dir;Z:$python_dir/Library/bin" PYTHONPYCACHEPREFIX="Z:$scratch/bytecode"
unset PYTHONDONTWRITEBYTECODE
# Under Wine, Python cannot start unless its input and output are pipes.
true | wine "$python_dir/python.exe" "$@" 2>&1 | cat
