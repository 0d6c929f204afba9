"""The one shell command that a sandbox's function gets."""


def _quoted(word: str) -> str:
    # Shorter than shlex.quote by a byte for each quote, and some tools limit a command's length.
    return "'" + word.replace("'", "'\\''") + "'"


def shell_command(script: str, *arguments: str) -> str:
    words = [script, "sh", *arguments] if arguments else [script]
    return "sh -c " + " ".join(map(_quoted, words))
