"""What each model expects: two back ends behind one interface."""
