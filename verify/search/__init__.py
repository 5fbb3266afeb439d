"""Not trusted: whatever is found here, the kernel checks."""
