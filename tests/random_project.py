"""A small project that changes at random, in every way that a working copy does."""

import os

from support import has_symlinks, rule, run, symlink

FOLDERS = ["cl", "neon", "common", "include", "cl/sub", "one", "two"]
HEADERS = ["a.h", "b.h", "c.h", "d.h", "B.h", "t.inc"]
NAMES = [*HEADERS, "e.cpp", "f.cpp", "c.h.in"]
OUTSIDE = ["../sdk", "../vendor"]
LINKS = ["include/linked", "one/l.h", "cl/d.h", "../sdk/l.h"]
RULES = [
    rule("forbidden", "f", from_="cl/", to="neon/", allow_empty=True),
    rule("acyclic", "c"),
    rule("max-depth", "d", limit=2),
    rule("unresolved", "u"),
    rule("max-lines", "l", limit=12),
    rule("max-includes", "i", limit=3, files=["cl/", "one/"], allow_empty=True),
    rule("independent", "m", members=["{top}/", "!include/", "!common/"]),
    rule("layers", "y", layers=["two/", {"independent": ["{name}/sub/", "one/"]}, "common/"], allow_empty=True),
    rule("forbidden", "s", from_="one/", to=["<neon/*>", "@std"], through="<a.h>", allow_empty=True),
    rule("forbidden", "e", from_="two/", to="cl/", except_=[{"from": "common/", "reason": "x"}], allow_empty=True),
    rule("private", "p", files="neon/", allow_empty=True),
    rule("allowed", "a", from_="common/", to="include/", allow_empty=True),
    rule("spelling", "w", relative=False, duplicates=False),
    rule("forbidden", "v", from_="cl/", to="two/", variants=["x"], allow_empty=True) + '[variants.x]\ndefine = ["X"]\n',
]
SETTINGS = [
    "",
    "",
    'exclude = ["two/"]\n',
    'generated = ["d.h"]\n',
    'include-dirs = ["include", ".", "../sdk"]\n',
    'include-dirs = ["two", "one", { prefix = "neon", dir = "common" }]\n',
]
IGNORE_FILES = [".gitignore", "one/.gitignore", ".git/info/exclude", "../global-ignore"]
IGNORE_RULES = ["", "", "b.h\n", "one/\n", "*\n!*/\n!*.cpp\n!?.h\n", "gone.h\n", "l.h\n"]


class RandomProject:
    def __init__(self, box, generator, uses_git):
        self.box = box
        self.random = generator
        self.uses_git = uses_git
        for folder in FOLDERS + OUTSIDE:
            for name in generator.sample(NAMES, 4):
                box.write({f"{folder}/{name}": self.text()})
        box.write({"cl/main.cpp": self.text()}, "".join(RULES[:4]))
        self.more_changes = []
        if uses_git:
            box.commit()
            box.git("config", "core.excludesFile", box.root / "../global-ignore")

    def text(self):
        return "".join(self.line() for _ in range(3))

    def line(self):
        choose = self.random.choice
        spelling = choose(["", "", "", "cl/", "neon/", "common/", "linked/", "../"])
        spelling += choose([*HEADERS, "l.h", "gone.h"])
        include = choose([f'#include "{spelling}"', f'#include "{spelling}"', f"#include <{spelling}>"])
        rare = [
            f"#ifdef X\n{include}\n#endif",
            f"#if X\n#else\n{include}\n#endif",
            f'#if !__has_include("{spelling}")\n#include "neon/a.h"\n#endif',
            f"#include_next <{spelling}>",
            f"{include} // incguard: ignore[f] x",
            "#include <vector>",
            "#define X",
            '#define M "a.h"',
            "#include M",
            "#if",
        ]
        return choose([include] * 30 + ["int x;"] * 5 + rare) + "\n"

    def any_path(self):
        return self.box.root / self.random.choice(FOLDERS + OUTSIDE) / self.random.choice(NAMES)

    def any_file(self):
        paths = [self.box.root / folder / name for folder in FOLDERS + OUTSIDE for name in NAMES]
        return self.random.choice([path for path in paths if path.is_file()])

    def change(self):
        """Returns the name of the change, for the message of a failure."""
        changes = [self.add_include] * 3 + [self.add_file, self.delete_file, self.rename_file, self.retarget_link] * 2
        changes += [self.drop_line, self.shift_lines, self.edit_code, self.change_config, self.record_baseline]
        if self.uses_git:
            changes += [self.change_ignore_rules] * 2 + [self.commit] * 2 + [self.assume_unchanged]
            changes += [self.check_out_older_commit, self.stash, self.convert_line_ends]
        changes += self.more_changes
        change = self.random.choice(changes)
        change()
        return change.__name__

    def add_include(self):
        file = self.any_file()
        file.write_text(file.read_text() + self.line())

    def drop_line(self):
        file = self.any_file()
        file.write_text(file.read_text().partition("\n")[2])

    def shift_lines(self):
        file = self.any_file()
        file.write_text("\n" + file.read_text())

    def edit_code(self):
        file = self.any_file()
        file.write_text(file.read_text().replace("\n", " // x\n") + "int y;\n")

    def add_file(self):
        path = self.any_path()
        path.unlink(missing_ok=True)
        path.write_text(self.line())

    def delete_file(self):
        self.any_file().unlink()

    def rename_file(self):
        file = self.any_file()
        if not file.is_symlink():
            file.replace(self.any_path())

    def retarget_link(self):
        link = self.box.root / self.random.choice(LINKS)
        if link.suffix:
            target = self.any_path()
        else:
            target = self.box.root / self.random.choice(FOLDERS + OUTSIDE)
        if has_symlinks() and target != link and not target.is_symlink():
            link.unlink(missing_ok=True)
            symlink(os.path.relpath(target, link.parent), link)

    def change_config(self):
        rules = self.random.sample(RULES, 6)
        self.box.write(config=self.random.choice(SETTINGS) + "".join(rules))

    def record_baseline(self):
        run("baseline", "--no-cache")

    def change_ignore_rules(self):
        self.box.write({self.random.choice(IGNORE_FILES): self.random.choice(IGNORE_RULES)})

    def commit(self):
        self.box.commit()

    def assume_unchanged(self):
        tracked = self.box.git("ls-files").split()
        self.box.git("update-index", "--assume-unchanged", self.random.choice(tracked))

    def check_out_older_commit(self):
        self._trust_no_file()
        commits = self.box.git("rev-list", "--all").split()
        self.box.git("branch", "--force", f"kept-{len(commits)}")
        self.box.git("checkout", "--quiet", "--force", "--detach", self.random.choice(commits))
        self._restore_folders()

    def stash(self):
        """Puts the edits away, or brings back the files of the last stash."""
        self._trust_no_file()
        if self.box.git("stash", "list"):
            self.box.git("checkout", "stash", "--", ".")
            self.box.git("stash", "drop")
        else:
            self.box.git("stash")
        self._restore_folders()

    def convert_line_ends(self):
        """Git's ids then stand for other bytes than they did."""
        self.commit()
        self.box.git("config", "core.autocrlf", self.random.choice(["true", "false"]))
        self._trust_no_file()
        self.box.git("rm", "--quiet", "--cached", "--force", "-r", ".")
        self.box.git("reset", "--quiet", "--hard")
        self._restore_folders()

    def _trust_no_file(self):
        """Git refuses to overwrite an edit that it was told not to look for."""
        self.box.git("update-index", "--no-assume-unchanged", *self.box.git("ls-files").split())

    def _restore_folders(self):
        for folder in FOLDERS:
            (self.box.root / folder).mkdir(parents=True, exist_ok=True)
