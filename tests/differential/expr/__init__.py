"""Expressions: `syntax` spells them, `grammar` draws them, and `scope` evaluates them with the other modules."""
