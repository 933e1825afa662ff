export VIRTUAL_ENV="$toolchain/venv" PATH="$toolchain/venv/bin:$toolchain/bin:$PATH"
export UV_PROJECT_ENVIRONMENT="$VIRTUAL_ENV" UV_PYTHON_DOWNLOADS=never UV_LINK_MODE=copy
export POETRY_NO_INTERACTION=1 POETRY_KEYRING_ENABLED=false
# A copy of the tree has no tags to take a version from.
export SETUPTOOLS_SCM_PRETEND_VERSION=0.0.0 PDM_BUILD_SCM_VERSION=0.0.0 PBR_VERSION=0.0.0
export POETRY_DYNAMIC_VERSIONING_BYPASS=0.0.0 UV_DYNAMIC_VERSIONING_BYPASS=0.0.0

make_environment() {
  python3 -m venv "$VIRTUAL_ENV" || exit 69
  export UV_PYTHON="$VIRTUAL_ENV/bin/python"
}

# pip says the same of a registry that is down as of a package that doesn't exist, so ask for one that does.
check_registry() {
  [ -n "$PIP_NO_INDEX" ] || python -m pip download -q --no-deps --retries 1 -d "$TMPDIR/probe" pip || exit 75
}

pip_install() {
  if [ -f requirements.lock ]; then
    grep -Eo '^[A-Za-z0-9][A-Za-z0-9._-]*==[^\\#]*' requirements.lock >"$TMPDIR/pins.txt" || true
    python -m pip install -q -c "$TMPDIR/pins.txt" "$@" && return
  fi
  python -m pip install -q "$@" || { check_registry && false; }
}

if_possible() { "$@" || true; }

# Installs the requirement $2, unless the project has brought the program $1.
ensure() { [ -x "$VIRTUAL_ENV/bin/$1" ] || pip_install "$2" || pip_install "$1"; }

# Puts a package manager on the PATH, apart from the project's packages.
supply() {
  python -m venv "$toolchain/$1" || exit 69
  "$toolchain/$1/bin/python" -m pip install -q "$2" || { check_registry && exit 1; }
  ln -s "$toolchain/$1/bin/$1" "$toolchain/bin/$1"
}

poetry_lock() {
  if poetry lock --help | grep -q -- --no-update; then poetry lock --no-update; else poetry lock; fi
}

# Later runs can't write bytecode here.
compile_packages() { python -m compileall -qq -j0 "$VIRTUAL_ENV/lib" || true; }

finish() {
  python "$toolchain/helpers/link_workspace.py"
  python -m compileall -qq "$toolchain/helpers/report"
  keep_new_files '^\./build/|/__pycache__/|^\./target/|\.lock$'
}
