"""TREC RAG 2025's cited sentences, judged as nuggets. Its own nuggets have about six words."""

from nuggetjudge.calibration.studies.trec_rag_2025 import Support2025


class LongNuggets(Support2025):
    name = "trec-rag-2025-long-nuggets"
    judge_name = "nuggets"
    measures = ()
