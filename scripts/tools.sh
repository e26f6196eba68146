# shellcheck shell=bash
# Finds the programs that the build needs, installs them if it may, or says in one line what to install.
# Sourced with $root set to the checkout. It writes only to stderr, and works in macOS's bash 3.2.
: "${root:?}"

readonly JDK_VERSION=25
readonly NODE_VERSION=18
# One version, as each formats a little differently.
readonly CLANG_FORMAT=clang-format-19

say() { echo "ebb: $*" >&2; }

die() {
  say "$*"
  exit 1
}

# usage: skipped CHECK WHAT_IT_NEEDS
skipped() {
  [[ ${CI:-} != true ]] || die "$1 needs $2, and CI may not skip it"
  echo "SKIPPED: $1 needs $2" >&2
}

have() { PATH=$PATH:/usr/sbin:/sbin command -v "$1" >/dev/null; }

on_linux() { [[ $OSTYPE == linux* ]]; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo -n "$@"; fi
}

# Succeeds if apt can be used without a password, and has fresh lists.
apt_ready() {
  [[ -z ${apt_updated:-} ]] || return 0
  have apt-get && as_root true 2>/dev/null || return 1
  # One broken source fails the update, though the others may serve.
  as_root apt-get -qq update >/dev/null 2>&1 </dev/null || true
  apt_updated=yes
}

apt_install() {
  apt_ready && apt-get --simulate install "$@" >/dev/null 2>&1 || return 1
  say "installing $*"
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "$@" >/dev/null </dev/null
}

# usage: need PROGRAM PACKAGE
need() {
  have "$1" || apt_install "$2" || die "$1 is missing: install the package $2"
}

debian_mirror() {
  apt_ready || true
  # shellcheck disable=SC2016 # apt fills it in
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

# usage: use_debian SUITE ARCH DIR    Sets debian to the options by which apt reads another Debian release from this
# machine's mirror, with its state in DIR. It is only for downloading.
use_debian() {
  mkdir -p "$3/lists/partial" "$3/archives/partial"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(debian_mirror) $1 main" >"$3/sources.list"
  : >"$3/status"
  debian=(-qq -o APT::Sandbox::User=root -o "APT::Architecture=$2" -o "APT::Architectures=$2" -o "Dir::Cache=$3"
    -o "Dir::Etc::SourceList=$3/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$3/lists"
    -o "Dir::State::status=$3/status")
  apt-get "${debian[@]}" update >/dev/null </dev/null
}

# usage: download_kernel SERIES FLAVOUR FILE    Saves Debian's newest package of a kernel, such as 6.1 cloud-amd64.
download_kernel() {
  local state package suite status=0
  case $1 in
    5.10) suite=bullseye ;;
    6.1) suite=bookworm ;;
    6.12) suite=trixie ;;
    *) suite=sid ;;
  esac
  state=$(mktemp -d)
  use_debian "$suite" "${2##*-}" "$state" &&
    package=$(apt-cache "${debian[@]}" pkgnames "linux-image-$1." |
      grep -E -- "^linux-image-[0-9.]+(-[0-9]+|\+deb[0-9]+)-$2\$" | sort -V | tail -n 1) &&
    say "downloading $package" &&
    (cd "$state" && apt-get "${debian[@]}" download "$package") &&
    mv "$state/$package"_*.deb "$3" || status=1
  rm -rf "$state"
  return $status
}

# usage: unpack_debian SUITE ARCH DIR download|install PACKAGE...    Unpacks packages into DIR, unless that is there, and
# runs none of their scripts. With `install`, all that they depend on comes too.
unpack_debian() (
  [[ ! -d $3 ]] || exit 0
  say "downloading ${*:5} of Debian $1"
  state=$(mktemp -d)
  trap 'rm -rf "$state"' EXIT
  use_debian "$1" "$2" "$state" && cd "$state/archives" &&
    apt-get "${debian[@]}" --download-only --no-install-recommends "${@:4}" >/dev/null </dev/null || exit
  mkdir "$state/tree"
  for package in *.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$state/tree" || exit
  done
  mkdir -p "$(dirname "$3")" && mv "$state/tree" "$3"
)

is_jdk() {
  local line
  [[ -x $1/bin/javac && -r $1/release ]] || return 1
  while read -r line; do
    if [[ $line =~ ^JAVA_VERSION=\"([0-9]+) ]]; then return $((BASH_REMATCH[1] < JDK_VERSION)); fi
  done <"$1/release"
  return 1
}

jdk_on_path() {
  local javac
  javac=$(command -v javac) && javac=$(readlink -f "$javac") && echo "${javac%/bin/javac}"
}

find_jdk() {
  local home
  # The wanted version comes before newer ones, which the linters may not know.
  for home in "${JAVA_HOME:-}" "$root/.tools/jdk/lib/jvm" /usr/lib/jvm/*"$JDK_VERSION"* "$(jdk_on_path)" \
    /usr/lib/jvm/* "${HOME:-}"/.sdkman/candidates/java/* /Library/Java/JavaVirtualMachines/*/Contents/Home \
    /opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home; do
    if is_jdk "$home"; then
      export JAVA_HOME=$home
      return 0
    fi
  done
  return 1
}

conda_install_jdk() {
  local conda
  conda=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  say "installing JDK $JDK_VERSION from conda-forge in .tools/jdk"
  "$conda" create -q -y -p "$root/.tools/jdk" --override-channels -c conda-forge "openjdk=$JDK_VERSION" >&2 </dev/null
}

# Sets JAVA_HOME.
need_jdk() {
  find_jdk && return
  apt_install "openjdk-$JDK_VERSION-jdk-headless" || conda_install_jdk || true
  find_jdk || die "JDK $JDK_VERSION is missing: install one (such as Temurin $JDK_VERSION) and set JAVA_HOME to it"
}

# Sets CLANG to one that can compile for BPF and has libbpf's headers.
find_clang() {
  local clang
  for clang in ${CLANG:-$(compgen -c clang | grep -E '^clang(-[0-9]+)?$' | sort -urV)}; do
    if "$clang" -target bpfel -mcpu=v3 -E -x c /dev/null >/dev/null 2>&1 &&
      "$clang" -E -x c -include bpf/bpf_helpers.h /dev/null >/dev/null 2>&1; then
      export CLANG=$clang
      return 0
    fi
  done
  return 1
}

need_clang() {
  find_clang && return
  apt_install clang-19 libbpf-dev libc6-dev || apt_install clang libbpf-dev libc6-dev || true
  find_clang || die "the probe cannot be compiled: install clang (14 or newer) and libbpf-dev"
}

find_node() {
  [[ $(node --version 2>/dev/null) =~ ^v([0-9]+) ]] && ((BASH_REMATCH[1] >= NODE_VERSION)) && command -v npm >/dev/null
}

want_node() {
  find_node || { apt_install nodejs npm && find_node; }
}

need_node() {
  want_node || die "the page cannot be built: install Node.js ($NODE_VERSION or newer) and npm"
}

# usage: install_page_packages --omit=dev|--include=dev    Installs what page/package-lock.json names, unless it is there.
install_page_packages() (
  cd "$root/page" || exit
  stamp=node_modules/.installed
  sum=$(cksum <package-lock.json)
  grep -qsxF -e "$sum $1" -e "$sum --include=dev" "$stamp" && exit
  npm ci --loglevel=error "$1" >&2 </dev/null || die "npm could not install the page's packages"
  echo "$sum $1" >"$stamp"
)

need_testbed() {
  need ip iproute2
  need nsenter util-linux
}

need_test_tools() {
  need_jdk
  need mvn maven
  need git git
  need shellcheck shellcheck
  need "$CLANG_FORMAT" "$CLANG_FORMAT"
  need_node
  on_linux || return 0
  need_clang
  # Without them the browser tests are skipped loudly, as on Ubuntu, whose apt has no Chromium.
  (have chromium && have chromedriver) || apt_install chromium chromium-driver fonts-dejavu-core || true
  ((EUID == 0)) || return 0 # the rest is for the kernel tests
  need_testbed
  need nft nftables
  need bpftool bpftool
  need sysctl procps
  need tcpdump tcpdump
  need dnsmasq dnsmasq-base
}
