"""Who imports, and into which study."""

from dataclasses import dataclass, field

from ml.progress import Progress, Silent
from server.accounts.models import User
from server.studies.models import Member, Study


@dataclass(frozen=True, slots=True)
class Importer:
    """Without a member it is the machine's owner on the command line, who sees everything."""

    study: Study
    member: Member | None = None
    progress: Progress = field(default_factory=Silent)

    @property
    def user(self) -> User | None:
        return self.member.user if self.member else None

    @property
    def blind(self) -> bool:
        """Whether they read in this study, so that results must not tell them what it holds."""
        return bool(self.member and self.member.blind_as)
