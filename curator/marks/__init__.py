"""What people decide about clips: saving it, and what to look at next."""
