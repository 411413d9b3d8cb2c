"""What every process stands on: the OS, pipes and the run directory."""
