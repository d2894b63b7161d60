"""The paper's tables and figures, rerun within a budget."""
