import numpy as np
import pytest

from nuggetjudge.integrations import rewards
from tests.adapters.common import needs

pytestmark = needs("verl")


class Letters:
    def decode(self, ids, **_):
        return bytes(ids.tolist()).decode()


def batch_of(responses, truths):
    import torch
    from verl import DataProto

    width = max(map(len, responses))
    ids = torch.tensor([list(text.encode().ljust(width, b"\0")) for text in responses])
    prompts = torch.full((len(ids), 1), ord("?"))
    mask = (torch.cat([prompts, ids], dim=1) > 0).long()
    columns = {
        "data_source": ["demo"] * len(ids),
        "reward_model": [{"ground_truth": truth} for truth in truths],
        "extra_info": [{"index": index} for index in range(len(ids))],
    }
    return DataProto.from_dict(
        {"prompts": prompts, "responses": ids, "attention_mask": mask},
        {name: np.array(cells, dtype=object) for name, cells in columns.items()},
    )


@pytest.mark.parametrize(
    "path", [rewards.__file__, f"pkg://{rewards.__name__}"], ids=["file", "pkg"]
)
@pytest.mark.parametrize(
    "manager,name", [("naive", "compute_score"), ("batch", "compute_score_batch")]
)
def test_its_loader_and_reward_managers(path, manager, name):
    from omegaconf import OmegaConf
    from verl.trainer.ppo.reward import get_custom_reward_fn
    from verl.workers.reward_manager import get_reward_manager_cls

    def scores(responses, truth, **options):
        own = {"path": path, "name": name, "reward_kwargs": options}
        loaded = get_custom_reward_fn(OmegaConf.create({"reward": {"custom_reward_function": own}}))
        reward = get_reward_manager_cls(manager)(Letters(), num_examine=0, compute_score=loaded)
        return reward(batch_of(responses, [truth] * len(responses))).sum(dim=1).tolist()

    responses = ["<think>Hm.</think><answer>Paris</answer>", "<think>Paris</think>Lyon"]
    assert scores(responses, {"target": np.array(["paris"], dtype=object)}) == [1, 0]
    nuggets = ["The Moon pulls the sea", "Tides repeat daily"]
    responses = ["The Moon pulls the sea.", "No idea."]
    assert scores(responses, nuggets, measure="nugget_all", model="lexical") == [0.5, 0]
