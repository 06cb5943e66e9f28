"""Edits, the splices of text that carry them out, and reading the result back."""
