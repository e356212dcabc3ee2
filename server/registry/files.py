"""A model's folder, on its way into storage and back."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.core.files.storage import default_storage

from ml.messages import Refusal
from ml.recipes.model import Model as Predictor
from server.registry.live import mask_model
from server.registry.models import Model, ModelFile
from server.studies.models import Study

ONNX = "network.onnx"


def store_folder(study: Study, folder: Path, store: Callable[[Path, str], str]) -> list[ModelFile]:
    """Unsaved rows for a folder's files. A pretrained network is the same in every version."""
    files = []
    for path in sorted(folder.iterdir()):
        with path.open("rb") as content:
            sha256 = hashlib.file_digest(content, "sha256").hexdigest()
        twin = ModelFile.objects.filter(model__study=study, sha256=sha256).last()
        if twin and default_storage.exists(twin.stored):
            stored = twin.stored
        else:
            stored = store(path, f"studies/{study.pk}/models")
        files.append(ModelFile(name=path.name, sha256=sha256, stored=stored))
    return files


def fetch_folder(model: Model, folder: Path) -> Path:
    folder.mkdir(parents=True)
    for file in model.files.all():
        check_stored(file)
        fetch_file(file.stored, folder / file.name)
    return folder


def fetch_file(stored: str, path: Path) -> Path:
    with default_storage.open(stored) as source, path.open("wb") as copy:
        shutil.copyfileobj(source, copy)
    return path


def check_stored(file: ModelFile) -> None:
    if not default_storage.exists(file.stored):
        raise Refusal(
            "The file {name} of model {model} is missing from storage. Restore it from a backup, "
            "or take the model out of use and train again.",
            name=file.name,
            model=file.model_id,
        )


@contextmanager
def loaded(model: Model, scratch: Path | None = None) -> Iterator[Predictor]:
    """The model, ready to predict. Where a photo has no mask, the live mask model gives one."""
    with ExitStack() as stack:
        place = stack.enter_context(tempfile.TemporaryDirectory(prefix="glossa-", dir=scratch))
        outer = mask_model(model.study, model.card.target.within)
        within = stack.enter_context(loaded(outer, scratch)) if outer else None
        yield Predictor.load(fetch_folder(model, Path(place) / "model"), within=within)
