"""Plan and make the change to one host's file, and keep a record of what was added to it."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from somna import SomnaError, settings
from somna.documents import Document, name_for
from somna.errors import cause_of
from somna_protocol.wiring import entries, jsonc, scripts
from somna_protocol.wiring.entries import Entry, Scaffold

# What any hook in a file needs, and the container of those hooks.
_SHARED: dict[tuple[str, ...], tuple[str, ...]] = {
    ("version",): ("hooks",),
    ("hooks", "enabled"): ("hooks", "events"),
}


class Receipt(msgspec.Struct):
    """What Somna has added to one file. It holds none of the user's settings."""

    added: list[Entry] = []
    scaffold: Scaffold = msgspec.field(default_factory=Scaffold)
    blank: str | None = None  # The original text, if it was only space and comments.
    created: list[str] = []  # The file and its folders, innermost first, if they were not there.


class Change(NamedTuple):
    path: Path
    added: Sequence[Entry] = ()
    removed: Sequence[Entry] = ()
    kept: Sequence[Entry] = ()  # Entries that the user has replaced with their own.
    failure: str | None = None
    document: Document | None = None
    text: str = ""
    receipt: Receipt | None = None


def plan(
    placed: Iterable[tuple[Path, Entry]], checkout: Path | None, *, remove: bool
) -> Iterator[Change]:
    by_file: dict[Path, list[Entry]] = defaultdict(list)
    for path, entry in placed:
        by_file[path].append(entry)
    for path, wanted in by_file.items():
        try:
            yield (_unwire if remove else _wire)(path, Document.read(path, checkout), wanted)
        except ValueError as error:
            yield Change(path, failure=f"It was left as it is, since {error}.")
        except (SomnaError, OSError) as error:
            yield Change(path, failure=cause_of(error))


def apply(change: Change, *, private: bool) -> Change:
    document, receipt = change.document, change.receipt
    if not (document and receipt and (change.added or change.removed)):
        return change
    record = _receipt_file(change.path)
    try:
        if receipt.added:  # First, so that nothing is ever added without a record of it.
            for folder in (record.parent.parent, record.parent):
                folder.mkdir(0o700, parents=True, exist_ok=True)
            Document.read(record).write(msgspec.json.encode(receipt).decode(), 0o600)
        is_whole = receipt.blank is None and any(each.form == "file" for each in change.removed)
        is_empty = not receipt.added and not change.text.strip("{} \r\n")
        if is_empty and (receipt.created or is_whole):
            document.delete()
            with suppress(OSError):
                for made in receipt.created[1:]:
                    os.rmdir(made)
        else:
            document.write(change.text, 0o600 if private else 0o666)
        if not receipt.added:
            record.unlink(missing_ok=True)
    except (SomnaError, OSError) as error:
        return change._replace(failure=cause_of(error))
    return change


def _wire(path: Path, document: Document, wanted: Sequence[Entry]) -> Change:
    """Add missing entries, and update Somna's old ones, as after it has moved."""
    receipt, text = _receipt(path, document), document.text
    added, removed, kept = [], [], []
    for entry in wanted:
        there = entries.standing(text, entry)
        earlier = next((each for each in receipt.added if each.keys == entry.keys), None)
        if entries.is_as_added(there, entry):
            continue
        if scripts.is_untouched(there):  # A teammate's Somna may have written it.
            if there.replace("\r\n", "\n") == entry.value:
                continue
            receipt.added = [earlier := replace(entry, value=there)]
        if not earlier and entries.is_earlier_hook(there, entry):
            receipt.added.append(earlier := replace(entry, value=there))
        if there is not None and not (earlier and entries.is_as_added(there, earlier)):
            kept.append(entry)
            continue
        if earlier:
            receipt.added.remove(earlier)
        if earlier and there is not None:
            text = entries.remove(text, earlier, receipt.scaffold)
            removed.append(earlier)
        text = entries.add(text, entry, receipt.scaffold)
        receipt.added.append(entry)
        added.append(entry)
    return Change(path, added, removed, kept, None, document, text, receipt)


def _unwire(path: Path, document: Document, wanted: Sequence[Entry]) -> Change:
    """Remove Somna's entries. With no receipt, as in a clone, only exact matches go."""
    receipt, text = _receipt(path, document), document.text
    removed, kept = [], []
    for entry in (receipt.added or [each for each in wanted if each.keys not in _SHARED])[::-1]:
        there = entries.standing(text, entry)
        if there is None or _is_needed(entry, text, receipt):
            continue
        is_ours = entries.is_as_added(there, entry) or scripts.is_untouched(there)
        is_ours = is_ours or entries.is_earlier_hook(there, entry)
        # DSH's row for the adapter goes like a hook, since DSH cannot start without its file.
        if is_ours or (receipt.added and (entry.form == "hook" or entry.keys == ("somna",))):
            text = entries.remove(text, replace(entry, value=there), receipt.scaffold)
            removed.append(entry)
        else:
            kept.append(entry)
    if receipt.blank is not None and re.fullmatch(
        r"\s*\{\s*\}\s*", text.replace(receipt.blank.strip(), "", 1)
    ):
        text = receipt.blank
    if not receipt.added and any(entry.form == "file" for entry in removed):
        receipt.created = [str(document.path), str(document.path.parent)]
    receipt.added = []
    return Change(path, (), removed[::-1], kept, None, document, text, receipt)


def _is_needed(entry: Entry, text: str, receipt: Receipt) -> bool:
    """By hooks that the user has put in since."""
    hooks = _SHARED.get(entry.keys)
    return hooks in receipt.scaffold.made and bool(jsonc.find(jsonc.parse(text), hooks or ()))


def _receipt(path: Path, document: Document) -> Receipt:
    if document.content is None:
        missing = (each for each in (document.path, *document.path.parents) if not each.exists())
        return Receipt(created=list(map(str, missing)))
    with suppress(OSError, ValueError):
        return msgspec.json.decode(_receipt_file(path).read_bytes(), type=Receipt)
    return Receipt(blank=document.text if jsonc.is_blank(document.text) else None)


def _receipt_file(path: Path) -> Path:
    return settings.user_folder() / "wiring" / f"{name_for(os.path.realpath(path))}.json"
