"""press_tab.py bash|zsh FOLDER: types each line of input into that shell, with FOLDER's completions, and presses Tab.

For each it prints what the shell was offered, sorted and on one line.
"""

import os
import pty
import re
import signal
import sys

# Each makes Tab print <offer> for every match, and then <DONE>.
SET_UP = {
    "bash": """
        source FOLDER/seam.bash
        complete -p seam | grep -q _seam &&
            report() { _seam "$@"; printf '<%s>' "${COMPREPLY[@]}" DONE; COMPREPLY=(); } && complete -F report seam
    """,
    "zsh": """
        fpath=(FOLDER $fpath); autoload -U compinit; compinit -u -D
        compadd() { local -a found; (( ${@[(I)-[ODA]]} )) || { builtin compadd -O found "$@";
            printf '<%s>' ${(Q)found} >/dev/tty }; builtin compadd "$@" }
        report() { zle complete-word; printf '<%s>' DONE >/dev/tty }
        zle -N report; bindkey -e; bindkey '^I' report; unsetopt auto_list
    """,
}
ARGUMENTS = {"bash": ["--norc", "+o", "history"], "zsh": ["-f"]}
KILL_LINE = "\x15"


def type_in(terminal, keys):
    os.write(terminal, keys.encode())
    screen = b""
    while b"<DONE>" not in screen:
        screen += os.read(terminal, 1 << 16)
    return set(re.findall(r"<([^<>]+)>", screen.decode())) - {"DONE"}


def main():
    shell, folder = sys.argv[1:]
    lines = sys.stdin.read().splitlines()
    process, terminal = pty.fork()
    if not process:
        os.execvpe(
            shell, [shell, *ARGUMENTS[shell]], {**os.environ, "TERM": "vt100", "PS1": "$ ", "INPUTRC": os.devnull}
        )
    signal.alarm(300)  # rather than hang; the shell goes with its terminal
    type_in(terminal, SET_UP[shell].replace("FOLDER", f"'{folder}'") + "printf '<%s>' DONE\n")
    for line in lines:
        print(*sorted(type_in(terminal, KILL_LINE + line + "\t")))


if __name__ == "__main__":
    main()
