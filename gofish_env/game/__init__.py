"""The rules, the state, and what each seat may see of it. Knows nothing of RL libraries."""
