"""A path that saved files hold."""
