"""Whether a store's files came with a clone, and so are not the user's own."""

from pathlib import Path

from somna.code import git
from somna.store import gitfiles, location


def may_be_committed(folder: Path, name: str = ".") -> bool:
    """Of a store's folder, or a name in it. True also if git cannot tell."""
    if folder.name != location.LOCAL_FOLDER:
        return False
    listed = git.run(folder, "ls-files", "-z", "--", name)
    if listed is None:
        return any(gitfiles.common_dir(each) for each in (folder, *folder.parents))
    return bool(listed)
