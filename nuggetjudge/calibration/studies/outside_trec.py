"""Claims from other fields and in other languages than TREC's."""

from nuggetjudge.calibration.studies.pairs import PairsStudy, pairs_file


class PyrXSum(PairsStudy):
    name = "pyrxsum"
    data = pairs_file(
        name,
        about="4,780 content units against one-sentence summaries of news",
        credit="Zhang and Bansal, github.com/ZhangShiyue/Lite2-3Pyramid; labelled by crowd workers",
        licence="none stated",
        sha256="ec76eb707422d32f212eaf913a67809f777dd453d1cdd031f16e659534b5c0ae",
    )
    judge_name = "nuggets"
    binary = True


class Ikat(PairsStudy):
    name = "ikat-cone"
    data = pairs_file(
        name,
        about="195 long nuggets against the answers of TREC iKAT's conversational systems",
        credit="github.com/irlabamsterdam/CONE-RAG; labelled by crowd workers",
        licence="none stated",
        sha256="dcf0f03bfd02563dac44edfd842c9c37d4ac6d79783f80459e72898779cae710",
    )
    judge_name = "nuggets"
    binary = True


class AttributionBench(PairsStudy):
    name = "attributionbench"
    data = pairs_file(
        name,
        about="2,051 citations of search engines and other systems",
        credit="github.com/OSU-NLP-Group/AttributionBench; labelled by its sources' annotators",
        licence="none stated",
        sha256="4002af75367e6381cd5d53c5e54b666802feb4aa93fb297f359bc72b0d8f534f",
    )
    judge_name = "support"
    binary = True


class Memerag(PairsStudy):
    name = "memerag-ext"
    data = pairs_file(
        name,
        about="1,352 sentences against passages, in English, German, Spanish, French and Hindi",
        credit="github.com/amazon-science/MEMERAG; each labelled by five experts",
        licence="CC BY-NC; training on it is forbidden",
        sha256="6b268e11bc50c987740f5d0b9f65e6bd76030f190999e76814787a7de09f2bfe",
    )
    judge_name = "support"
    binary = True
    group_by = "lang"


class CiteCheck(PairsStudy):
    """The local judge's multilingual model was trained on its other split."""

    name = "citecheck-zh"
    data = pairs_file(
        name,
        about="2,000 citations in Chinese",
        credit="github.com/xzy-xzy/CiteCheck; labelled by its annotators",
        licence="MIT",
        sha256="d37338d47482b165487f4d3c4ea84c0874f7ba53a978cf0fc82cbb8f4581dd0b",
    )
    judge_name = "support"
    binary = True
    splits = ("test",)
