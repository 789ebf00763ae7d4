# Sourced by scripts/test-package and scripts/test-python, from the top of the checkout.

root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Shows a command's output only if it fails.
quietly() {
  "$@" >"$scratch/log" 2>&1 || { cat "$scratch/log" && echo "Failed: $*" && exit 1; } >&2
}

fail() {
  echo "Failed: $*" >&2
  exit 1
}

# prints TEXT COMMAND...
prints() {
  quietly "${@:2}"
  grep -qF -- "$1" "$scratch/log" || { cat "$scratch/log" && fail "${*:2} did not print: $1"; }
}

# Runs a command that builds Tine, with the release build's objects in place of compiling them.
reusing() {
  TINE_OBJECTS=$root/build CMAKE_CXX_COMPILER_LAUNCHER=$root/tests/package/reuse-object "$@"
}

# Makes $scratch/tine a git repository of the working tree, with its changes.
snapshot() {
  mkdir "$scratch/tine"
  git ls-files -z --cached --others --exclude-standard |
    tar --null --files-from - --ignore-failed-read -c | tar -x -C "$scratch/tine"
  git -C "$scratch/tine" init --quiet --initial-branch main
  git -C "$scratch/tine" add --all
  git -C "$scratch/tine" -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false \
    commit --quiet --message snapshot
}

prices='Aurel AH-500 headphones: $169.00 at walmart, $179.99 at amazon'
