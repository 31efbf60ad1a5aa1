"""The Policy protocol, the turns that a policy is given, and loading one by name."""
