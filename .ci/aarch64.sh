#!/usr/bin/env bash
# Compiles the numerical code for aarch64 without warnings, and runs the kernel tests under qemu.
# For Debian. The arm64 libraries are unpacked in the build folder, not installed.
set -euo pipefail
cd "$(dirname "$0")/.."

MORE_PACKAGES='gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user' make deps
build=build/aarch64
root=$PWD/$build/root

if [ ! -d "$root/usr" ]; then
    mkdir -p "$root/lists/partial"
    apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o Dir::State::Lists="$root/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$root")
    "${apt[@]}" update
    (cd "$root" && "${apt[@]}" download check libsubunit-dev libgsl-dev libxxhash-dev \
        libopenblas-pthread-dev)
    for package in "$root"/*.deb; do dpkg -x "$package" "$root"; done
fi

sources=(src/{base,kernel,nn,input,estimator,trial}/*.c src/channel/channel.c
    tests/unit/{support,test_kernel}.c)
sources=("${sources[@]/kernel\/simd.c/kernel/simd-baseline.c}")
objects=("${sources[@]/%.c/.o}")
objects=("${objects[@]/#/$build/}")
include=$root/usr/include
make -s BUILD=$build CC=aarch64-linux-gnu-gcc CFLAGS='-O2 -Werror -ffunction-sections -fdata-sections' \
    LIB_CFLAGS="-isystem $include -isystem $include/aarch64-linux-gnu/openblas-pthread" "${objects[@]}"

# What the kernel tests never call is dropped, and with it the need for the other libraries.
lib=$root/usr/lib/aarch64-linux-gnu
aarch64-linux-gnu-gcc -static -Wl,--gc-sections "${objects[@]}" -L"$lib" -L"$lib/openblas-pthread" \
    -lcheck_pic -lsubunit -lgsl -lopenblas -lxxhash -lm -o $build/test_kernel
qemu-aarch64 $build/test_kernel
