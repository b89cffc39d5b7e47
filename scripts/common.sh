# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the root of the project.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

BUILD_PACKAGES=(gcc libc6-dev make cmake pkg-config libboost-context-dev libcminpack-dev libdeflate-dev
    libexpat1-dev libpcap-dev libxxhash-dev libyajl-dev libyaml-dev libzmq3-dev libzstd-dev)

# Without one of these the rest still builds.
OPTIONAL_PACKAGES=(g++ libopenmpi-dev libsystemc-dev libxrt-dev uuid-dev verilator zlib1g-dev)

# shellcheck disable=SC2034 # the scripts use it
TEST_PACKAGES=("${OPTIONAL_PACKAGES[@]}" dpkg-dev file gnuplot-nox groff-base libcmocka-dev man-db
    openmpi-bin procps python3-scapy tshark zsh)

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "this needs root, and there is no sudo: $*" >&2
        return 1
    fi
}

# Installs those of the Debian packages that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "this is not Debian; assuming that the equivalents of these are installed: $*" >&2
        return
    fi
    local package missing=()
    for package in "$@"; do
        if [ "$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null)" != installed ]; then
            missing+=("$package")
        fi
    done
    if [ "${#missing[@]}" -gt 0 ]; then
        echo "installing ${missing[*]}" >&2
        as_root apt-get -qq update >&2
        as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}" >&2
    fi
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    if ! output=$("$@" 2>&1); then
        echo "$output" >&2
        return 1
    fi
}

# Builds targets in build/, and first installs what that needs.
build() {
    install_packages "${BUILD_PACKAGES[@]}"
    echo "building in build/" >&2
    quietly cmake -S . -B build
    quietly cmake --build build --parallel "$(nproc)" --target "$@"
}
