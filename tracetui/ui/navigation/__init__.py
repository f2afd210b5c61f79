"""What keys do to the state. Nothing here draws, reads or waits."""
