# The steps that Memlight has a plain `sh` take on another machine. desk/machines/shell.py calls them.
# An answer is a line that starts with $mark, since a login may print anything at all before it.

say() { printf '\n%s %s\n' "$mark" "$*"; }
stop() { say failed "$1"; exit 1; }
again='printf "\n%s ready\n" "$0"; exec sh'
cd / || exit

# Leaves in $state the folder where OpenClaw keeps its data by default, if there is one.
find_state='for state in "${OPENCLAW_STATE_DIR:-}" "${OPENCLAW_HOME:-$HOME}/.openclaw" "$@" ""; do
    [ -d "$state" ] && break
done'

# A login or the Dock leaves these off the PATH on macOS.
if [ "$(uname -s)" = Darwin ]; then
    PATH=$PATH:$HOME/.docker/bin:$HOME/.orbstack/bin:$HOME/.rd/bin:/usr/local/bin:/opt/homebrew/bin:/opt/podman/bin
    PATH=$PATH:/Applications/Docker.app/Contents/Resources/bin
fi

become() {
    command -v sudo >/dev/null || stop no-sudo
    exec sudo -n -H -u "$1" -- sh -c "$again" "$mark"
}

enter() {
    trouble=no-containers
    for tool in docker podman; do
        command -v $tool >/dev/null || continue
        case $($tool container inspect --format '{{.State.Running}}' -- "$1") in
        true)
            # Some images start as root, and run the gateway as whoever owns its data.
            owner=$($tool exec -- "$1" sh -c "$find_state"'
                [ "$(id -u)" = 0 ] && set -- $(ls -Lldn "$state") && echo "$3:$4"' sh /home/node/.openclaw </dev/null)
            exec $tool exec -i ${owner:+"--user=$owner"} -- "$1" sh -c "$again" "$mark"
            ;;
        false) trouble=stopped ;;
        *) [ $trouble = stopped ] || trouble=no-container ;;
        esac
    done
    stop $trouble
}

# A sandbox, and the container of one command, have OpenClaw's name and no gateway.
nearby() {
    for tool in docker podman; do
        $tool ps --format '{{.Names}} {{.Image}}' 2>/dev/null </dev/null | grep -i -e openclaw -e clawdbot |
            grep -i -v -E '(openclaw|clawdbot)-(sbx-|sandbox|cli)' |
            while read -r name _; do say container "$name"; done
    done
    for state in /home/*/.openclaw /Users/*/.openclaw; do
        [ -d "$state" ] && [ ! -O "$state" ] && set -- $(ls -Lld "$state") && say account "$3"
    done
    say done
}

survey() {
    eval "$find_state"
    if [ -n "$state" ] && [ "$(id -u)" = 0 ] && [ ! -O "$state" ]; then
        set -- $(ls -Lld "$state")
        stop "owner $3"
    fi
    build=none
    for installed in "$(command -v memlight)" "$HOME/.local/bin/memlight" /Applications/Memlight.app/Contents/MacOS/memlight; do
        [ -x "$installed" ] && build=$("$installed" --engine-build 2>/dev/null </dev/null) && break
    done
    libc=other
    getconf GNU_LIBC_VERSION >/dev/null 2>&1 && libc=glibc
    say "$(uname -s) $(uname -m) $(getconf LONG_BIT || echo 0) $libc ${build:-none}"
}

can_run_in() (
    umask 077
    export LC_ALL=C
    mkdir -p "$1" && printf '#!/bin/sh\n' >"$1/.trial$$" && chmod u+x "$1/.trial$$" || exit 1
    "$1/.trial$$" </dev/null
    ran=$?
    rm -f "$1/.trial$$"
    exit $((ran ? 2 : 0))
)

# Chooses the folder for the named parts, and says which of them are not in it.
settle() {
    trouble=
    for folder in "${XDG_CACHE_HOME:-$HOME/.cache}/memlight/engines" ${state:+"$state/memlight/engines"} ""; do
        [ -n "$folder" ] || stop "${trouble:-unwritable}"
        # What is there already needs no room on the disk.
        [ -x "$folder/$1/bin/python" ] && [ -d "$folder/$2" ] && [ -d "$folder/$3" ] && break
        can_run_in "$folder" && break
        [ $? = 2 ] && trouble=no-exec
    done
    missing=
    for part; do
        if [ -d "$folder/$part" ]; then touch "$folder/$part"; else missing="$missing $part"; fi
    done
    find "$folder" -mindepth 1 -maxdepth 1 -mtime +30 -exec rm -rf {} + 2>/dev/null
    say missing $missing
}

# Whatever goes wrong ends the shell, which must never take the rest of an archive for commands.
receive() {
    draft=$folder/.draft$$
    if ! (
        umask 077
        export LC_ALL=C
        mkdir -p "$draft/files" || exit 1
        say go
        head -c "$2" >"$draft/archive" || exit 1
        sum=$(sha256sum "$draft/archive" 2>/dev/null || shasum -a 256 "$draft/archive") || exit 1
        [ "${sum%% *}" = "$3" ] || stop garbled
        cd "$draft/files" && tar -xzmof ../archive || exit 1
        [ -d "$folder/$1" ] || mv "$draft/files" "$folder/$1"
    ); then
        rm -rf "$draft"
        stop unwritable
    fi
    rm -rf "$draft"
    say received
}

start_installed() {
    cd "$HOME" 2>/dev/null
    exec "$installed" --far-engine "$mark" "$1"
}

start_carried() {
    cd "$HOME" 2>/dev/null
    "$folder/$2/bin/python" -I -X utf8 -c 'import sys
sys.path += sys.argv[1:3]
from memlight.engine.remote_server import main
main(*sys.argv[3:])' "$folder/$3" "$folder/$4" "$mark" "$1"
    case $? in
    # It did not even start. If its files are damaged, they come anew with the next connection.
    1 | 126 | 127) rm -rf "${folder:?}/$2" "${folder:?}/$3" "${folder:?}/$4" ;;
    esac
    exit
}
