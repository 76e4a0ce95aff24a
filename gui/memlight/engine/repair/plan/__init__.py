"""From what a repair wants to the steps that the owner previews."""
