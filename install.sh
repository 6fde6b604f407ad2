#!/bin/sh
# Downloads one version of kustochart, checks its SHA-256 sum, and installs it.
set -eu

usage() {
  cat <<USAGE
Usage: install.sh [OPTIONS]

  --version VERSION    the version to install (default: $version)
  --repository WHERE   where it is released: OWNER/NAME on github.com, or a URL${repository:+ (default: $repository)}
  --to PATH            the file to write, or its folder with a final / (default: ~/.local/bin/)
  --sha256 SUM         the archive's sum (default: the one in the release's SHA256SUMS)
USAGE
}

fail() {
  printf 'error: %s\n  help: %s\n' "$1" "$2" >&2
  exit 1
}

read_options() {
  version=0.5.0
  # scripts/build-archives fills this in, in the copy that is released.
  repository=
  to=
  sum=
  while [ $# -gt 0 ]; do
    case $1 in
      -h | --help) usage && exit ;;
      --version=* | --repository=* | --to=* | --sha256=*) option=${1%%=*} value=${1#*=} ;;
      --version | --repository | --to | --sha256)
        [ $# -gt 1 ] || fail "$1 needs a value" "see --help"
        option=$1 value=$2
        shift
        ;;
      *) fail "there is no option $1" "see --help" ;;
    esac
    shift
    case $option in
      --version) version=${value#v} ;;
      --repository) repository=${value%/} ;;
      --to) to=$value ;;
      --sha256) sum=$(echo "${value#sha256:}" | tr A-F a-f) ;;
    esac
  done

  matches "$version" '[0-9]+\.[0-9]+\.[0-9]+([-+][0-9A-Za-z.+-]+)?' ||
    fail "\`$version\` is not a version" "name one release, like 1.2.3"
  matches "$sum" '([0-9a-f]{64})?' ||
    fail "\`$sum\` is not a SHA-256 sum" "take the archive's 64 digits from the release's SHA256SUMS"
  if matches "$repository" '[A-Za-z0-9._-]+/[A-Za-z0-9._-]+'; then
    repository=https://github.com/$repository
  fi
  matches "$repository" 'https?://[^ ]+' ||
    fail "cannot tell where kustochart is released" "pass --repository with OWNER/NAME on github.com, or a URL"
  : "${to:=${HOME:?pass --to}/.local/bin/}"
  case $to in /*) ;; *) to=./$to ;; esac
  if [ -d "$to" ] || [ "$to" != "${to%/}" ]; then
    to=${to%/}/kustochart
  fi
}

matches() {
  printf '%s\n' "$1" | grep -Eqx "$2"
}

# As GOOS_GOARCH.
platform() {
  case $(uname -sm) in
    'Linux x86_64') echo linux_amd64 ;;
    'Linux aarch64' | 'Linux arm64') echo linux_arm64 ;;
    'Darwin x86_64') echo darwin_amd64 ;;
    'Darwin arm64') echo darwin_arm64 ;;
    *) fail "there is no binary for $(uname -sm)" "build it with \`cargo install --locked --git $repository\`" ;;
  esac
}

download() {
  url=$repository/releases/download/v$version/$1
  # A redirect may not lead from HTTPS to plain HTTP.
  curl --fail --silent --show-error --location --proto-redir "=https,${url%%:*}" \
    --connect-timeout 15 --speed-time 60 --speed-limit 1 --retry 3 --output "$scratch/$1" "$url" ||
    fail "cannot download $url" "check that $repository has released v$version, and can be read without a login"
}

# macOS has only shasum, and Alpine only sha256sum.
sum_of() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1" | cut -d ' ' -f 1
}

main() {
  read_options "$@"
  command -v curl >/dev/null || fail "curl is not on PATH" "install it"
  archive=kustochart_${version}_$(platform).tar.gz
  scratch=$(mktemp -d)
  # The binary is tried beside its place and then renamed, so an earlier one survives any failure.
  staged=$to.new.$$
  trap 'rm -rf "$scratch" "$staged"' EXIT
  trap 'exit 1' HUP INT TERM

  if [ -z "$sum" ]; then
    download SHA256SUMS
    sum=$(awk -v name="$archive" '$2 == name { print $1 }' "$scratch/SHA256SUMS")
    [ -n "$sum" ] || fail "the release's SHA256SUMS does not list $archive" "choose another --version"
  fi
  download "$archive"
  found=$(sum_of "$scratch/$archive")
  [ "$found" = "$sum" ] ||
    fail "$archive has the sum $found, and should have $sum" "nothing was installed; if this happens again, do not trust that download"

  tar -xzf "$scratch/$archive" -C "$scratch" kustochart
  { mkdir -p "$(dirname "$to")" && cp "$scratch/kustochart" "$staged" && chmod 755 "$staged"; } ||
    fail "cannot write $to" "choose another place with --to"
  [ "$("$staged" --version)" = "kustochart $version" ] ||
    fail "the binary in $archive does not run here as kustochart $version" "nothing was installed; check that programs may run in $(dirname "$to")"
  mv -f "$staged" "$to"
  echo "Installed kustochart $version as $to"
}

# Nothing runs unless the script has arrived whole.
main "$@"
