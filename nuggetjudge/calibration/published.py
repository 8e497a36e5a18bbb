"""Others' figures against the same people."""

from nuggetjudge.records.calibration import Published

_LATER = "the later, larger release"


def _nuggets(later_release: bool) -> tuple[Published, ...]:
    other_release = "" if later_release else f"; {_LATER}"
    return (
        Published(
            judge="GPT-4o, assigning",
            figures={"kappa": 0.547, "tau_run": 0.883, "tau_topic": 0.662, "tau_pooled": 0.599},
            source="arXiv 2504.15068 (kappa and tau_run second-hand)",
            differs=f"edited nuggets{other_release}",
        ),
        Published(
            judge="GPT-5.5, assigning",
            figures={"tau_run": 0.770},
            source="RAGDoll's docs",
            differs="20 topics",
        ),
        Published(
            judge="GPT-4o, with its own nuggets",
            figures={"tau_run": 0.887, "tau_topic": 0.490, "tau_pooled": 0.328}
            if later_release
            else {"tau_run": 0.783, "tau_topic": 0.518, "tau_pooled": 0.324},
            source="arXiv 2504.15068" if later_release else "arXiv 2411.09607 (second-hand)",
            differs="it also made the nuggets",
        ),
    )


NUGGETS_21, NUGGETS_56 = _nuggets(later_release=False), _nuggets(later_release=True)
_ALL_TEXT = "all first citations, where we have text for about 60%"
SUPPORT = (
    Published(
        judge="GPT-4o",
        figures={"agreement": 0.56, "tau_run": 0.884, "tau_topic": 0.596, "tau_pooled": 0.470},
        source="arXiv 2504.15205",
        differs=_ALL_TEXT,
    ),
    Published(
        judge="GPT-5.5",
        figures={"agreement": 0.531, "tau_run": 0.855},
        source="RAGDoll",
        differs=_ALL_TEXT,
    ),
)
NQ301 = (
    Published(
        judge="GPT-4",
        figures={"kappa": 0.695, "tau_run": 0.813},
        source="its stored verdicts in ehsk/OpenQA-eval",
    ),
    Published(judge="Two people", figures={"kappa": 0.735}, source="ehsk/OpenQA-eval"),
)
