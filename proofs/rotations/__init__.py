"""Claims of "How do simple rotations affect the implicit bias of Adam?"."""
