"""The words of questions in each language, and the concepts that they stand for."""
