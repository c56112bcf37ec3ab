"""Events about people, their replay into beliefs, and the store that keeps them."""
