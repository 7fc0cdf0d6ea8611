"""The panels. Each reads the state and calls its methods; none calls another."""
