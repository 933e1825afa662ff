"""Loaded by mini-swe-agent: Planmesh runs its commands in the sandbox, and counts its tokens."""

import json
import os
import socket

from minisweagent.environments.local import LocalEnvironment
from minisweagent.exceptions import LimitsExceeded
from minisweagent.models.litellm_textbased_model import LitellmTextbasedModel


def ask(**message: object) -> dict:
    with socket.socket(socket.AF_UNIX) as channel:
        channel.connect(os.environ["PLANMESH_BRIDGE"])
        channel.sendall(json.dumps(message).encode() + b"\n")
        return json.load(channel.makefile(encoding="utf-8"))


class Environment(LocalEnvironment):
    def execute(self, action: dict, cwd: str = "", **_: object) -> dict:
        output = ask(command=action["command"])
        self._check_finished(output)
        return output


class Model(LitellmTextbasedModel):
    spent = False

    def query(self, messages: list[dict], **settings: object) -> dict:
        if self.spent:
            ending = {"exit_status": "LimitsExceeded", "submission": ""}
            raise LimitsExceeded({"role": "exit", "content": "LimitsExceeded", "extra": ending})
        return super().query(messages, **settings)

    def _query(self, messages: list[dict], **settings: object):
        response = super()._query(messages, **settings)
        details = response.usage.prompt_tokens_details
        usage = {
            "inputTokens": response.usage.prompt_tokens,
            "outputTokens": response.usage.completion_tokens,
            "cachedTokens": (details and details.cached_tokens) or 0,
        }
        self.spent = ask(usage=usage)["spent"]
        return response
