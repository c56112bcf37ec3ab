"""The ground actions of every model, and stepping through them."""
