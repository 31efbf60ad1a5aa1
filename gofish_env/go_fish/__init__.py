"""Go Fish: its rules, what each seat may see, its bots, its words and its picture."""
