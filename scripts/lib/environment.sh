# Sourced by the scripts: creates the conda environment when it is missing or out of date, and builds in it.
# Progress goes to standard error, so that `scripts/run ... --json` prints nothing but the JSON.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
prefix=$root/build/env

fail() {
  echo "error: $*" >&2
  exit 2
}

case $(uname -sm) in
  "Linux x86_64") platform=linux-64 ;;
  "Linux aarch64") platform=linux-aarch64 ;;
  *) fail "tandem builds on Linux for x86-64 and aarch64; this machine is $(uname -sm)." ;;
esac

download_micromamba() {
  local url=https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$platform
  echo "Downloading micromamba from $url" >&2
  mkdir -p "$(dirname "$1")"
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --output "$1.part" "$url"
  else
    wget --quiet --output-document "$1.part" "$url"
  fi || fail "could not download micromamba with curl or wget. Install micromamba, mamba or conda, and try again."
  chmod +x "$1.part"
  mv "$1.part" "$1"
}

create_environment() {
  local installer packages
  # Named one by one, since `env create` has no way to keep other channels out that all three installers honour.
  mapfile -t packages < <(sed -n "/^dependencies:/,\$ { s/linux-64=/$platform=/; s/^ *- \([^ ]*\).*/\1/p }" \
    "$root/environment.yml")

  if ! installer=$(command -v micromamba || command -v mamba || command -v conda); then
    installer=$root/build/tools/micromamba
    [[ -x $installer ]] || download_micromamba "$installer"
  fi

  echo "Creating the build environment in build/env with ${installer##*/}" >&2
  rm -rf "$prefix"
  "$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}" >&2 ||
    fail "${installer##*/} could not create the environment; see its message above."
  cp "$root/environment.yml" "$prefix/created-from.yml"
}

enter_environment() {
  cmp -s "$root/environment.yml" "$prefix/created-from.yml" || create_environment
  export PATH=$prefix/bin:$PATH
}

# build TARGET...: shows progress on a terminal, and elsewhere only a failure.
build() {
  local log=$root/build/build.log
  enter_environment
  if [[ ! -f $root/build/release/build.ninja ]]; then
    echo "Building tandem; the first time takes a few minutes" >&2
    cmake -S "$root" --preset release >"$log" 2>&1 || { cat "$log" >&2 && fail "CMake could not configure the build."; }
  fi
  if [[ -t 2 ]]; then
    cmake --build "$root/build/release" --target "$@" >&2 || fail "the build failed."
  else
    cmake --build "$root/build/release" --target "$@" >"$log" 2>&1 || { cat "$log" >&2 && fail "the build failed."; }
  fi
}
