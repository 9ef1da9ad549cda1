"""The jobs that GitHub Actions and GitLab run for a pull request, and that it must pass."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from somna.code.runners import strings_in, table_at, value_at
from somna.exchange.manifests.files import Files

GITLAB = ".gitlab-ci.yml"
MOST_WORKFLOWS, MOST_JOBS, MOST_TEMPLATES = 100, 100, 10
RUNTIMES = {
    "node-version": "Node.js",
    "python-version": "Python",
    "go-version": "Go",
    "ruby-version": "Ruby",
    "java-version": "Java",
    "php-version": "PHP",
    "toolchain": "Rust",
}

_TRUE = ("true", "True", "TRUE")
_WORKFLOW = re.compile(r"\.github/workflows/[\w .-]+\.ya?ml")
_GITLAB_SETTINGS = "script image services rules only when allow_failure environment"
_MATRIX = re.compile(r"\$\{\{ *matrix\.([\w-]+) *\}\}")
# The parts of a condition that hold for some job of an ordinary pull request.
_USUAL = re.compile(
    r"(?:matrix|runner)\.[\w.-]+(?: *[!=<>]=? *\S+)?|always\(\)|success\(\)|! ?cancelled\(\)"
    r"|github\.event_name *== *'pull_request'|github\.event_name *!= *'(?!pull_request')\w+'"
    r"|github\.repository(?:_owner)? *== *\S+|!? ?github\.event\.pull_request\.draft(?: == false)?"
    r"|[\s${}()&|]"
)


class Script(NamedTuple):
    text: str
    folder: str = ""


class Need(NamedTuple):
    name: str  # A runtime, "service" or "image".
    value: str
    anchor: str


class Job(NamedTuple):
    scripts: list[Script]
    needs: list[Need]
    anchor: str


class Workflow(NamedTuple):
    path: str
    jobs: list[Job]
    is_filtered: bool = False  # It runs only when certain paths change.


def workflows_of(files: Files) -> Iterator[Workflow]:
    started: dict[str, bool] = {}
    for path in list(filter(_WORKFLOW.fullmatch, files.inside(".github/workflows")))[
        :MOST_WORKFLOWS
    ]:
        if (trigger := _trigger(value_at(files.data(path), "on"))) is not None:
            for each in (path, *_called(files.data(path))):
                started[each] = "paths" in trigger and started.get(each, True)
    for path, is_filtered in started.items():
        yield Workflow(path, list(_github_jobs(path, files.data(path))), is_filtered)
    yield Workflow(GITLAB, list(_gitlab_jobs(files.data(GITLAB))))


def _trigger(on: Any) -> dict[str, Any] | None:
    """The filters of the event by which a pull request's commits start a workflow, if they do."""
    events = on if isinstance(on, dict) else dict.fromkeys(strings_in(on))
    if "pull_request" in events:
        filters = table_at(events, "pull_request")
        return filters if "synchronize" in strings_in(filters.get("types", "synchronize")) else None
    filters = table_at(events, "push")
    return filters if "push" in events and not {"branches", "tags"} & {*filters} else None


def _called(workflow: Any) -> list[str]:
    jobs = filter(_counts, list(table_at(workflow, "jobs").values())[:MOST_JOBS])
    used = (path.removeprefix("./") for path in strings_in(list(jobs), "uses"))
    return list(filter(_WORKFLOW.fullmatch, used))


def _counts(job: Any) -> bool:
    """Whether a job or a step runs, and its failure fails the workflow."""
    if not isinstance(job, dict) or job.get("continue-on-error") in _TRUE:
        return False
    return not _USUAL.sub("", "".join(strings_in(job.get("if"))))


def _github_jobs(path: str, workflow: Any) -> Iterator[Job]:
    for name, job in list(table_at(workflow, "jobs").items())[:MOST_JOBS]:
        if _counts(job) and isinstance(job.get("steps"), list):
            key, steps = f"{path}::jobs.{name}", list(filter(_counts, job["steps"]))
            usual = [value_at(each, "defaults.run.working-directory") for each in (job, workflow)]
            scripts = [
                Script(text, "".join(strings_in([step.get("working-directory"), usual])[:1]))
                for step in steps
                for text in strings_in(step.get("run"))
            ]
            needs = [need for step in steps for need in _versions(key, job, step)]
            for service, settings in table_at(job, "services").items():
                anchor = f"{key}.services.{service}.image"
                needs += (Need("service", each, anchor) for each in strings_in(settings, "image"))
            yield Job(scripts, needs, f"{key}.steps.run")


def _versions(key: str, job: Any, step: Any) -> Iterator[Need]:
    for setting, runtime in RUNTIMES.items():
        versions, anchor = (
            strings_in(table_at(step, "with"), setting),
            f"{key}.steps.with.{setting}",
        )
        if versions and (match := _MATRIX.fullmatch(versions[0])):
            versions = strings_in(value_at(job, f"strategy.matrix.{match[1]}"))
            anchor = f"{key}.strategy.matrix.{match[1]}"
        yield from (Need(runtime, v, anchor) for v in versions[:8] if re.fullmatch(r"\d[\w.]*", v))


def _gitlab_jobs(pipeline: Any) -> Iterator[Job]:
    for name in list(pipeline if isinstance(pipeline, dict) else ())[:MOST_JOBS]:
        settings = _inherited(pipeline, name)
        job = {setting: value for setting, (value, _) in settings.items()}
        if not name.startswith(".") and "script" in job and _is_for_merge_requests(job):
            needs = [
                Need(kind, image, settings[setting][1])
                for kind, setting in (("image", "image"), ("service", "services"))
                for image in strings_in(job.get(setting), "name")
            ]
            yield Job([Script("\n".join(strings_in(job["script"])))], needs, settings["script"][1])


def _inherited(pipeline: dict[str, Any], name: str) -> dict[str, tuple[Any, str]]:
    """Each setting of a job, with the place that gives it."""
    found: dict[str, tuple[Any, str]] = {
        k: (pipeline[k], f"{GITLAB}::{k}") for k in ("image", "services") if k in pipeline
    }
    owners = [name]
    for owner in owners:
        if len(owners) < MOST_TEMPLATES:
            owners += strings_in(value_at(pipeline.get(owner), "extends"))[:MOST_TEMPLATES][::-1]
    for owner in ("default", *reversed(owners)):
        if isinstance(settings := pipeline.get(owner), dict):
            given = filter(settings.__contains__, _GITLAB_SETTINGS.split())
            found |= {key: (settings[key], f"{GITLAB}::{owner}.{key}") for key in given}
    return found


def _is_for_merge_requests(job: dict[str, Any]) -> bool:
    if job.get("allow_failure") in _TRUE or job.get("when") == "manual" or "environment" in job:
        return False
    if "only" in job:
        return bool({"merge_requests", "branches"} & {*strings_in(job["only"], "refs")})
    rules = job.get("rules")
    for rule in rules if isinstance(rules, list) else [{}]:
        condition = "".join(strings_in(rule, "if"))
        if not condition or re.search(
            r"== *.merge_request_event|\$CI_MERGE_REQUEST_I+D", condition
        ):
            return value_at(rule, "when") not in ("never", "manual")
    return False
