# Sourced by scripts/test-package, test-python and test-install, from the top of the checkout.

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

# Sets `other_boost` to the headers of a Boost that apt has and that is not installed.
unpack_other_boost() {
  local folder=$root/build/other-boost own package
  other_boost=$folder/usr/include
  [[ ! -d $folder ]] || return 0
  own=$(dpkg-query --search /usr/include/boost/version.hpp | cut -d: -f1)
  package=$(apt-cache search --names-only '^libboost[0-9.]+-dev$' | cut -d' ' -f1 | grep -vxF "$own" | head -1) ||
    fail "apt knows no Boost but $own; apt-get update may help"
  (cd "$scratch" && quietly apt-get download "$package")
  dpkg-deb --extract "$scratch/$package"_*.deb "$folder.part" && mv "$folder.part" "$folder"
}

request="Compare prices for the Aurel AH-500 headphones, the Korvo K2 keyboard and the Aurel AH-900"
prices='Aurel AH-500 headphones: $169.00 at walmart, $179.99 at amazon'
