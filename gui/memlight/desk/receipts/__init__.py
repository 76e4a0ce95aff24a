"""A diagnosis as a content-free, signed document, and back."""

from memlight.desk.receipts.issuer import dumps, issue
from memlight.desk.receipts.reader import MAX_BYTES, ReadLayer, ReadReceipt, ReceiptStatus, read
from memlight.desk.receipts.signature import why_no_key
from memlight.desk.receipts.summary import summary

__all__ = [
    "MAX_BYTES",
    "ReadLayer",
    "ReadReceipt",
    "ReceiptStatus",
    "dumps",
    "issue",
    "read",
    "summary",
    "why_no_key",
]
