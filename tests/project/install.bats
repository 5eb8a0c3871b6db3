#!/usr/bin/env bats
# seam as it is shipped. All goes into scratch folders.
load ../helpers/common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    unset MAKEFLAGS MAKELEVEL MFLAGS CC CFLAGS
}

needs() {
    type "$@" &>/dev/null || skip "it needs $*"
}

# in_tree ARGS...: runs make in the source tree, without rebuilding the seam under test.
in_tree() {
    make -s -C "$ROOT" BUILD="$SEAM_BUILD" -o all "$@"
}

# Commits the working tree to a new repository, `origin`.
publish() {
    git init -q origin
    (cd "$ROOT" && cp -r Makefile README.md .gitignore .ci src kernels packaging schemas tests samples man docs "$OLDPWD/origin")
    git -C origin add .
    git -C origin -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -qm 'All of it'
}

# works_from PREFIX
works_from() (
    PATH=$1/bin:/usr/bin:/bin
    cd "$1/share/doc/seam" || exit
    backends=(cpu)
    ! PATH=$SEAM_BUILD:$PATH has_gpu || backends+=(cuda)
    for backend in "${backends[@]}"; do
        seam diff --backend "$backend" --by symbol -f price --only --edge drop samples/trades.csv |
            diff <(printf '%s\n' price_diff 0.2 -0.15 -0.3) -
        # An STL file has 84 bytes of header, and 50 for each triangle.
        head -c $((84 + 3 * 50)) /dev/zero | seam convert --backend "$backend" -s stl --count | diff <(echo 3) -
    done
    from_file=$(seam schema "$1/share/seam/schemas/stl.json")
    built_in=$(seam schema stl)
    [[ $from_file == *vertices* && $from_file == "$built_in" ]]
    seam-slurm --help | grep '^Usage: seam-slurm'
    bash -c '. "$0" && complete -p seam' "$1/share/bash-completion/completions/seam"
    grep -q '^#compdef seam' "$1"/share/zsh/*/_seam
    for page in "$ROOT"/man/*; do
        page=${page##*/}
        [[ $(env -u MANPATH man -w "${page##*.}" "${page%.*}") == "$1/share/man/man${page##*.}/$page"* ]]
    done
)

@test "a clone builds with the environment's compiler and flags and no git, installs, and works once it is gone" {
    needs git man
    publish
    git clone -q "file://$PWD/origin" clone
    rm -rf origin clone/.git
    # The compiler logs its arguments. To save a minute, it takes all objects but the command line's from this build.
    cat >compiler <<'END'
#!/bin/bash
line=$*
echo "$line" >>"$0.log"
read -r object _ <<<"${line##* -o }"
[[ $object == build/src/*.o && $object != build/src/cli/* && -f $SEAM_BUILD/${object#build/} ]] || exec cc "$@"
cp "$SEAM_BUILD/${object#build/}" "$object"
END
    chmod +x compiler
    toolkit=(CUDA_ARCHS=)
    has_gpu || toolkit=(CUDA_HOME=)
    CC=$PWD/compiler CPPFLAGS=-DFROM_CPPFLAGS CFLAGS='-O0 -Werror' LDFLAGS=-Wl,-z,now \
        make -s -C clone -j "$(nproc)" HOT_CFLAGS= "${toolkit[@]}"
    [ "$(grep -c -- ' -DFROM_CPPFLAGS -O0 -Werror .* -c ' compiler.log)" = "$(find clone -name '*.o' | wc -l)" ]
    grep -- '^-O0 -Werror -Wl,-z,now -o build/seam ' compiler.log
    # As under sudo, in another environment. It compiles nothing again.
    env -i PATH=/usr/bin:/bin CC=false make -s -C clone install PREFIX="$PWD/my prefix"
    rm -rf clone
    works_from "$PWD/my prefix"
    has_gpu || refuses 3 'built without the CUDA Toolkit' 'my prefix/bin/seam' convert --backend cuda "$ROOT/samples/trades.csv"
}

@test "install writes only under DESTDIR and PREFIX, for all to read, and uninstall takes only its own away" {
    mkdir -p stage/opt/bin
    touch stage/opt/bin/other
    (umask 077 && in_tree install DESTDIR="$PWD/stage" PREFIX=/opt)
    [[ $(echo stage/* stage/opt/*) == 'stage/opt stage/opt/bin stage/opt/share' ]]
    [ -z "$(find stage/opt/share stage/opt/bin/seam* ! -perm -o=r)" ]
    for folder in docs samples; do
        diff -r "$ROOT/$folder" "stage/opt/share/doc/seam/$folder"
    done
    in_tree uninstall DESTDIR="$PWD/stage" PREFIX=/opt
    prints stage/opt/bin/other find stage ! -type d -o -name '*seam*'
}

@test "a tilde in PREFIX is the home folder, whatever the shell" {
    HOME=$PWD in_tree install 'PREFIX=~/.local'
    [[ $(.local/bin/seam --version) == 'seam '[0-9]* ]]
}

@test "the tarball holds the last commit, and is the same whenever and wherever it is made" {
    needs git
    publish
    (umask 077 && git clone -q "file://$PWD/origin" clone)
    find clone -type f -exec touch -d 2001-01-01 {} +
    make -s -C origin dist
    TZ=Asia/Tokyo make -s -C clone dist
    release=$(seam --version | tr ' ' -)
    cmp {origin,clone}/build/"$release.tar.gz"
    tar -xzf "origin/build/$release.tar.gz"
    diff -r -x .git -x build -x __pycache__ origin "$release"
}

@test "the Debian package works unpacked, depends on what it links and loads, and only suggests NVIDIA's libraries" {
    needs dpkg-shlibdeps man
    DEBFULLNAME='R & D' DEBEMAIL=packages@example.org in_tree deb DEB_DIR="$PWD"
    prints 'R & D <packages@example.org>' dpkg-deb -f seam_*.deb Maintainer
    depends=$(dpkg-deb -f seam_*.deb Depends)
    for library in libc6 libcjson1 libcsv3 libzstd1 zlib1g; do
        [[ $depends == *"$library (>= "* ]]
    done
    [[ $depends == *libisal2* && $depends == *libsnappy1v5* && $depends == *liblz4-1* ]]
    [[ $depends != *cuda* && $depends != *nvrtc* && $(dpkg-deb -f seam_*.deb Suggests) == *libcuda1*libnvrtc* ]]
    dpkg-deb -x seam_*.deb root
    works_from "$PWD/root/usr"
}
