"""The published packages that must run on Ferrule unmodified. To add one, add an entry."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Client:
    name: str
    version: str
    check: str  # A quick script in this folder, which fails unless the client works.
    # How pytest runs the tests of the client's source distribution. Empty if it has none.
    suite: tuple[str, ...] = ()
    suite_requirements: tuple[str, ...] = ()
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def requirement(self) -> str:
        return f"{self.name}=={self.version}"


CLIENTS = (
    Client(
        name="xgrammar",
        version="0.2.9",
        check="xgrammar_check.py",
        suite=("tests", "-m", "not hf_token_required"),
        suite_requirements=("cohere_melody==0.13.0", "protobuf", "sentencepiece", "tiktoken"),
        # Nothing is downloaded, and no GPU is used, so the outcomes are the same everywhere.
        variables={"HF_HUB_OFFLINE": "1", "XGRAMMAR_TEST_OFFLINE": "1", "CUDA_VISIBLE_DEVICES": ""},
    ),
)
