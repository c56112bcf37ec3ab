"""The ground task as packed states and moves, which both back ends and the search share."""
