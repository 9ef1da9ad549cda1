"""The audit of a project's rule files."""

from collections.abc import Iterator

from somna.anchors import targets
from somna.api.reads import Audit
from somna.api.results import AuditFinding, AuditResult, Problem
from somna.audit import contradictions, sizes
from somna.audit.rot import find_rot
from somna.code import git
from somna.code.checkout import Checkout
from somna.errors import SomnaError, cause_of
from somna.rulefiles import finding, names, reading
from somna.workspace import Workspace


def audit(ws: Workspace, request: Audit) -> AuditResult:
    """It opens no store, so it also works beside one that is damaged."""
    with ws.checkout_alone() as checkout:
        if checkout.refusal:
            ws.notice(checkout.refusal)
        every = finding.rule_files(checkout)
        chosen = list(dict.fromkeys(_named(ws, checkout, request, every)) or every)
        chosen = [path for path in chosen if path in every or not request.rules_only]
        files, skipped = {}, []
        for path in dict.fromkeys([*every, *chosen]) if chosen else ():
            try:
                folder = (names.identify(every.get(path, path)) or [""])[0]
                files[path] = reading.read(path, _text(checkout, path), folder)
            except (SomnaError, OSError) as error:
                if path in chosen:
                    skipped.append(Problem(file=path, line=None, cause=cause_of(error)))
        chosen = [path for path in chosen if path in files]
        rot = find_rot(
            checkout, {path: files[path].body for path in chosen}, ws.progress("Reading code")
        )
        found = [
            AuditFinding(**{k: v for k, v in each._asdict().items() if k != "place"})
            for each in rot
        ]
        found += sizes.findings(checkout, {*chosen} if request.files else {*chosen, "AGENTS.md"})
        found += (
            each
            for each in contradictions.findings(files)
            if each.file in chosen or (each.reference or "").rpartition(":")[0] in chosen
        )
        order = {path: place for place, path in enumerate(chosen)}
        return AuditResult(
            findings=sorted(found, key=lambda each: (order.get(each.file, -1), each.line)),
            files=chosen,
            skipped=skipped,
            has_history=git.run(checkout.root, "rev-parse", "--is-shallow-repository")
            == b"false\n",
        )


def _named(
    ws: Workspace, checkout: Checkout, request: Audit, every: dict[str, str]
) -> Iterator[str]:
    """A folder stands for the rule files in it."""
    for given in request.files:
        file = ws.file(given)
        path = targets.from_root(checkout, str(file))
        if not checkout.exists(path):
            raise SomnaError("not_found", f"There is no {file}.")
        inside = [each for each in every if path == "." or each.startswith(f"{path}/")]
        if file.is_dir() and not inside:
            raise SomnaError("not_found", f"There is no rule file in {file}.")
        yield from inside or [path]


def _text(checkout: Checkout, path: str) -> str:
    source = checkout.source(path)
    if source is None or not source.is_text:
        raise SomnaError("invalid_input", "It is no text file, or far too large.")
    return source.text
