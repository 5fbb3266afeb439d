"""What a claim is, and how claims are found and run."""
