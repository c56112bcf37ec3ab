"""Free questions: understanding them, and answering from the plan, the domain and the journal."""
