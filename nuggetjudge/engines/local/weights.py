"""The models' files: from their publishers on Hugging Face, or from a folder."""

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
    """Of its files, one after another. The judge is fitted to exactly these weights."""
    megabytes: int


@dataclass(frozen=True)
class Family:
    """The models that serve one set of languages."""

    name: str
    entailment: Model
    embedder: Model
    reranker: Model


ENGLISH = Family(
    "english",
    Model(
        "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
        "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
        "619826c7e85e5cb9e7198234802aa792a592fdd1d7cb26e77b789b6823b7bb77",
        378,
    ),
    Model(
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        "ad404e0d5b244ee2e391705619f5989deee738e156a5a2528f51f079585a0559",
        91,
    ),
    Model(
        "mixedbread-ai/mxbai-rerank-xsmall-v1",
        "b5c6e9da73abc3711f593f705371cdbe9e0fe422",
        "9a64d88d5fbebf2d0f69e0f7d6d0bab7f621f815901cc91eaeee032c6d9c5946",
        150,
    ),
)
MULTILINGUAL = Family(
    "multilingual",
    Model(
        "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
        "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
        "80d46d4e4d9685f5d1b7e8bdc3c8b33bfd7c456e7472854eb93d8e1f9e1042bc",
        574,
    ),
    Model(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        "b5db46d2bdeadc4a661c769ab90fe1576d96e65f43f1e250eadacd27118c2f08",
        480,
    ),
    Model(
        "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
        "1427fd652930e4ba29e8149678df786c240d8825",
        "86bc87ebfb827b9f2b915016b0e434911dcaa4aa9fa8c65efecdf55493ae43a3",
        488,
    ),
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
