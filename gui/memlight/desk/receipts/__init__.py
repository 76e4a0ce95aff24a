"""A diagnosis as a content-free, signed document, and back."""

from memlight.desk.receipts.issuing import dumps, issue
from memlight.desk.receipts.reading import MAX_BYTES, Reading, ReadLayer, Status, read
from memlight.desk.receipts.signing import why_no_key
from memlight.desk.receipts.summarising import summary

__all__ = ["MAX_BYTES", "ReadLayer", "Reading", "Status", "dumps", "issue", "read", "summary", "why_no_key"]
