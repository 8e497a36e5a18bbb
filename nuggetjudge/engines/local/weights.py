"""The two models' files: from their publishers on Hugging Face, or from a folder."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nuggetjudge.records.errors import EngineError, log

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_INSTEAD = "--model lexical needs no download."


@dataclass(frozen=True)
class Model:
    repository: str
    revision: str
    sha256: str
    """Of its files, one after another. The heads are fitted to exactly these weights."""
    megabytes: int


ENTAILMENT = Model(
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "619826c7e85e5cb9e7198234802aa792a592fdd1d7cb26e77b789b6823b7bb77",
    378,
)
SIMILARITY = Model(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "ad404e0d5b244ee2e391705619f5989deee738e156a5a2528f51f079585a0559",
    91,
)


def model_folder(model: Model, own: Path | str | None) -> Path:
    folder = (
        Path(own).expanduser() / model.repository.partition("/")[2] if own else _from_hub(model)
    )
    checksum = hashlib.sha256()
    try:
        for name in _FILES:
            with (folder / name).open("rb") as file:
                hashlib.file_digest(file, lambda: checksum)
    except OSError:
        raise EngineError(
            f"The local judge needs {', '.join(_FILES)} of {model.repository} in {folder}. "
            f"{_INSTEAD}"
        ) from None
    if checksum.hexdigest() != model.sha256:
        raise EngineError(
            f"The files in {folder} are not those of {model.repository} at revision "
            f"{model.revision}, to which the local judge is fitted. Download them again."
        )
    return folder


def _from_hub(model: Model) -> Path:
    from huggingface_hub import hf_hub_download

    def fetch(offline: bool) -> Path:
        paths = [
            hf_hub_download(
                model.repository,
                name,
                revision=model.revision,
                token=False,
                local_files_only=offline,
            )
            for name in _FILES
        ]
        return Path(paths[0]).parent

    with suppress(OSError):
        return fetch(offline=True)
    log.info("Downloading %s (%d MB) from Hugging Face, once.", model.repository, model.megabytes)
    try:
        return fetch(offline=False)
    except Exception as error:  # The hub's HTTP library has errors of its own.
        raise EngineError(
            f"The local judge's weights ({model.repository}) are not on this machine, and could "
            f"not be downloaded ({type(error).__name__}). Go online once, or name a folder that "
            f"holds them with --weights. {_INSTEAD}"
        ) from None
