"""What a check comes back with."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    subject: str
    verdict: Literal["ok", "fix", "skip"]  # skip: it could not be checked
    says: str

    def __str__(self) -> str:
        return f"{self.verdict.upper():<5} {self.subject:<15} {self.says}"


def judge(subject: str, seen: str, fix: str | None) -> Finding:
    return Finding(subject, "fix", f"{seen} {fix}") if fix else Finding(subject, "ok", seen)
