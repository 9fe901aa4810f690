#!/bin/sh
# Installs those of the named programs that the machine lacks: from Debian as root, or else from conda-forge into .tools/.
set -eu
tools=$(cd "$(dirname "$0")/.." && pwd)/.tools
PATH=$PATH:$tools/bin

has() { command -v "$1" >/dev/null; }

from_debian() {
    has apt-get && $1 apt-get update -qq &&
        $1 env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$2"
}

from_conda() {
    conda=$(command -v micromamba || command -v mamba || command -v conda) || return
    if [ -d "$tools/conda-meta" ]; then verb=install; else verb=create; fi
    "$conda" $verb --quiet --yes --prefix "$tools" --override-channels --channel conda-forge "$1"
}

# Takes the package's names in Debian and in conda-forge; "-" where it has none.
get() {
    [ "$1" != - ] && [ "$(id -u)" = 0 ] && from_debian "" "$1" && return
    [ "$2" != - ] && from_conda "$2" && return
    [ "$1" != - ] && has sudo && from_debian sudo "$1"
}

for program; do
    case $program in
        postgres) has pg_ctl || ls /usr/lib/postgresql/*/bin/pg_ctl >/dev/null 2>&1 || get postgresql postgresql ;;
        redis) has redis-server || get redis-server valkey-server ;;
        chromium) has chromium || get chromium - ;;
        compose) has docker-compose || docker compose version >/dev/null 2>&1 || get - docker-compose ;;
        *) false ;;
    esac || { echo "Could not install $program: install it yourself and put it on the PATH." >&2; failed=1; }
done
exit "${failed:-0}"
