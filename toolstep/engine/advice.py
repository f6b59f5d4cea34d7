"""The doctor's word on a run's requests, before one is sent and after one is refused."""

from toolstep.clients.send import preview
from toolstep.core.branch import Branch
from toolstep.core.findings import Finding
from toolstep.core.run import Run
from toolstep.core.settings import configured_url
from toolstep.core.setup import Setup
from toolstep.core.steps import Failure
from toolstep.core.wire import parsed
from toolstep.doctor.check import check
from toolstep.doctor.errors import explain_error


def forecast(branch: Branch) -> list[Finding]:
    """The faults in the request that the branch's client would send next."""
    return _faults(preview(branch), branch.setup)


def explain_refusal(run: Run, failure: Failure) -> list[Finding]:
    """The errors in a refused request, or failing that, what its message is known to mean."""
    if failure.cause != "refused":
        return []
    setup = run.branch(failure.id).setup
    found = _faults(run.request_of(failure.id), setup)
    errors = [finding for finding in found if finding.severity == "error"]
    return errors or explain_error(failure.detail, setup.profile)


def _faults(body: str, setup: Setup) -> list[Finding]:
    request, url = parsed(body), setup.base_url or configured_url(setup.provider)
    return check(request, setup.profile, url) if isinstance(request, dict) else []
