"""The one reader of documents: PDF, HTML, Markdown, text and Word files become passages."""

from nuggetjudge.data.documents.reader import SUFFIXES, document_passages, is_document

__all__ = ["SUFFIXES", "document_passages", "is_document"]
