"""What commands, arguments and output show of excluded files.

The code that parses them loads only after a quick test, which most of them fail.
"""

import os

from cavemem.privacy.excluded_files import MAX_PATH, ExcludedFiles, possible_paths

_MAX_FOLDERS = 8


class Exclusions(ExcludedFiles):
    def shown_by(self, command: str, cwd: str) -> list[str]:
        """The excluded files whose content a shell command may print, or hold."""
        if not self._globs or not self._is_suspect(command, cwd):
            return []
        from cavemem.privacy import mentions

        return mentions.in_command(command, cwd, self)

    def named_by(self, argument: str, cwd: str, is_certain: bool) -> list[str]:
        """The excluded files, if the whole of a tool's argument is a path or a glob."""
        if len(argument) > MAX_PATH or "\n" in argument or not self._is_suspect(argument, cwd):
            return []
        from cavemem.privacy import mentions

        return mentions.in_argument(argument, cwd, is_certain, self)

    def named_anywhere_in(self, text: str) -> list[str]:
        """For another tool's record of a call, whose structure is unknown."""
        words = sorted(possible_paths(text))
        return [path for word in words for path in self.named_by(word, "", is_certain=False)]

    def filter_output(self, output: str, cwd: str, command: str = "") -> str:
        """Drop what a search or a diff over many files shows of an excluded one."""
        if not (self._projects or self.may_occur_in(output)):
            return output
        from cavemem.privacy import listings

        return listings.without_excluded(output, cwd, command, self)

    def _is_suspect(self, command: str, cwd: str) -> bool:
        """False for most commands, which then need not be parsed."""
        unquoted = command.replace("'", "").replace('"', "")
        if self.may_occur_in(f"{cwd} {unquoted}"):
            return True
        if ("*" in command or "?" in command) and os.path.isdir(cwd or "."):  # it may hold a glob
            return True
        words = possible_paths(command)
        if "find" in words or (not words.isdisjoint(("grep", "rg")) and _may_hide_names(words)):
            return True
        entered = [rest.split()[:1] for rest in unquoted.split("cd ")[1:_MAX_FOLDERS]]
        folders = filter(
            os.path.isdir, [cwd or ".", *(os.path.join(cwd, *name) for name in entered)]
        )
        return any(os.path.islink(os.path.join(folder, w)) for folder in folders for w in words)


def _may_hide_names(words: set[str]) -> bool:
    """Whether a search may have an option, such as `-h`, to print no file names."""
    options = [word for word in words if word.startswith("-")]
    return any("h" in option or option in ("-I", "--no-filename") for option in options)
