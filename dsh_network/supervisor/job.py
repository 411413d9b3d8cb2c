"""One call, with all that its job function needs."""

from typing import NamedTuple

from dsh_network.protocol.argv import Call
from dsh_network.protocol.messages.fetch import Policy
from dsh_network.protocol.settings import CallSettings
from dsh_network.supervisor.services import Services


class Job(NamedTuple):
    call: Call
    settings: CallSettings
    services: Services
    deadline: float  # on trio's clock; the job is cancelled then

    @property
    def policy(self) -> Policy:
        call = self.call
        return Policy(
            self.settings.allowlist,
            call.allow_private_network,
            not call.no_redirect_protection,
            not call.no_protocol_lock,
            self.settings.max_redirects,
        )
