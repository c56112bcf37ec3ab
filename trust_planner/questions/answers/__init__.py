"""Computing the answer to each kind of question, and putting it in words."""
