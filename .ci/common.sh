# What .ci/run and .ci/platforms share. It is sourced.
#
# Each script is a list of steps. With no argument it runs them all, and otherwise those named.
# Builds and environments go to a temporary folder. Set CI_WORK to a folder to keep and reuse them.

set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
if [[ -n ${CI_WORK:-} ]]; then
  mkdir -p "$CI_WORK"
  work=$(cd "$CI_WORK" && pwd)
else
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
fi
# Most of a library is never imported, so compiling all of it would waste minutes.
export PIP_COMPILE=false PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1
# Put before a cargo command that only checks the bindings, and so needs no Python to link with.
WITHOUT_PYTHON=(env PYO3_NO_PYTHON=1 PYO3_BUILD_EXTENSION_MODULE=1)

fail() {
  echo "error: $*" >&2
  exit 1
}

# Fails at once if a program is missing. The second argument says what it is needed for.
require() { command -v "$1" >/dev/null || fail "$1 is not on the PATH, and is needed for $2"; }

# Runs a command that downloads, up to three times.
retry() { "$@" || { sleep 5 && "$@"; } || { sleep 30 && "$@"; }; }

# Makes an environment of conda-forge's packages in a folder, unless it is there already.
conda_environment() {
  local folder=$1
  shift
  require micromamba "these packages of conda-forge: $*"
  [[ -e $folder/.complete ]] && return
  retry micromamba create --quiet --yes --prefix "$folder" --override-channels -c conda-forge "$@"
  touch "$folder/.complete"
}

# Installs those of these Debian packages that are missing.
debian_packages() {
  require apt-get "these packages of Debian: $*"
  dpkg --status "$@" >/dev/null 2>&1 && return
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  # A source of other packages may be out of reach. If Debian's own is, the next command fails.
  "${apt[@]}" update >/dev/null 2>&1 || true
  retry "${apt[@]}" install --yes --no-install-recommends "$@" >/dev/null
}

# Runs the function step_NAME for each name. It goes on after a step fails, so that one run shows
# every failure, and fails at the end.
run_steps() {
  local name started status failed=()
  for name in "$@"; do
    declare -F "step_$name" >/dev/null ||
      fail "there is no step $name; choose from $(compgen -A function step_ | cut -c6- | xargs)"
  done
  for name in "$@"; do
    printf '\n== %s\n' "$name"
    started=$SECONDS
    # Under `if` or `||`, bash would ignore `set -e` inside the step.
    set +e
    (
      set -e
      "step_$name"
    )
    status=$?
    set -e
    ((status == 0)) || failed+=("$name")
    printf '== %s ended with status %d, after %d s\n' "$name" "$status" $((SECONDS - started))
  done
  ((${#failed[@]} == 0)) || fail "these steps failed: ${failed[*]}"
}
