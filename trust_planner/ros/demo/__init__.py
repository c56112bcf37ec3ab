"""The nodes that stand in for a robot and a person, and what starts them."""
