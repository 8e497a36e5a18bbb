import pytest

import nuggetjudge
from nuggetjudge.integrations.rewards import Reward
from tests.adapters.common import needs

pytestmark = needs("trl")
WORDS = ["<pad>", "<eos>", "moon", "pulls", "sea", "tides", "sun", "why"]
NUGGETS = [{"text": "moon pulls sea", "importance": "vital"}, {"text": "sun", "importance": "okay"}]


def tiny_policy():
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast, set_seed

    set_seed(0)
    words = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "<pad>"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=words, pad_token="<pad>", eos_token="<eos>"
    )
    tokenizer.chat_template = "{% for message in messages %}{{ message.content }} {% endfor %}"
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = LlamaConfig(vocab_size=len(WORDS), num_hidden_layers=1, eos_token_id=1, **sizes)
    return LlamaForCausalLM(config), tokenizer


@pytest.mark.parametrize("chat", [False, True])
def test_grpo_trains_on_our_scores(chat):
    from datasets import Dataset
    from trl import GRPOConfig, GRPOTrainer

    seen = []

    def spy(completions, **_):
        seen.append([own[0]["content"] if chat else own for own in completions])
        return [0.0] * len(completions)

    prompt = [{"role": "user", "content": "why tides"}] if chat else "why tides"
    rows = [{"prompt": prompt, "nuggets": NUGGETS, "answer": ["moon", "sun"]}] * 2
    model, tokenizer = tiny_policy()
    settings = {"use_cpu": True, "bf16": False, "report_to": [], "save_strategy": "no"}
    sizes = {"per_device_train_batch_size": 8, "num_generations": 8, "max_completion_length": 5}
    trainer = GRPOTrainer(
        model=model,
        processing_class=tokenizer,
        reward_funcs=[Reward("nugget_weighted", model="lexical"), Reward("token_f1"), spy],
        args=GRPOConfig("out", max_steps=2, logging_steps=1, **settings, **sizes),
        train_dataset=Dataset.from_list(rows),
    )
    trainer.train()
    assert len(seen) == 2
    references = {"nuggets": {"t": NUGGETS}, "gold": {"t": ["moon", "sun"]}}
    for texts, logged in zip(seen, trainer.state.log_history, strict=False):
        runs = [{"run_id": f"r{n}", "topic_id": "t", "answer": own} for n, own in enumerate(texts)]
        ours = nuggetjudge.score(runs, model="lexical", **references)
        for name in ("nugget_weighted", "token_f1"):
            mean = sum(ours.value(name, run["run_id"]) for run in runs) / len(runs)
            assert logged[f"rewards/{name}/mean"] == pytest.approx(mean, abs=1e-6)
            assert mean > 0
