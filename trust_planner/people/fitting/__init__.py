"""Fitting the priors and the settings of learning to what a site's people have said."""
