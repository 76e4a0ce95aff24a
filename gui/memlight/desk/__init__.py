"""What runs where the person sits, apart from Qt: the keyring, receipts and the link to an engine."""
