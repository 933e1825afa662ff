mkdir -p "$toolchain/bin" "$toolchain/workspace"

list_files() { find . ! -type d | LC_ALL=C sort; }

# Notes what is in the workspace and the home folder, so that what an install adds can be told from it.
note_files() {
  list_files >"$TMPDIR/files-before"
  ls -A "$HOME" >"$TMPDIR/home-before"
}

# Keeps what was added since then for later runs, but for workspace paths that match the pattern.
keep_new_files() {
  list_files | LC_ALL=C comm -13 "$TMPDIR/files-before" - | grep -Ev "${1:-^$}" >"$TMPDIR/files-new" || true
  [ ! -s "$TMPDIR/files-new" ] || tar -cf - -T "$TMPDIR/files-new" | tar -xf - -C "$toolchain/workspace"
  mkdir -p "$toolchain/home"
  ls -A "$HOME" | grep -vxFf "$TMPDIR/home-before" | while read -r name; do
    cp -RP "$HOME/$name" "$toolchain/home"
  done
}
