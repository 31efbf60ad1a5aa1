"""FishLab's protocol, in both directions: others' Literature bots here, and ours elsewhere."""
